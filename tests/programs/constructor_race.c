/* One thread makes the process's first call while another, which holds the loader's lock, calls
 * from a module's constructor. Built as the program and, with AS_MODULE, as the module. */
#include <dlfcn.h>
#include <gpublas/cblas.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef AS_MODULE
extern sem_t constructing;
void multiply(void);

__attribute__((constructor)) static void call_while_loading(void)
{
    sem_post(&constructing);
    usleep(300000);
    multiply();
}
#else
sem_t constructing;

void multiply(void)
{
    const double a = 2, b = 3;
    double c = 0;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &a, 1, &b, 1, 0, &c, 1);
    if (c != 6)
        _exit(EXIT_FAILURE);
}

static void *load(void *path) { return dlopen(path, RTLD_NOW); }

int main(int argc, char **argv)
{
    pthread_t loader;
    void *module = NULL;
    alarm(60);
    sem_init(&constructing, 0, 0);
    if (argc != 2 || pthread_create(&loader, NULL, load, argv[1]) != 0)
        return EXIT_FAILURE;
    sem_wait(&constructing);
    multiply();
    pthread_join(loader, &module);
    return module ? EXIT_SUCCESS : EXIT_FAILURE;
}
#endif
