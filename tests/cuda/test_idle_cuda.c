/* A CUDA program gets back the memory that gpublas no longer uses, and a graph that it is capturing
 * at that moment is none the worse. */
#include "check/subject.h"
#include "cuda/cuda_program.h"
#include "support/exact.h"
#include "support/unit.h"

#include <glob.h>
#include <unistd.h>

static size_t free_bytes(void)
{
    size_t available, total;
    assert_int_equal(CUDA(cuMemGetInfo, &available, &total), CUDA_SUCCESS);
    return available;
}

static size_t thread_count(void)
{
    glob_t threads;
    assert_int_equal(glob("/proc/self/task/*", 0, NULL, &threads), 0);
    const size_t count = threads.gl_pathc;
    globfree(&threads);
    return count;
}

TEST(idle_memory_returns_during_a_capture)
{
    enum { ORDER = 8192, PATIENCE_SECONDS = 30 };
    CUcontext context;
    CUstream stream;
    CUgraph graph;
    cuda_start(&context, &stream);
    struct exact_product product = exact_new(ORDER, ORDER);
    exact_multiply(&product, 0);
    assert_route("cuda");
    const size_t free_before = free_bytes(), threads_before = thread_count();

    /* The thread that frees the memory ends when it has done so. */
    assert_int_equal(CUDA(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL),
                     CUDA_SUCCESS);
    for (int i = 0; i < 10 * PATIENCE_SECONDS && thread_count() >= threads_before; i++)
        usleep(100000);
    assert_int_equal(CUDA(cuStreamEndCapture, stream, &graph), CUDA_SUCCESS);
    assert_int_equal(CUDA(cuGraphDestroy, graph), CUDA_SUCCESS);
    assert_true(free_bytes() >= free_before + sizeof(float) * ORDER * ORDER);

    exact_multiply(&product, 1);
    assert_route("cuda");
    assert_int_equal(exact_count_wrong(&product, 2), 0);
    exact_free(&product);
}

int main(void)
{
    subject_open("cuda");
    const struct CMUnitTest tests[] = {cmocka_unit_test(idle_memory_returns_during_a_capture)};
    return cmocka_run_group_tests(tests, NULL, NULL) || !subject_close();
}
