#include "dispatch/start.h"

#include "base/exit.h"
#include "base/threads.h"
#include "dispatch/runtime.h"
#include "dispatch/warm_up.h"
#include "loader/lock.h"
#include "staging/staging.h"

#include <math.h>

/* Loading kernels that no call has asked for is worth no more than this for each routine. A plugin
 * that compiles them takes far longer. */
#define WARM_UP_SECONDS 0.05

static _Atomic double begun_at; /* 0 unless a start is under way */
static const struct device *_Atomic starting;
static atomic_int threads_at_work;
static _Thread_local bool is_start_thread;

/* ---- Fork and exit
 *
 * Neither may come in the middle of a step. A child would inherit a half-loaded library, and exit
 * would run the handlers of a GPU driver that is still starting. */

static atomic_int steps_under_way, forks_under_way;

static void pause_briefly(void) { sleep_for(200e-6); }

/* Returns false once exit has begun. Otherwise step_end must follow. */
static bool step_begin(void)
{
    for (;;) {
        steps_under_way++;
        if (!forks_under_way && !exit_has_begun())
            return true;
        steps_under_way--;
        if (exit_has_begun())
            return false;
        pause_briefly();
    }
}

static void step_end(void) { steps_under_way--; }

/* A GPU driver may itself fork or exit in a step. */
static void await_steps(double patience_seconds)
{
    const double deadline = seconds_now() + patience_seconds;
    while (steps_under_way > 0 && !is_start_thread && seconds_now() < deadline)
        pause_briefly();
}

/* The step may be waiting for a lock that fork holds: before glibc 2.36, pthread_atfork's. */
static void before_fork(void)
{
    forks_under_way++;
    await_steps(1);
}

static void after_fork(void) { forks_under_way--; }

static void reset_in_child(void)
{
    steps_under_way = forks_under_way = threads_at_work = 0;
    begun_at = 0;
}

/* A step that is waiting for this thread to leave the loader can do no harm. */
static void before_exit(void)
{
    if (steps_under_way > 0)
        await_steps(loader_lock_is_held_here() ? 1 : 30);
}

static pthread_once_t watches_once = PTHREAD_ONCE_INIT;

static void watch_fork_and_exit(void)
{
    pthread_atfork(before_fork, after_fork, reset_in_child);
    exit_call_first(before_exit);
}

/* ---- The thread */

/* start_begin's arguments, for the start that is under way. */
static struct request {
    enum routine routine;
    int open_devices;
} current;

/* NULL if there is none, another thread has opened it, or exit has begun. */
static struct device *device_after(int open_devices)
{
    for (int place = 0; step_begin(); place++) {
        const struct plugin *plugin = plugin_at(runtime_settings(), place);
        step_end();
        if (!plugin)
            break;
        for (int i = 0; i < plugin->device_count; i++) {
            const enum device_state state = plugin->devices[i]->state;
            if (state == DEVICE_LISTED)
                return plugin->devices[i];
            if (state == DEVICE_OPEN && open_devices-- == 0)
                return NULL;
        }
    }
    return NULL;
}

static bool open_device(struct device *device)
{
    if (!step_begin())
        return false;
    const bool is_open = device_open(device);
    step_end();
    return is_open;
}

/* Returns whether the device is quick to warm up. The wait for its lease is no part of the step,
 * since the thread that exits may be holding that. */
static bool warm_up(struct device *device, enum routine routine)
{
    if (staging_enter(device) != GPUBLAS_OK)
        return false;
    const double before = device_building_seconds();
    const bool may_go_on = step_begin();
    enum gpublas_status status = GPUBLAS_OK;
    if (may_go_on) {
        if (device->pinned_bytes_per_second == 0)
            status = warm_up_link(device);
        if (status == GPUBLAS_OK)
            status = warm_up_routine(device, routine);
        step_end();
    }
    staging_leave(device, status);
    return may_go_on && device->pinned_bytes_per_second > 0 &&
           device_building_seconds() - before < WARM_UP_SECONDS;
}

static void *start_device(void *unused)
{
    (void)unused;
    const struct request request = current;
    pthread_setname_np(pthread_self(), "gpublas-start");
    is_start_thread = true;
    /* A start may have begun inside a dlopen, whose constructors may want the device themselves. */
    loader_lock_await();
    threads_at_work++;
    struct device *device = device_after(request.open_devices);
    starting = device;
    bool is_quick = device && open_device(device) && warm_up(device, request.routine);
    starting = NULL;
    begun_at = 0;
    for (enum routine routine = 0; is_quick && routine < ROUTINE_COUNT; routine++)
        if (warm_up_serves(routine)) {
            /* This lets a waiting call have the lease. */
            pause_briefly();
            is_quick = warm_up(device, routine);
        }
    threads_at_work--;
    return NULL;
}

bool start_begin(enum routine routine, int open_devices)
{
    if (exit_has_begun())
        return false;
    pthread_once(&watches_once, watch_fork_and_exit);
    if (!atomic_compare_exchange_strong(&begun_at, &(double){0}, seconds_now()))
        return true;
    current = (struct request){routine, open_devices};
    if (threads_start_detached(start_device, NULL))
        return true;
    begun_at = 0;
    return false;
}

double start_seconds_so_far(void)
{
    const double since = begun_at;
    return since > 0 ? fmax(seconds_now() - since, 1e-9) : 0;
}

bool start_wait_briefly(void)
{
    if (begun_at > 0)
        pause_briefly();
    return begun_at == 0;
}

bool start_is_needed_for(const struct device *device)
{
    return device->state == DEVICE_LISTED || device == starting;
}

bool start_may_need_loader(void) { return threads_at_work > 0; }

static bool is_opening(void)
{
    const struct device *device = starting;
    return threads_at_work > 0 && begun_at > 0 && (!device || device->state == DEVICE_LISTED);
}

/* A GPU driver may take longer than a start lock's patience. */
static void await_opening(void)
{
    if (is_opening() && !is_start_thread && !loader_lock_is_held_here())
        while (is_opening())
            pause_briefly();
}

const struct plugin *start_plugin_now(int place)
{
    if (!plugin_is_settled(place))
        await_opening();
    return plugin_at(runtime_settings(), place);
}

bool start_device_now(struct device *device)
{
    if (device->state == DEVICE_LISTED)
        await_opening();
    return device_open(device);
}

void start_if_early(void *unused)
{
    (void)unused;
    static struct settings settings;
    settings_load(&settings, routine_names, ROUTINE_COUNT);
    const bool is_early = settings.general[SETTING_START].number == START_EARLY &&
                          settings.general[SETTING_OFFLOAD].number != OFFLOAD_NEVER;
    settings_free(&settings);
    if (is_early && runtime_settings())
        start_begin(ROUTINE_dgemm, 0);
}
