#include "dispatch/runtime.h"

#include "base/caller_state.h"
#include "base/exit.h"
#include "base/log.h"
#include "base/text.h"
#include "device/plugins.h"
#include "dispatch/observer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)ROUTINE_COUNT <= (int)SETTINGS_ROUTINE_LIMIT, "every routine has a section");

/* ---- Fork and exit */

static atomic_bool forked;

static void mark_forked(void) { forked = plugins_started(); }

bool runtime_is_forked(void) { return forked; }

bool runtime_is_exiting(void) { return exit_has_begun() || exit_of_thread_has_begun(); }

/* ---- Settings */

static struct settings settings;
static const struct settings *_Atomic in_force = &settings;

static void load_settings(void)
{
    struct caller_state caller;
    caller_state_set_aside(&caller);
    settings_load(&settings, routine_names, ROUTINE_COUNT);
    log_set_level((int)settings.general[SETTING_LOG_LEVEL].number);
    settings_log_problems(&settings);
    caller_state_restore(&caller);
    observer_start(&settings);
    pthread_atfork(NULL, NULL, mark_forked);
}

const struct settings *runtime_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_settings);
    return in_force;
}

/* Any thread may still be reading a version, so none is freed. Each is kept only once. */
static struct version {
    struct settings settings;
    struct version *next;
} * _Atomic versions;

/* All that may change has a number for its value. */
static bool are_alike(const struct settings *a, const struct settings *b)
{
    for (int i = 0; i < a->count; i++)
        if (a->all[i].number != b->all[i].number || a->all[i].layer != b->all[i].layer)
            return false;
    return true;
}

static void discard(struct version *version)
{
    settings_free(&version->settings);
    free(version);
}

static const struct settings *keep_once(struct version *made)
{
    for (const struct version *old = versions; old; old = old->next)
        if (are_alike(&old->settings, &made->settings)) {
            discard(made);
            return &old->settings;
        }
    made->next = versions;
    while (!atomic_compare_exchange_weak(&versions, &made->next, made))
        continue;
    return &made->settings;
}

bool runtime_change_settings(const char *const *changes, char *problem, size_t size)
{
    runtime_settings();
    struct version *made = malloc(sizeof *made);
    text_format(problem, size, "out of memory");
    if (!made)
        return false;
    settings_derive(&made->settings, &settings, changes);
    if (made->settings.problem_count > 0) {
        if (made->settings.problems[0])
            text_format(problem, size, "%s", made->settings.problems[0]);
        discard(made);
        return false;
    }
    const struct settings *changed = keep_once(made);
    in_force = changed;
    log_set_level((int)changed->general[SETTING_LOG_LEVEL].number);
    observer_count_small_calls(changed->general[SETTING_SUMMARY].number);
    return true;
}

enum offload runtime_offload(enum routine routine)
{
    return settings_for_routine(runtime_settings(), routine, ROUTINE_SETTING_OFFLOAD,
                                SETTING_OFFLOAD)
        ->number;
}

enum gpublas_precision runtime_precision(enum routine routine)
{
    static const enum gpublas_precision precisions[] = {[PRECISION_IEEE] = GPUBLAS_IEEE,
                                                        [PRECISION_EMULATED] = GPUBLAS_EMULATED,
                                                        [PRECISION_TF32] = GPUBLAS_TF32,
                                                        [PRECISION_FTZ] = GPUBLAS_FTZ};
    const struct settings *now = runtime_settings();
    if (now->general[SETTING_REPRODUCIBLE].number)
        return GPUBLAS_REPRODUCIBLE;
    const enum setting general =
        gpublas_type_is_double(routine_table[routine].type) ? SETTING_F64 : SETTING_F32;
    return precisions[settings_for_routine(now, routine, ROUTINE_SETTING_PRECISION, general)
                          ->number];
}

int runtime_devices_per_call(void)
{
    const char *list = runtime_settings()->general[SETTING_DEVICES].text;
    if (strcmp(list, "all") == 0)
        return DEVICE_LIMIT;
    int count = 0;
    for (char id[64]; text_next_item(&list, TEXT_LIST_SEPARATORS, id, sizeof id);)
        count++;
    return count;
}
