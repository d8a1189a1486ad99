/* inih parses each line, under its section's header. It gets them one by one because it reports
 * only its first error, and cut short because its limits are shared with the program. A value is
 * read from the whole line, since inih knows neither quotes nor # after a value. */
#include "base/ini_file.h"

#include "base/text.h"

#include <ini.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Below inih's own limits, and above what any valid name needs. */
enum { NAME_LIMIT = 48, LINE_LIMIT = 128 };

struct reader {
    const struct ini_visitor *visitor;
    char *line;
    char header[LINE_LIMIT];
    bool in_broken_section;
    char where[PATH_MAX + 16];
};

static const struct quote {
    const char *open, *close;
} quotes[] = {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};

/* If `text` starts with a quoted string, returns its closing quote and says which kind it is. */
static char *closing_quote(char *text, const struct quote **kind)
{
    for (*kind = quotes; *kind < quotes + COUNT_OF(quotes); ++*kind)
        if (strncmp(text, (*kind)->open, strlen((*kind)->open)) == 0)
            return strstr(text + strlen((*kind)->open), (*kind)->close);
    return NULL;
}

char *ini_unquote(char *value)
{
    value = text_trim(value);
    const struct quote *kind;
    char *close = closing_quote(value, &kind);
    if (!close || close[strlen(kind->close)] != '\0')
        return value;
    *close = '\0';
    return value + strlen(kind->open);
}

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

/* Outside quotes, ; or # starts a comment. In a path, where either may be part of a name, it does
 * so only after a blank, or if it is a semicolon that ends a word. Returns the end if there is
 * none. */
static char *find_comment(char *value)
{
    bool in_path = false;
    const struct quote *kind;
    char *close = closing_quote(value, &kind), *at = close ? close : value;
    for (; *at; at++) {
        const bool ends_word = *at == ';' && (!at[1] || is_blank(at[1]));
        if ((*at == ';' || *at == '#') && (!in_path || is_blank(at[-1]) || ends_word))
            break;
        in_path |= *at == '/';
    }
    return at;
}

/* Advances *rest past the line. */
static char *take_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    /* A file converted twice has two carriage returns before each line feed. */
    const size_t returns = strspn(end, "\r");
    *rest = end + (returns <= 2 && end[returns] == '\n' ? returns + 1 : *end != '\0');
    *end = '\0';
    return text_trim(line);
}

static void complain(struct reader *reader, const char *expected, const char *line)
{
    char message[200];
    text_format(message, sizeof message, "expected %s, found \"%.60s\"", expected, line);
    reader->visitor->problem(reader->visitor->context, reader->where, message);
}

#define ITEM_SEPARATORS TEXT_LIST_SEPARATORS "[]\"'"

/* Advances *text past its first word. */
static bool take_item(const struct reader *reader, const char *key, const char **text)
{
    const struct ini_visitor *visitor = reader->visitor;
    char word[256];
    if (!visitor->is_list_item || !text_next_item(text, ITEM_SEPARATORS ";#", word, sizeof word))
        return false;
    text_lower(word);
    return visitor->is_list_item(visitor->context, key, word);
}

/* Whether `value` starts as a list, and `rest` has only more items up to the next ; or #. */
static bool continues_list(const struct reader *reader, const char *key, const char *value,
                           const char *rest)
{
    if (!take_item(reader, key, &value))
        return false;
    int count = 0;
    for (; !strchr(";#", rest[strspn(rest, ITEM_SEPARATORS)]); count++)
        if (!take_item(reader, key, &rest))
            return false;
    return count > 0;
}

/* "a; b" is a list. "a ; b" may be one, or may have had b commented out, so it gets a warning. */
static char *strip_comment(struct reader *reader, const char *key, char *value)
{
    char *comment = find_comment(value);
    while (*comment == ';' && comment > value && continues_list(reader, key, value, comment + 1)) {
        if (is_blank(comment[-1])) {
            complain(reader,
                     "a comma between items, or # to start a comment, as this is taken to be",
                     comment);
            break;
        }
        comment = find_comment(comment + 1);
    }
    *comment = '\0';
    return value;
}

static int take_entry(void *context, const char *section, const char *name, const char *cut_value)
{
    struct reader *reader = context;
    if (!name)
        return true;
    if (!cut_value || !*name || strpbrk(name, ";#"))
        return false;
    char typed[LINE_LIMIT], *value = text_trim(strpbrk(reader->line, "=:") + 1);
    text_format(typed, sizeof typed, "%s", name);
    text_lower(typed);
    const char *key = text_trim(typed);
    value = ini_unquote(strip_comment(reader, key, value));
    if (!reader->in_broken_section)
        reader->visitor->entry(reader->visitor->context, reader->where, section, key, value);
    return true;
}

static void read_entry(struct reader *reader)
{
    char lines[2 * LINE_LIMIT + 1], *to = stpcpy(lines, reader->header);
    const char *end = to + LINE_LIMIT;
    for (const char *from = reader->line; *from && to < end; from++)
        if (!is_blank(from[0]) || !is_blank(from[1]))
            *to++ = *from;
    *to = '\0';
    if (ini_parse_string(lines, take_entry, reader) != 0)
        complain(reader, "key = value", reader->line);
}

/* inih would drop a key after the bracket in silence, and put those under a broken header in the
 * section before. */
static void read_header(struct reader *reader)
{
    *find_comment(reader->line) = '\0';
    char *line = text_trim(reader->line), *close = strchr(line, ']');
    reader->in_broken_section = *line != '[' || !close || close[1] != '\0';
    if (reader->in_broken_section) {
        complain(reader, "[section] alone on its line (the keys under it are ignored)", line);
        return;
    }
    *close = '\0';
    text_lower(line);
    text_format(reader->header, sizeof reader->header, "[%.*s]\n", NAME_LIMIT, text_trim(line + 1));
}

void ini_file_read(const char *path, const struct ini_visitor *visitor)
{
    const char *problem;
    char *text = text_file_read(path, &problem), *rest = text;
    if (!text) {
        char message[200];
        text_format(message, sizeof message, "cannot read this file: %s", problem);
        visitor->problem(visitor->context, path, message);
        return;
    }
    struct reader reader = {.visitor = visitor};
    for (int number = 1; *rest; number++) {
        const char *line = reader.line = take_line(&rest);
        text_format(reader.where, sizeof reader.where, "%s:%d", path, number);
        const bool is_header = *line == '[' || line[strcspn(line, "]=:;#")] == ']';
        (is_header ? read_header : read_entry)(&reader);
    }
    free(text);
}
