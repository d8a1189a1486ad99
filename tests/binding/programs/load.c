/* Takes steps, each a word and the path of a module:
 *
 *   now, lazy, global, deep   opens it in that mode
 *   call                      calls its `work`
 *   close                     closes it
 *   attach, detach            calls that function of gpublas, which is the module */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { MOST_WORDS = 256 };

static int mode_of(const char *step)
{
    return (strcmp(step, "lazy") == 0 ? RTLD_LAZY : RTLD_NOW) |
           (strcmp(step, "global") == 0 ? RTLD_GLOBAL : 0) |
           (strcmp(step, "deep") == 0 ? RTLD_DEEPBIND : 0);
}

int main(int count, char **words)
{
    void *handles[MOST_WORDS] = {NULL};
    for (int i = 2; i < count && i < MOST_WORDS; i += 2) {
        const char *step = words[i - 1], *path = words[i];
        int first = 2;
        while (strcmp(words[first], path) != 0)
            first += 2;
        void **handle = &handles[first];
        if (strcmp(step, "call") == 0) {
            int (*work)(void) = (int (*)(void))dlsym(*handle, "work");
            if (!work || work() != 0)
                return 1;
        } else if (strcmp(step, "attach") == 0) {
            if (((int (*)(void))dlsym(*handle, "gpublas_attach"))() != 0)
                puts(((const char *(*)(void))dlsym(*handle, "gpublas_last_error"))());
        } else if (strcmp(step, "detach") == 0) {
            ((void (*)(void))dlsym(*handle, "gpublas_detach"))();
        } else if (strcmp(step, "close") == 0 && *handle) {
            dlclose(*handle);
            puts(dlopen(path, RTLD_LAZY | RTLD_NOLOAD) ? "still loaded" : "unloaded");
        } else if (!(*handle = dlopen(path, mode_of(step)))) {
            puts(dlerror());
            return 1;
        }
    }
    puts("done");
    return 0;
}
