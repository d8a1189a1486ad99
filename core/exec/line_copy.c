#include "exec/line_copy.h"

#include <string.h>

#ifdef __SSE2__

#include <emmintrin.h>

enum { CACHE_LINE = 64 };

static void stream_line(char *to, const char *from, size_t width)
{
    size_t at = smaller((int64_t)(-(uintptr_t)to % CACHE_LINE), (int64_t)width);
    memcpy(to, from, at);
    for (; at + CACHE_LINE <= width; at += CACHE_LINE)
        for (size_t i = at; i < at + CACHE_LINE; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
    memcpy(to + at, from + at, width - at);
}

static void finish_streaming(void) { _mm_sfence(); }

#else

static void stream_line(char *to, const char *from, size_t width) { memcpy(to, from, width); }

static void finish_streaming(void) {}

#endif

void line_copy_run(const struct line_copy *copy)
{
    for (size_t line = 0; line < copy->height; line++) {
        char *to = copy->to + line * copy->to_pitch;
        const char *from = copy->from + line * copy->from_pitch;
        if (copy->streaming)
            stream_line(to, from, copy->width);
        else
            memcpy(to, from, copy->width);
    }
    if (copy->streaming)
        finish_streaming();
}
