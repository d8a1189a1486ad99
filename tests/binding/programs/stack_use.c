/* Makes each call on a new thread, and prints how much of its stack it wrote to. */
#include "driver.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { STACK_BYTES = 256 << 10, PAINT = 0xa5 };

struct call {
    const struct callee *callee;
    void **arguments, *result;
};

static void *run(void *context)
{
    const struct call *call = context;
    call->callee->call(call->arguments, call->result);
    return NULL;
}

void make_call(const struct callee *callee, void **arguments, void *result)
{
    static _Alignas(4096) unsigned char stack[STACK_BYTES];
    memset(stack, PAINT, sizeof stack);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof stack);
    struct call call = {callee, arguments, result};
    pthread_t thread;
    if (pthread_create(&thread, &attributes, run, &call) != 0)
        return;
    pthread_join(thread, NULL);
    size_t untouched = 0;
    while (stack[untouched] == PAINT)
        untouched++;
    printf(" stack %zu", sizeof stack - untouched);
}
