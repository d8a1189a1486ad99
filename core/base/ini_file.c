/* inih keeps track of sections and keys. Its limits and options are shared with the program, so we
 * leave them alone, and feed it only short, tidy lines. Values bypass it, and so have no limit. */
#include "base/ini_file.h"

#include "base/text.h"
#include "base/text_file.h"

#include <ini.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Below inih's own limits, and above any valid name. */
enum { NAME_LIMIT = 48 };

struct reader {
    const struct ini_visitor *visitor;
    const char *path;
    char *rest;
    int line_number;
    bool in_broken_section;
    const char *value;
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

static char *next_line(struct reader *reader)
{
    char *line = reader->rest;
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    /* A file converted twice has two carriage returns before each line feed. */
    const size_t returns = strspn(end, "\r");
    reader->rest = end + (returns <= 2 && end[returns] == '\n' ? returns + 1 : *end != '\0');
    *end = '\0';
    reader->line_number++;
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

/* The two tidy functions write the line for inih, or return false to skip it. */
static bool tidy_header(struct reader *reader, char *line, char *tidy, size_t size)
{
    *find_comment(line) = '\0';
    line = text_trim(line);
    char *close = strchr(line, ']');
    reader->in_broken_section = *line != '[' || !close || close[1] != '\0';
    if (reader->in_broken_section) {
        complain(reader, "[section] alone on its line (the keys under it are ignored)", line);
        return false;
    }
    *close = '\0';
    return text_format(tidy, size, "[%.*s]", NAME_LIMIT, text_trim(line + 1));
}

static bool tidy_entry(struct reader *reader, char *line, char *tidy, size_t size)
{
    char *separator = line + strcspn(line, "=:;#");
    if (separator == line || (*separator != '=' && *separator != ':')) {
        complain(reader, "key = value", line);
        return false;
    }
    *separator = '\0';
    char *key = text_trim(line);
    text_lower(key);
    reader->value = ini_unquote(strip_comment(reader, key, text_trim(separator + 1)));
    return !reader->in_broken_section && text_format(tidy, size, "%.*s=", NAME_LIMIT, key);
}

static char *feed_line(char *tidy, int size, void *stream)
{
    struct reader *reader = stream;
    for (char *line; (line = next_line(reader));) {
        if (!*line || *line == ';' || *line == '#')
            continue;
        text_format(reader->where, sizeof reader->where, "%s:%d", reader->path,
                    reader->line_number);
        const bool is_header = *line == '[' || line[strcspn(line, "]=:;#")] == ']';
        if ((is_header ? tidy_header : tidy_entry)(reader, line, tidy, size)) {
            text_lower(tidy);
            return tidy;
        }
    }
    return NULL;
}

static int take_entry(void *stream, const char *section, const char *key, const char *empty)
{
    (void)empty;
    const struct reader *reader = stream;
    if (key)
        reader->visitor->entry(reader->visitor->context, reader->where, section, key,
                               reader->value);
    return 1;
}

void ini_file_read(const char *path, const struct ini_visitor *visitor)
{
    const char *problem = "the parser failed";
    char *text = text_file_read(path, &problem);
    struct reader reader = {.visitor = visitor, .path = path, .rest = text};
    if (!text || ini_parse_stream(feed_line, &reader, take_entry, &reader) != 0) {
        char message[200];
        text_format(message, sizeof message, "cannot read this file: %s", problem);
        visitor->problem(visitor->context, path, message);
    }
    free(text);
}
