/* Exits just as another thread's first call is about to open the host that is named. The
 * argument names the thread that exits: "main" or "other". */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void multiply(void);

static sem_t opening;
static pthread_t caller;

void *dlopen(const char *file, int mode)
{
    if (file && strstr(file, "libblas")) {
        sem_post(&opening);
        usleep(50000);
    }
    return ((__typeof__(dlopen) *)dlsym(RTLD_NEXT, "dlopen"))(file, mode);
}

void while_destroying(void) { pthread_join(caller, NULL); }

static void *call(void *unused)
{
    multiply();
    return unused;
}

static void *leave(void *unused)
{
    (void)unused;
    sem_wait(&opening);
    exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    pthread_t other;
    alarm(60);
    sem_init(&opening, 0, 0);
    if (argc != 2 || pthread_create(&caller, NULL, call, NULL) != 0)
        return EXIT_FAILURE;
    if (strcmp(argv[1], "main") == 0)
        leave(NULL);
    if (pthread_create(&other, NULL, leave, NULL) == 0)
        pthread_join(other, NULL);
    return EXIT_FAILURE;
}
