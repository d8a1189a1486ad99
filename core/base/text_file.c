#include "base/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIZE_LIMIT MIB

struct encoding {
    size_t unit_bytes;
    bool big_endian;
};

/* Wide encodings show in a byte order mark, or in the zero bytes of their ASCII characters. */
static struct encoding detect_encoding(const unsigned char *bytes, size_t length)
{
    size_t zeros[4] = {0};
    for (size_t i = 0; i < length; i++)
        zeros[i % 4] += bytes[i] == 0;
    const size_t quads = length / 4;
    if (quads > 0 && length % 4 == 0 && zeros[1] + zeros[2] > quads &&
        (zeros[0] == quads || zeros[3] == quads) && zeros[1] && zeros[2])
        return (struct encoding){4, zeros[0] == quads};
    if (length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return (struct encoding){2, bytes[0] == 0xfe};
    const size_t even = zeros[0] + zeros[2], odd = zeros[1] + zeros[3];
    if (length % 2 == 0 && (even > 4 * odd + length / 16 || odd > 4 * even + length / 16))
        return (struct encoding){2, even > odd};
    return (struct encoding){1, false};
}

static uint32_t read_unit(const unsigned char *bytes, struct encoding encoding)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < encoding.unit_bytes; i++)
        unit = unit << 8 | bytes[encoding.big_endian ? i : encoding.unit_bytes - 1 - i];
    return unit;
}

static char *write_utf8(char *to, uint32_t code)
{
    static const unsigned lead[] = {0, 0xc0, 0xe0, 0xf0};
    const int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(lead[extra] | code >> (6 * extra));
    for (int i = extra - 1; i >= 0; i--)
        *to++ = (char)(0x80 | (code >> (6 * i) & 0x3f));
    return to;
}

/* Returns the end of the text. iconv would load modules into the user's process for this. */
static char *decode(char *to, const unsigned char *bytes, size_t length)
{
    const struct encoding encoding = detect_encoding(bytes, length);
    if (encoding.unit_bytes == 1)
        return mempcpy(to, bytes, length);
    for (size_t at = 0; at + encoding.unit_bytes <= length; at += encoding.unit_bytes) {
        uint32_t code = read_unit(bytes + at, encoding);
        if (encoding.unit_bytes == 2 && code >> 10 == 0xd800 >> 10 && at + 4 <= length) {
            const uint32_t low = read_unit(bytes + at + 2, encoding);
            if (low >> 10 == 0xdc00 >> 10) {
                code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
                at += 2;
            }
        }
        to = write_utf8(to, code > 0x10ffff ? 0xfffd : code);
    }
    return to;
}

/* Reads up to one byte past the limit. Returns the length, or -1 with errno set. */
static ssize_t read_bytes(const char *path, unsigned char *bytes)
{
    /* A named pipe with no writer must not hang the open; one with a writer is worth the wait. */
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return -1;
    ssize_t length = fcntl(file, F_SETFL, 0);
    for (ssize_t got = 1; got > 0 && length >= 0 && length <= (ssize_t)SIZE_LIMIT;) {
        got = TEMP_FAILURE_RETRY(read(file, bytes + length, SIZE_LIMIT + 1 - length));
        length = got < 0 ? -1 : length + got;
    }
    const int error = errno;
    close(file);
    errno = error;
    return length;
}

static char *to_text(const unsigned char *bytes, size_t length, const char **problem)
{
    char *text = malloc(2 * length + 1);
    if (!text) {
        *problem = strerror(ENOMEM);
        return NULL;
    }
    char *end = decode(text, bytes, length);
    while (end > text && end[-1] == '\0')
        end--;
    *end = '\0';
    if (text + strlen(text) == end)
        return text;
    *problem = "it is not a text file";
    free(text);
    return NULL;
}

char *text_file_read(const char *path, const char **problem)
{
    unsigned char *bytes = malloc(SIZE_LIMIT + 1);
    const ssize_t length = bytes ? read_bytes(path, bytes) : -1;
    char *text = NULL;
    if (length < 0)
        *problem = strerror(errno);
    else if (length > (ssize_t)SIZE_LIMIT)
        *problem = "it is larger than the limit of 1 MiB";
    else
        text = to_text(bytes, length, problem);
    free(bytes);
    return text;
}
