/* Makes each call in a child, since a library's own error handler may end the process. */
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void make_call(const struct callee *callee, void **arguments, void *result)
{
    const pid_t child = fork();
    if (child == 0) {
        callee->call(arguments, result);
        printf(" returned");
        exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    printf(" status %d", status);
}
