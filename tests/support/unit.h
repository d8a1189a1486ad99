/* cmocka, after the headers that it needs first. */
#ifndef GPUBLAS_TESTS_UNIT_H
#define GPUBLAS_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **unused)

#define EACH(type, name, ...)                                                                      \
    for (const type name##_all[] = {__VA_ARGS__}, *name = name##_all;                              \
         name < name##_all + sizeof name##_all / sizeof *name; name++)

/* CTest reports a test that exits with this as skipped. */
enum { EXIT_SKIPPED = 77 };

#endif
