/* Preloaded, it detaches gpublas before the program begins. */
void gpublas_detach(void);

__attribute__((constructor)) static void detach(void) { gpublas_detach(); }
