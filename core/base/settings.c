#include "base/settings.h"

#include "base/ini_file.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/process_log.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct setting_declaration setting_table[SETTING_COUNT] = {
    [SETTING_PRIORITY] = {"plugins", "priority", &type_plugin_list, "cuda, hip, opencl",
                          "The first plugin that can serve a call wins"},
    [SETTING_PLUGIN_PATH] = {"plugins", "path", &type_folder_list, "", "Further plugin folders"},
    [SETTING_OFFLOAD] = {"dispatch", "offload", &type_offload, "auto",
                         "When a call goes to a device"},
    [SETTING_START] = {"dispatch", "start", &type_start, "auto",
                       "Start the device once calls would gain, or as gpublas loads"},
    [SETTING_DEVICES] = {"dispatch", "devices", &type_device_list, "auto",
                         "One device, or those that may share a call"},
    [SETTING_MEMORY_LIMIT] = {"dispatch", "memory_limit", &type_memory_size, "auto",
                              "Device memory to use on each device"},
    [SETTING_F32] = {"precision", "f32", &type_f32_precision, "ieee",
                     "The arithmetic allowed for s and c routines"},
    [SETTING_F64] = {"precision", "f64", &type_f64_precision, "ieee",
                     "The arithmetic allowed for d and z routines"},
    [SETTING_REPRODUCIBLE] =
        {"precision", "reproducible", &type_boolean, "false",
         "The same bits from products everywhere, and routes that ignore timing"},
    [SETTING_VERIFY] = {"precision", "verify", &type_boolean, "false",
                        "Check each offloaded product, and recompute a wrong one on the host"},
    [SETTING_HOST_BLAS] = {"host", "blas", &type_absolute_path, "",
                           "The CPU's BLAS; empty keeps the program's own, or finds one"},
    [SETTING_HOST_LAPACK] = {"host", "lapack", &type_absolute_path, "",
                             "The CPU's LAPACK; empty keeps the program's own, or finds one"},
    [SETTING_ALLOW_CPU] = {"opencl", "allow_cpu", &type_boolean, "false",
                           "Use devices that are really the CPU"},
    [SETTING_LOG_LEVEL] = {"log", "level", &type_log_level, "warn",
                           "What is written to standard error"},
    [SETTING_TRACE] = {"log", "trace", &type_output_file, "",
                       "A JSON Lines file that gets a line for each call"},
    [SETTING_SUMMARY] = {"log", "summary", &type_boolean, "false",
                         "Print calls and routes at exit"},
};

static const struct setting_declaration routine_setting_table[ROUTINE_SETTING_COUNT] = {
    [ROUTINE_SETTING_OFFLOAD] = {NULL, "offload", &type_offload, NULL,
                                 "When this routine goes to a device"},
    [ROUTINE_SETTING_PRECISION] = {NULL, "precision", &type_f32_precision, NULL,
                                   "The arithmetic allowed for this routine"},
};

#define VARIABLE_PREFIX "GPUBLAS_"
#define PREFIX_LENGTH (sizeof VARIABLE_PREFIX - 1)
#define FILE_VARIABLE VARIABLE_PREFIX "CONFIG"
#define SEE_ALL "gpublas config lists the settings"

#define EACH_SETTING(settings, slot)                                                               \
    for (struct setting_value *slot = (settings)->all; slot < (settings)->all + (settings)->count; \
         slot++)

PRINTF_LIKE(3, 4)
static void add_problem(struct settings *settings, const char *where, const char *format, ...)
{
    const int index = settings->problem_count++;
    if (index >= SETTINGS_PROBLEM_LIMIT)
        return;
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (asprintf(&settings->problems[index], "%s: %s", where, message) < 0)
        settings->problems[index] = NULL;
}

static void assign(struct settings *settings, struct setting_value *slot, const char *where,
                   const char *typed)
{
    const struct setting_type *type = slot->declared->type;
    const size_t capacity = PARSED_CAPACITY(strlen(typed));
    char *storage = malloc(capacity + strlen(where) + 1), advice[256];
    if (!storage) {
        add_problem(settings, where, "out of memory");
        return;
    }
    struct parsed_value parsed = {.text = storage, .capacity = capacity};
    if (!type->parse(type, typed, &parsed)) {
        setting_type_advise(type, typed, advice, sizeof advice);
        const char *outcome = settings->layer == LAYER_PROGRAM ? ""
                              : type->fails_safe               ? "; using ieee"
                                                               : "; ignoring it";
        add_problem(settings, where, "\"%.60s\" is not a value for %s.%s: expected %s%s", typed,
                    slot->section, slot->declared->key, advice, outcome);
        if (!type->fails_safe) {
            free(storage);
            return;
        }
        type->parse(type, "ieee", &parsed);
    }
    free(slot->storage);
    slot->text = slot->storage = storage;
    slot->number = parsed.number;
    slot->layer = settings->layer;
    slot->source = memcpy(storage + capacity, where, strlen(where) + 1);
}

/* ---- Files */

static struct suggestion {
    char text[96];
} suggestion(const struct nearest *nearest)
{
    struct suggestion suggestion = {""};
    if (nearest_is_close(nearest))
        text_format(suggestion.text, sizeof suggestion.text, " (did you mean \"%s\"?)",
                    nearest->spelling);
    return suggestion;
}

static void report_bad_key(struct settings *settings, const char *where, const char *section,
                           const char *key)
{
    struct nearest any_section = {.typed = section}, any_key = {.typed = key};
    const char *home = NULL;
    EACH_SETTING (settings, slot) {
        nearest_offer(&any_section, slot->section);
        if (!home && slot->declared->section && strcmp(slot->declared->key, key) == 0)
            home = slot->section;
    }
    char keys[128] = "";
    EACH_SETTING (settings, slot)
        if (strcmp(slot->section, any_section.spelling) == 0) {
            nearest_offer(&any_key, slot->declared->key);
            text_append(keys, sizeof keys, "%s%s", keys[0] ? ", " : "", slot->declared->key);
        }

    if (home && (!nearest_is_close(&any_section) || any_key.distance > 0))
        add_problem(settings, where, "\"%s\" belongs under [%s]; ignoring it here", key, home);
    else if (!section[0])
        add_problem(settings, where, "expected a [section] before \"%s\"; ignoring it", key);
    else if (!nearest_is_close(&any_section))
        add_problem(settings, where, "unknown section [%s]; ignoring \"%s\". " SEE_ALL, section,
                    key);
    else if (any_section.distance > 0)
        add_problem(settings, where, "unknown section [%s] (did you mean [%s]?); ignoring \"%s\"",
                    section, any_section.spelling, key);
    else
        add_problem(settings, where,
                    "unknown key \"%s\" in [%s]: expected one of %s%s; ignoring it", key, section,
                    keys, suggestion(&any_key).text);
}

static void take_file_entry(void *context, const char *where, const char *section, const char *key,
                            const char *value)
{
    struct settings *settings = context;
    /* A key may bring its own section, as gpublas config prints it. */
    char own_section[64];
    if (strchr(key, '.') && text_next_item(&key, ".", own_section, sizeof own_section)) {
        section = own_section;
        key += *key == '.';
    }
    EACH_SETTING (settings, slot)
        if (strcmp(slot->section, section) == 0 && strcmp(slot->declared->key, key) == 0) {
            assign(settings, slot, where, value);
            return;
        }
    if (settings->problem_count < SETTINGS_PROBLEM_LIMIT)
        report_bad_key(settings, where, section, key);
    else
        settings->problem_count++;
}

static void take_file_problem(void *context, const char *where, const char *message)
{
    add_problem(context, where, "%s", message);
}

/* A plugin of our own may simply not be installed. Any other name that has no file is a slip. */
static bool is_plugin(const struct settings *settings, const char *name)
{
    char path[PATH_MAX];
    return text_list_has(setting_table[SETTING_PRIORITY].default_value, name) ||
           path_of_plugin(settings->general[SETTING_PLUGIN_PATH].text, name, path);
}

static bool is_list_item(void *context, const char *key, const char *word)
{
    const char *name = strchr(key, '.') ? strchr(key, '.') + 1 : key;
    if (strcmp(name, setting_table[SETTING_DEVICES].key) == 0)
        return strchr(word, ':') || (word[0] >= '0' && word[0] <= '9' && !word[1]);
    if (strcmp(name, setting_table[SETTING_PRIORITY].key) == 0)
        return is_plugin(context, word);
    return strcmp(name, setting_table[SETTING_PLUGIN_PATH].key) == 0 && strchr("/~$", word[0]);
}

static void read_file(struct settings *settings, enum layer layer, const char *path)
{
    settings->layer = layer;
    ini_file_read(
        path, &(struct ini_visitor){settings, take_file_entry, take_file_problem, is_list_item});
}

static void read_file_if_present(struct settings *settings, enum layer layer,
                                 enum directory directory)
{
    char path[PATH_MAX];
    if (path_in(directory, "gpublas.ini", path) && access(path, F_OK) == 0)
        read_file(settings, layer, path);
}

/* The variable is inherited by programs in other directories, and a file can name code to load. */
static void read_named_file(struct settings *settings)
{
    const char *typed = variable_value(FILE_VARIABLE);
    char path[PATH_MAX];
    if (!typed)
        return;
    if (type_file_name.parse(&type_file_name, typed,
                             &(struct parsed_value){path, sizeof path, 0}) &&
        path[0] == '/')
        read_file(settings, LAYER_NAMED_FILE, path);
    else
        add_problem(settings, FILE_VARIABLE,
                    "\"%s\" is not an absolute path (put $PWD/ before it, or use gpublas run "
                    "--config); ignoring it",
                    typed);
}

/* ---- Variables */

static const char *variable_for(const struct setting_value *slot, char *name, size_t size)
{
    text_format(name, size, VARIABLE_PREFIX "%s_%s", slot->section, slot->declared->key);
    text_upper(name);
    return name;
}

/* People leave out a general setting's section or key, or give it the wrong section. */
static void offer_variable(struct nearest *nearest, const struct setting_value *slot)
{
    char valid[sizeof nearest->spelling], alias[sizeof valid];
    nearest_offer_alias(nearest, variable_for(slot, valid, sizeof valid) + PREFIX_LENGTH, valid);
    if (!slot->declared->section)
        return;
    nearest_offer_alias(nearest, slot->declared->key, valid);
    nearest_offer_alias(nearest, slot->section, valid);
    for (int i = 0; i < SETTING_COUNT; i++) {
        text_format(alias, sizeof alias, "%s_%s", setting_table[i].section, slot->declared->key);
        nearest_offer_alias(nearest, alias, valid);
    }
}

static void report_bad_variable(struct settings *settings, const char *name)
{
    struct nearest nearest = {.typed = name + PREFIX_LENGTH};
    nearest_offer_alias(&nearest, &FILE_VARIABLE[PREFIX_LENGTH], FILE_VARIABLE);
    EACH_SETTING (settings, slot)
        offer_variable(&nearest, slot);
    if (nearest_is_close(&nearest))
        add_problem(settings, name, "unknown variable (did you mean %s?); ignoring it",
                    nearest.spelling);
    else
        add_problem(settings, name, "unknown variable; ignoring it. " SEE_ALL);
}

static void take_variable(struct settings *settings, const char *name, const char *value)
{
    char valid[64];
    EACH_SETTING (settings, slot)
        if (text_equal_ignoring_case(name, variable_for(slot, valid, sizeof valid))) {
            char *copy = strdup(value);
            assign(settings, slot, name, copy ? ini_unquote(copy) : value);
            free(copy);
            return;
        }
    report_bad_variable(settings, name);
}

static void read_variables(struct settings *settings)
{
    settings->layer = LAYER_VARIABLE;
    for (char **entry = environ; entry && *entry; entry++) {
        char name[128];
        const char *cursor = *entry;
        if (strncmp(*entry, VARIABLE_PREFIX, PREFIX_LENGTH) != 0 ||
            !text_next_item(&cursor, "=", name, sizeof name) || strcmp(name, FILE_VARIABLE) == 0 ||
            strcmp(name, PROCESS_LOG_VARIABLE) == 0)
            continue;
        const char *value = variable_value(name);
        if (value)
            take_variable(settings, name, value);
    }
}

/* ---- Changes by the running program */

/* The others have chosen plugins, devices, hosts and files by then. */
static bool may_change(const struct settings *settings, const struct setting_value *slot)
{
    const int64_t index = slot - settings->all;
    return index >= SETTING_COUNT || index == SETTING_OFFLOAD || index == SETTING_F32 ||
           index == SETTING_F64 || index == SETTING_REPRODUCIBLE || index == SETTING_VERIFY ||
           index == SETTING_LOG_LEVEL || index == SETTING_SUMMARY;
}

static void take_change(struct settings *settings, const char *name, const char *value)
{
    struct nearest nearest = {.typed = name};
    EACH_SETTING (settings, slot) {
        char full[64], variable[64];
        text_format(full, sizeof full, "%s_%s", slot->section, slot->declared->key);
        const char *brief = slot->declared->section ? slot->declared->key : full;
        if (strcmp(name, brief) != 0 && strcmp(name, full) != 0) {
            nearest_offer(&nearest, brief);
            continue;
        }
        if (may_change(settings, slot))
            assign(settings, slot, name, value);
        else
            add_problem(settings, name, "this is read once, so set %s before gpublas starts",
                        variable_for(slot, variable, sizeof variable));
        return;
    }
    add_problem(settings, name, "unknown setting%s. " SEE_ALL, suggestion(&nearest).text);
}

void settings_derive(struct settings *settings, const struct settings *base,
                     const char *const *changes)
{
    *settings = (struct settings){.count = base->count, .layer = LAYER_PROGRAM};
    memcpy(settings->all, base->all, sizeof settings->all);
    EACH_SETTING (settings, slot)
        slot->storage = NULL;
    for (; *changes; changes += 2)
        take_change(settings, changes[0], changes[1]);
}

/* ---- All layers */

static void check_plugin_names(struct settings *settings)
{
    const struct setting_value *priority = &settings->general[SETTING_PRIORITY];
    const char *own = setting_table[SETTING_PRIORITY].default_value;
    char name[64];
    for (const char *list = priority->text;
         text_next_item(&list, TEXT_LIST_SEPARATORS, name, sizeof name);) {
        const struct nearest nearest = nearest_in_list(name, own);
        if (!is_plugin(settings, name))
            add_problem(settings, priority->source,
                        "there is no plugin \"%s\": expected one of %s, or a file in "
                        "plugins.path%s; skipping it",
                        name, own, suggestion(&nearest).text);
    }
}

/* A later layer may narrow the plugins on purpose. */
static void check_device_names(struct settings *settings)
{
    const struct setting_value *priority = &settings->general[SETTING_PRIORITY];
    const struct setting_value *devices = &settings->general[SETTING_DEVICES];
    if (!strchr(devices->text, ':'))
        return;
    char id[64], plugin[sizeof id];
    for (const char *list = devices->text;
         text_next_item(&list, TEXT_LIST_SEPARATORS, id, sizeof id);) {
        text_format(plugin, sizeof plugin, "%.*s", (int)strcspn(id, ":"), id);
        const struct nearest nearest = nearest_in_list(plugin, priority->text);
        if (!text_list_has(priority->text, plugin) &&
            (priority->layer <= devices->layer || !is_plugin(settings, plugin)))
            add_problem(settings, devices->source,
                        "%s cannot be used, since plugins.priority has no \"%s\"%s", id, plugin,
                        suggestion(&nearest).text);
    }
}

void settings_load(struct settings *settings, const char *const *routine_names, int routine_count)
{
    memset(settings, 0, sizeof *settings);
    settings->count = SETTING_COUNT + routine_count * ROUTINE_SETTING_COUNT;
    for (int i = 0; i < routine_count; i++)
        for (int key = 0; key < ROUTINE_SETTING_COUNT; key++)
            settings->by_routine[i][key] =
                (struct setting_value){routine_names[i], .declared = &routine_setting_table[key]};
    for (int i = 0; i < SETTING_COUNT; i++) {
        const struct setting_declaration *declared = &setting_table[i];
        char text[128];
        struct parsed_value parsed = {.text = text, .capacity = sizeof text};
        declared->type->parse(declared->type, declared->default_value, &parsed);
        settings->general[i] =
            (struct setting_value){declared->section, declared, declared->default_value,
                                   parsed.number, .source = "default"};
    }
    read_file_if_present(settings, LAYER_INSTALLATION, DIRECTORY_SETTINGS);
    read_file_if_present(settings, LAYER_USER, DIRECTORY_USER_SETTINGS);
    read_named_file(settings);
    read_variables(settings);
    check_plugin_names(settings);
    check_device_names(settings);
}

void settings_free(struct settings *settings)
{
    EACH_SETTING (settings, slot)
        free(slot->storage);
    for (int i = 0; i < SETTINGS_PROBLEM_LIMIT; i++)
        free(settings->problems[i]);
}

void settings_log_problems(const struct settings *settings)
{
    for (int i = 0; i < SETTINGS_PROBLEM_LIMIT; i++)
        if (settings->problems[i])
            log_message(GPUBLAS_LOG_WARN, "%s", settings->problems[i]);
    if (settings->problem_count > SETTINGS_PROBLEM_LIMIT)
        log_message(GPUBLAS_LOG_WARN, "the settings have %d more problems",
                    settings->problem_count - SETTINGS_PROBLEM_LIMIT);
}

const struct setting_value *settings_for_routine(const struct settings *settings, int routine,
                                                 enum routine_setting key, enum setting general)
{
    const struct setting_value *own = &settings->by_routine[routine][key];
    const struct setting_value *shared = &settings->general[general];
    return own->text && own->layer >= shared->layer ? own : shared;
}
