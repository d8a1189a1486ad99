/* The settings: one table, filled in from layers of files and variables. */
#ifndef GPUBLAS_BASE_SETTINGS_H
#define GPUBLAS_BASE_SETTINGS_H

#include "base/common.h"

#include <limits.h>

/* ---- The kinds of value that a setting can have */

/* A value in its usual spelling. `number` is a keyword's position, a boolean, or a size
 * in bytes. */
struct parsed_value {
    char *text;
    size_t capacity;
    int64_t number;
};

/* The capacity that a parser needs for `length` characters of input, which may name the home
 * folder. */
#define PARSED_CAPACITY(length) (2 * (length) + PATH_MAX)

struct setting_type {
    /* Returns false if `typed` is not a valid value. */
    bool (*parse)(const struct setting_type *type, const char *typed, struct parsed_value *value);
    /* The words that are valid, as a list. */
    const char *keywords;
    /* Other words for them, as a list of word=keyword; may be NULL. */
    const char *synonyms;
    /* What else is valid, for messages; may be NULL. */
    const char *expected;
    /* A bad value selects the first keyword, rather than leaving an earlier layer's in force. */
    bool fails_safe;
};

enum offload { OFFLOAD_AUTO, OFFLOAD_ALWAYS, OFFLOAD_NEVER };
enum start { START_AUTO, START_EARLY };
enum precision { PRECISION_IEEE, PRECISION_EMULATED, PRECISION_TF32, PRECISION_FTZ };

extern const struct setting_type type_boolean, type_offload, type_start, type_f32_precision,
    type_f64_precision, type_log_level, type_memory_size, type_plugin_list, type_device_list,
    type_absolute_path, type_folder_list, type_file_name, type_output_file;

/* Says what is valid, to follow "expected", and what a bad value `typed` may have meant. */
void setting_type_advise(const struct setting_type *type, const char *typed, char *advice,
                         size_t size);

/* Whether `item` has the form of a device's id in lower case, such as cuda:0. */
bool is_device_name(const char *item);

/* ---- The settings */

enum setting {
    SETTING_PRIORITY,
    SETTING_PLUGIN_PATH,
    SETTING_OFFLOAD,
    SETTING_START,
    SETTING_DEVICES,
    SETTING_MEMORY_LIMIT,
    SETTING_F32,
    SETTING_F64,
    SETTING_REPRODUCIBLE,
    SETTING_VERIFY,
    SETTING_HOST_BLAS,
    SETTING_HOST_LAPACK,
    SETTING_ALLOW_CPU,
    SETTING_LOG_LEVEL,
    SETTING_TRACE,
    SETTING_SUMMARY,
    SETTING_COUNT
};

/* The keys of a routine's own section. */
enum routine_setting { ROUTINE_SETTING_OFFLOAD, ROUTINE_SETTING_PRECISION, ROUTINE_SETTING_COUNT };

struct setting_declaration {
    const char *section, *key;
    const struct setting_type *type;
    const char *default_value;
    const char *help;
};

extern const struct setting_declaration setting_table[SETTING_COUNT];

enum layer {
    LAYER_DEFAULT,
    LAYER_INSTALLATION,
    LAYER_USER,
    LAYER_NAMED_FILE,
    LAYER_VARIABLE,
    LAYER_PROGRAM
};

struct setting_value {
    const char *section;
    const struct setting_declaration *declared;
    const char *text; /* in its usual spelling; NULL for a routine's key that nothing set */
    int64_t number;   /* see struct parsed_value */
    enum layer layer;
    const char *source; /* "default", "path:line" or a variable's name */
    char *storage;
};

enum { SETTINGS_ROUTINE_LIMIT = 512, SETTINGS_PROBLEM_LIMIT = 32 };

struct settings {
    union {
        struct {
            struct setting_value general[SETTING_COUNT];
            struct setting_value by_routine[SETTINGS_ROUTINE_LIMIT][ROUTINE_SETTING_COUNT];
        };
        struct setting_value all[SETTING_COUNT + SETTINGS_ROUTINE_LIMIT * ROUTINE_SETTING_COUNT];
    };
    int count;        /* of all */
    enum layer layer; /* being read */
    /* The first few problems, each naming its place, and the number of all of them. */
    char *problems[SETTINGS_PROBLEM_LIMIT];
    int problem_count;
};

/* Reads every layer. Whatever is wrong is left out and listed in `problems`. */
void settings_load(struct settings *settings, const char *const *routine_names, int routine_count);
void settings_free(struct settings *settings);

/* Fills `settings` with those of `base`, which must outlast it, and a last layer. `changes` has a
 * name and then a value for each, and ends in NULL. A name is a general key, or is section_key.
 * Settings that are read only once are refused. */
void settings_derive(struct settings *settings, const struct settings *base,
                     const char *const *changes);

void settings_log_problems(const struct settings *settings);

/* The routine's own value if its layer is no earlier than that of `general`; else the general. */
const struct setting_value *settings_for_routine(const struct settings *settings, int routine,
                                                 enum routine_setting key, enum setting general);

#endif
