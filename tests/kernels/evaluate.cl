/* Applies the device's math to each sample. The build defines REAL_BITS and KERNEL_NAME. */
#include "device_math.h"
#include "sample.h"

KERNEL(BLOCK_SAMPLES) KERNEL_NAME(GLOBAL struct sample *samples)
{
    GLOBAL struct sample *sample = samples + BLOCK_INDEX * BLOCK_SAMPLES + THREAD_INDEX;
#if REAL_BITS == 64
    const double x = F64_OF_BITS(sample->x), to = F64_OF_BITS(sample->to);
    sample->root = BITS_OF_F64(sqrt_f64(x));
    sample->neighbour = BITS_OF_F64(nextafter_f64(x, to));
#else
    const float x = F32_OF_BITS(sample->x), to = F32_OF_BITS(sample->to);
    sample->root = BITS_OF_F32(sqrt_f32(x));
    sample->neighbour = BITS_OF_F32(nextafter_f32(x, to));
#endif
}
