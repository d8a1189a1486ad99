/* cmocka, after the headers that it needs first. */
#ifndef GPUBLAS_TESTS_UNIT_H
#define GPUBLAS_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **unused)

/* CTest reports a test that exits with this as skipped. */
enum { EXIT_SKIPPED = 77 };

#endif
