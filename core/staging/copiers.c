#include "staging/copiers.h"

#include "base/cpus.h"
#include "base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* With the posting thread, enough to fill a PCIe 5 link in both directions. */
    THREAD_LIMIT = 15,
    QUEUE_LENGTH = 1024,
    PIECE_BYTES = 128 * 1024,
};

/* Waking a thread takes as long as copying a piece, so one waits this long before it sleeps. */
#define LINGER_SECONDS 300e-6

struct copiers {
    /* A task stands here once for each of its pieces. */
    struct copy_task *_Atomic queue[QUEUE_LENGTH];
    _Alignas(64) _Atomic int64_t taken;
    _Alignas(64) _Atomic int64_t posted;
    _Alignas(64) atomic_int sleepers;
    int cpus;
    atomic_int awake;
    pthread_mutex_t lock;
    pthread_cond_t work_posted;
};

static atomic_int rivals;

void copiers_add_rivals(int count) { rivals += count; }

/* How many more threads may be awake, beside the posting one. */
static int spare_cpus(const struct copiers *copiers)
{
    return copiers->cpus / (1 + rivals) - 1 - copiers->awake;
}

static struct span piece_at(const struct copy_task *task, int64_t index)
{
    const int64_t elements = line_copy_elements(&task->copy);
    return span_between(elements * index / task->pieces, elements * (index + 1) / task->pieces);
}

static int64_t waiting(const struct copiers *copiers) { return copiers->posted - copiers->taken; }

bool copiers_help(struct copiers *copiers)
{
    int64_t place = copiers->taken;
    struct copy_task *task;
    do {
        if (place >= copiers->posted)
            return false;
        task = copiers->queue[place % QUEUE_LENGTH];
    } while (!atomic_compare_exchange_weak(&copiers->taken, &place, place + 1));

    line_copy_run(&task->copy, piece_at(task, task->claimed++));
    task->unfinished--;
    return true;
}

static void sleep_until_posted(struct copiers *copiers)
{
    pthread_mutex_lock(&copiers->lock);
    copiers->sleepers++;
    while (waiting(copiers) <= 0 || spare_cpus(copiers) <= 0)
        pthread_cond_wait(&copiers->work_posted, &copiers->lock);
    copiers->sleepers--;
    copiers->awake++;
    pthread_mutex_unlock(&copiers->lock);
    /* The posting thread wakes only one, since it has the device to feed. */
    if (waiting(copiers) > 1)
        pthread_cond_broadcast(&copiers->work_posted);
}

static void *serve(void *argument)
{
    struct copiers *copiers = argument;
    pthread_setname_np(pthread_self(), "gpublas-copier");
    for (;;) {
        sleep_until_posted(copiers);
        for (double last_work = seconds_now();
             spare_cpus(copiers) >= 0 && seconds_now() - last_work < LINGER_SECONDS;)
            if (copiers_help(copiers))
                last_work = seconds_now();
            else
                sched_yield();
        copiers->awake--;
    }
    return NULL;
}

void copiers_post(struct copiers *copiers, struct copy_task *task, const struct line_copy *copy)
{
    const int64_t bytes = line_copy_elements(copy) * (int64_t)gpublas_type_bytes(copy->host.type);
    const int pieces = (int)smaller(divide_up(bytes, PIECE_BYTES), QUEUE_LENGTH);
    task->copy = *copy;
    task->pieces = pieces;
    task->claimed = 0;
    task->unfinished = pieces;
    while (waiting(copiers) + pieces > QUEUE_LENGTH)
        copiers_help(copiers);
    for (int i = 0; i < pieces; i++)
        atomic_store_explicit(&copiers->queue[(copiers->posted + i) % QUEUE_LENGTH], task,
                              memory_order_relaxed);
    copiers->posted += pieces;

    if (copiers->sleepers > 0 && waiting(copiers) > 1 && spare_cpus(copiers) > 0) {
        /* A sleeper that saw no work holds the lock until it is waiting, and so gets the signal. */
        pthread_mutex_lock(&copiers->lock);
        pthread_mutex_unlock(&copiers->lock);
        pthread_cond_signal(&copiers->work_posted);
    }
}

struct copiers *copiers_new(void)
{
    struct copiers *copiers = aligned_alloc(_Alignof(struct copiers), sizeof *copiers);
    if (!copiers)
        return NULL;
    memset(copiers, 0, sizeof *copiers);
    copiers->cpus = cpus_granted();
    pthread_mutex_init(&copiers->lock, NULL);
    pthread_cond_init(&copiers->work_posted, NULL);

    pthread_t threads[THREAD_LIMIT];
    const int started =
        threads_start(threads, (int)smaller(copiers->cpus - 1, THREAD_LIMIT), serve, copiers);
    for (int i = 0; i < started; i++)
        pthread_detach(threads[i]);
    return copiers;
}
