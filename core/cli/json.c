/* JSON output for the subcommands. */
#include "base/text.h"
#include "cli/commands.h"

#include <stdlib.h>
#include <string.h>

/* jansson refuses text that is not UTF-8, as a path may be. Escaping it first mends that. */
json_t *json_text(const char *text)
{
    const size_t size = sizeof "\\u0000" * (strlen(text) + 2);
    char *quoted = malloc(size);
    if (!quoted)
        return NULL;
    quoted[0] = '"';
    text_escape_json(quoted + 1, size - 2, text);
    text_append(quoted, size, "\"");
    json_t *string = json_loads(quoted, JSON_DECODE_ANY, NULL);
    free(quoted);
    return string;
}

void json_print(json_t *document)
{
    json_dumpf(document, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(document);
}
