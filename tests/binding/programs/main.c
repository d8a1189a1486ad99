/* Makes a program of a module's sources. */
#include "work.h"

int main(void) { return work(); }
