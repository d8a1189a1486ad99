/* Reads INI files as people write them: settings and tuned configs. */
#ifndef GPUBLAS_BASE_INI_FILE_H
#define GPUBLAS_BASE_INI_FILE_H

#include <stdbool.h>

/* In the callbacks, `where` is "path:line", or the path alone. Strings last only for the call. */
struct ini_visitor {
    void *context;
    /* Names are in lower case. The value has lost its quotes and comment. */
    void (*entry)(void *context, const char *where, const char *section, const char *key,
                  const char *value);
    void (*problem)(void *context, const char *where, const char *message);
    /* Whether a word in lower case is meant for the key's list. That tells a semicolon between
     * items from one that starts a comment. May be NULL. */
    bool (*is_list_item)(void *context, const char *key, const char *word);
};

void ini_file_read(const char *path, const struct ini_visitor *visitor);

/* Strips blanks and one pair of quotes from a value, in place, and returns its new start. */
char *ini_unquote(char *value);

#endif
