#include "staging/crew.h"

#include "base/threads.h"

#include <stdatomic.h>
#include <stddef.h>

struct callback {
    void (*run)(const void *);
    const void *argument;
};

struct crew {
    crew_job *job;
    void *context;
    int count;
    pthread_t caller;
    atomic_int taken;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    int finished;
    const struct callback *callback;
};

static void *take_jobs(void *argument)
{
    struct crew *crew = argument;
    for (int index; (index = crew->taken++) < crew->count;) {
        crew->job(crew, crew->context, index);
        pthread_mutex_lock(&crew->lock);
        crew->finished++;
        pthread_cond_broadcast(&crew->changed);
        pthread_mutex_unlock(&crew->lock);
    }
    return NULL;
}

static void run_callbacks_until_finished(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    while (crew->finished < crew->count) {
        const struct callback *callback = crew->callback;
        if (!callback) {
            pthread_cond_wait(&crew->changed, &crew->lock);
            continue;
        }
        pthread_mutex_unlock(&crew->lock);
        callback->run(callback->argument);
        pthread_mutex_lock(&crew->lock);
        crew->callback = NULL;
        pthread_cond_broadcast(&crew->changed);
    }
    pthread_mutex_unlock(&crew->lock);
}

void crew_run(int count, crew_job *job, void *context)
{
    struct crew crew = {job,
                        context,
                        count,
                        pthread_self(),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    pthread_t threads[CREW_LIMIT];
    const int started = threads_start(threads, count - 1, take_jobs, &crew);
    take_jobs(&crew);
    run_callbacks_until_finished(&crew);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    pthread_cond_destroy(&crew.changed);
    pthread_mutex_destroy(&crew.lock);
}

void crew_call_back(struct crew *crew, void (*run)(const void *), const void *argument)
{
    if (pthread_equal(pthread_self(), crew->caller)) {
        run(argument);
        return;
    }
    const struct callback callback = {run, argument};
    pthread_mutex_lock(&crew->lock);
    while (crew->callback)
        pthread_cond_wait(&crew->changed, &crew->lock);
    crew->callback = &callback;
    pthread_cond_broadcast(&crew->changed);
    while (crew->callback == &callback)
        pthread_cond_wait(&crew->changed, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}
