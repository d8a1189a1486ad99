/* gpublas config, and what other subcommands need of the settings. */
#include "base/settings.h"
#include "base/text.h"
#include "cli/commands.h"
#include "op/routines.h"

#include <stdlib.h>
#include <string.h>

/* Adds the setting to `document`, or prints it if there is none. */
static void show(json_t *document, const char *section, const struct setting_declaration *declared,
                 const struct setting_value *value)
{
    char name[64];
    text_format(name, sizeof name, "%s.%s", section, declared->key);
    if (document)
        json_object_set_new(document, name,
                            json_pack("{so so ss}", "value", json_text(value->text), "source",
                                      json_text(value->source), "help", declared->help));
    else
        printf("%-22s = %-18s  ; %s\n", name, value->text, value->source);
}

/* A routine's key shows what is in force, which is the general value if that came later. */
static void show_routines(json_t *document, const struct settings *settings)
{
    for (int i = 0; i < ROUTINE_COUNT; i++) {
        const enum setting general[ROUTINE_SETTING_COUNT] = {
            [ROUTINE_SETTING_OFFLOAD] = SETTING_OFFLOAD,
            [ROUTINE_SETTING_PRECISION] =
                gpublas_type_is_double(routine_table[i].type) ? SETTING_F64 : SETTING_F32};
        for (int key = 0; key < ROUTINE_SETTING_COUNT; key++)
            if (settings->by_routine[i][key].text)
                show(document, routine_names[i], &routine_setting_table[key],
                     settings_for_routine(settings, i, key, general[key]));
    }
}

void print_changed_settings(void)
{
    static struct settings settings;
    settings_load(&settings, routine_names, ROUTINE_COUNT);
    for (int i = 0; i < SETTING_COUNT; i++)
        if (strcmp(settings.general[i].text, setting_table[i].default_value) != 0)
            show(NULL, setting_table[i].section, &setting_table[i], &settings.general[i]);
    show_routines(NULL, &settings);
    settings_free(&settings);
}

void narrow_settings_to(const char *wanted)
{
    char plugin[32];
    text_format(plugin, sizeof plugin, "%.*s", (int)strcspn(wanted, ":"), wanted);
    setenv("GPUBLAS_PLUGINS_PRIORITY", plugin, true);
    if (strchr(wanted, ':'))
        setenv("GPUBLAS_DISPATCH_DEVICES", wanted, true);
}

int command_config(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"check", no_argument, NULL, 'c'}, HELP_OPTION, {0}};
    bool as_json = false, check = false;
    for (int letter; (letter = next_option(argc, argv, options));)
        *(letter == 'j' ? &as_json : &check) = true;
    if (optind < argc)
        return usage_error("unknown argument \"%s\"", argv[optind]);
    /* Not through the runtime, where log.level could hide the problems. */
    static struct settings settings;
    settings_load(&settings, routine_names, ROUTINE_COUNT);
    settings_log_problems(&settings);
    json_t *document = as_json ? json_object() : NULL;
    for (int i = 0; i < SETTING_COUNT; i++)
        show(document, setting_table[i].section, &setting_table[i], &settings.general[i]);
    show_routines(document, &settings);
    if (document)
        json_print(document);
    const bool failed = check && settings.problem_count > 0;
    settings_free(&settings);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
