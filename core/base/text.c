#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool text_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < size;
}

bool text_append(char *buffer, size_t size, const char *format, ...)
{
    const size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < size - used;
}

static char lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c); }

void text_lower(char *text)
{
    for (; *text; text++)
        *text = lower(*text);
}

void text_upper(char *text)
{
    for (; *text; text++)
        if (*text >= 'a' && *text <= 'z')
            *text = (char)(*text - 'a' + 'A');
}

void text_make_printable(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' && *text != '\n')
            *text = '?';
}

bool text_equal_ignoring_case(const char *a, const char *b)
{
    for (; *a && lower(*a) == lower(*b); a++)
        b++;
    return *a == *b;
}

/* The length of the blank at `text`, if any. Text pasted from a page brings no-break spaces,
 * zero-width spaces and byte order marks. */
static size_t blank_length(const char *text)
{
    static const char *const blanks[] = {" ",      "\t",     "\r",     "\n",     "\f",     "\v",
                                         "\u00a0", "\u200b", "\u202f", "\u3000", "\ufeff", "\x1a"};
    for (int i = 0; i < COUNT_OF(blanks); i++)
        if (*text == *blanks[i] && strncmp(text, blanks[i], strlen(blanks[i])) == 0)
            return strlen(blanks[i]);
    return 0;
}

char *text_trim(char *text)
{
    while (blank_length(text))
        text += blank_length(text);
    char *end = text;
    for (char *at = text; *at;) {
        const size_t blank = blank_length(at);
        at += blank ? blank : 1;
        if (!blank)
            end = at;
    }
    *end = '\0';
    return text;
}

bool text_next_item(const char **cursor, const char *separators, char *item, size_t size)
{
    const char *start = *cursor + strspn(*cursor, separators);
    const size_t length = strcspn(start, separators);
    *cursor = start + length;
    text_format(item, size, "%.*s", (int)length, start);
    return length > 0;
}

bool text_list_has(const char *list, const char *wanted)
{
    char item[128];
    while (text_next_item(&list, TEXT_LIST_SEPARATORS, item, sizeof item))
        if (text_equal_ignoring_case(item, wanted))
            return true;
    return false;
}

enum { COMPARED_LENGTH = 64 };

/* Edits that turn `a` into `b`, counting an exchange of neighbours as one. */
static int edit_distance(const char *a, const char *b)
{
    const int a_length = (int)strnlen(a, COMPARED_LENGTH);
    const int b_length = (int)strnlen(b, COMPARED_LENGTH);
    uint8_t edits[COMPARED_LENGTH + 1][COMPARED_LENGTH + 1] = {{0}};
    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            int64_t best = i + j;
            if (i > 0 && j > 0)
                best = smaller(smaller(edits[i - 1][j], edits[i][j - 1]) + 1,
                               edits[i - 1][j - 1] + (lower(a[i - 1]) != lower(b[j - 1])));
            if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) &&
                lower(a[i - 2]) == lower(b[j - 1]))
                best = smaller(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)best;
        }
    return edits[a_length][b_length];
}

void nearest_offer_alias(struct nearest *nearest, const char *alias, const char *candidate)
{
    const int distance = edit_distance(nearest->typed, alias);
    if (!nearest->spelling[0] || distance < nearest->distance) {
        nearest->distance = distance;
        text_format(nearest->spelling, sizeof nearest->spelling, "%s", candidate);
    }
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
    nearest_offer_alias(nearest, candidate, candidate);
}

struct nearest nearest_in_list(const char *typed, const char *list)
{
    struct nearest nearest = {.typed = typed};
    char item[sizeof nearest.spelling];
    while (text_next_item(&list, TEXT_LIST_SEPARATORS, item, sizeof item))
        nearest_offer(&nearest, item);
    return nearest;
}

bool nearest_is_close(const struct nearest *nearest)
{
    return nearest->spelling[0] && nearest->distance <= (int)(strlen(nearest->typed) + 1) / 3;
}

/* The length of the well-formed UTF-8 sequence of several bytes at `text`, or 0. */
static int sequence_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0xc0 || text[0] > 0xf4)
        return 0;
    const int length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    uint32_t code = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    const bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code < least[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

void text_escape_json(char *buffer, size_t size, const char *text)
{
    const unsigned char *from = (const unsigned char *)text;
    size_t used = 0;
    while (*from && used + sizeof "\\u0000" <= size) {
        const int length = *from < 0x80 ? 1 : sequence_length(from);
        if (length == 0 || *from < 0x20 || *from == '"' || *from == '\\') {
            used += snprintf(buffer + used, size - used, "\\u%04x", length ? *from : 0xfffd);
            from++;
        } else {
            memcpy(buffer + used, from, length);
            used += length;
            from += length;
        }
    }
    buffer[used] = '\0';
}
