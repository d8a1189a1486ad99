/* For tests alone: no plugin has a kernel that faults. */
extern "C" __global__ void fault(int is_armed)
{
    if (is_armed)
        __trap();
}
