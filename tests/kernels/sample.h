/* What the host and the kernel exchange. */
#ifndef GPUBLAS_TESTS_DEVICE_MATH_SAMPLE_H
#define GPUBLAS_TESTS_DEVICE_MATH_SAMPLE_H

#define BLOCK_SAMPLES 64

/* Reals travel as their bits, so that nothing on the way can quieten a NaN. */
struct sample {
    unsigned long x, to;
    unsigned long root, neighbour; /* sqrt(x), and nextafter(x, to) */
};

#endif
