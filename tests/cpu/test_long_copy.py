"""Long copies are shared among threads, give the host's bits, and leave the program as it was."""

import sys

import harness
from harness import Case

PRELUDE = """
import ctypes, mmap, os, random, threading, time
ours, host = ctypes.CDLL("libgpublas.so.1"), ctypes.CDLL("libopenblas.so.0")
BYTES = {"s": 4, "d": 8, "c": 8, "z": 16}

def memory(size, seed=None):
    block = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    if seed is not None:  # Random bits include NaNs with payloads.
        pattern = random.Random(seed).randbytes(100003)
        block[:] = (pattern * (size // len(pattern) + 1))[:size]
    return block

def address(block):
    return ctypes.addressof(ctypes.c_char.from_buffer(block))

def copy(blas, letter, n, x, incx, y, incy, fortran=False):
    x, y = ctypes.c_void_p(x), ctypes.c_void_p(y)
    if fortran:
        n, incx, incy = (ctypes.byref(ctypes.c_int(i)) for i in (n, incx, incy))
    getattr(blas, f"{letter}copy_" if fortran else f"cblas_{letter}copy")(n, x, incx, y, incy)

def transpose(blas, letter, x, y, n, columns, gathers=True, signs=(1, 1), fortran=False):
    size = BYTES[letter]
    strided, dense = (columns, size), (1, n * size)
    (incx, dx), (incy, dy) = (strided, dense) if gathers else (dense, strided)
    x, y = address(x), address(y)
    for j in range(columns):
        copy(blas, letter, n, x + j * dx, signs[0] * incx, y + j * dy, signs[1] * incy, fortran)

def sweep():
    x, y, wanted = memory(16 << 20, 1), memory(16 << 20), memory(16 << 20)
    transpose(host, "d", x, wanted, 4096, 512)
    transpose(ours, "d", x, y, 4096, 512)
    assert y[:] == wanted[:]

own_threads = set(map(int, os.listdir("/proc/self/task")))

def copiers():  # Not by their name, which they take only once they have run.
    return len(set(map(int, os.listdir("/proc/self/task"))) - own_threads - {os.getpid()})

def sweep_until_shared():  # On busy CPUs the threads rest for a while.
    return next(count for count in range(1, 200) if sweep() or copiers())

def settle():
    assert any(time.sleep(0.01) or not copiers() for _ in range(6000))
"""


class LongCopies(Case):
    def setUp(self):
        super().setUp()
        self.need(harness.SYSTEM_LIBDIR / "libopenblas.so.0")
        self.need_two_cpus()

    def python(self, script, *options, **variables):
        command = ("run", *options, sys.executable, "-W", "ignore", "-c", PRELUDE + script)
        threads = {"OMP_NUM_THREADS": 2, "OPENBLAS_NUM_THREADS": 2}
        # Python must make its calls within 30 µs of each other.
        clock = {"SLOW_CLOCK_DIVISOR": 20}
        return self.gpublas(*command, **threads | clock | variables).stdout.split()

    def test_transpositions_give_the_bits_of_the_host(self):
        script = """
most = 0
for letter, size in BYTES.items():
    for gathers, signs, fortran in [(1, (1, 1), 1), (0, (1, 1), 0), (1, (-1, 1), 0),
                                    (0, (1, -1), 1), (1, (-1, -1), 1)]:
        n = 4099
        columns = (6 << 20) // (n * size)
        x, y, wanted = memory(7 << 20, 1), memory(7 << 20, 2), memory(7 << 20, 2)
        transpose(host, letter, x, wanted, n, columns, gathers, signs, fortran)
        transpose(ours, letter, x, y, n, columns, gathers, signs, fortran)
        most = max(most, copiers())
        assert y[:] == wanted[:], (letter, gathers, signs)
print(most)
"""
        self.assertEqual(self.python(script), ["1"])

    def test_only_a_large_matrix_starts_the_device_ahead_of_its_factorization(self):
        script = """
x, y = memory((4096 * {stride} + 512) * 8), memory(16 << 20)
for j in range(512):
    copy(ours, "d", 4096, address(x) + 8 * j, {stride}, address(y) + 4096 * 8 * j, 1)
settle()
print("mock.so" in open("/proc/self/maps").read())
"""
        settings = self.by_fixed_estimates(100_000, threads=2)
        self.assertEqual(self.python(script.format(stride=20000), **settings), ["True"])
        self.assertEqual(self.python(script.format(stride=16), **settings), ["False"])

    def test_a_lone_large_copy_gives_them_too_whatever_overlaps(self):
        script = """
n = 1_100_003
for letter, incx, y_at, incy in [("s", 3, 16 << 20, -2), ("d", -1, 16 << 20, 2), ("s", 0, 64, 2),
                                 ("s", 2, 16 << 20, 0), ("s", 2, 8, 2), ("s", 2, 0, 3)]:
    ours_and_hosts = [memory(36 << 20, 3), memory(36 << 20, 3)]
    for blas, block in zip((ours, host), ours_and_hosts):
        copy(blas, letter, n, address(block), incx, address(block) + y_at, incy)
        if blas is ours and incx == 3:
            print(copiers())
    assert ours_and_hosts[0][:] == ours_and_hosts[1][:], (incx, y_at, incy)
"""
        self.assertEqual(self.python(script), ["1"])

    def test_a_trace_has_each_call_and_no_plugin_is_loaded(self):
        script = "print(sweep_until_shared(), 'mock.so' in open('/proc/self/maps').read())"
        variables = harness.MOCK | {"GPUBLAS_DISPATCH_OFFLOAD": "auto"}
        sweeps, has_plugin = self.python(script, "--trace", self.trace, **variables)
        self.assertEqual(has_plugin, "False")
        self.assertEqual(self.routes("dcopy"), ["host"] * 1024 * int(sweeps))

    def test_limits_and_settings_leave_them_to_the_host(self):
        script = "sweep(); print(copiers())"
        self.assertEqual(self.python(script, "--offload", "never"), ["0"])
        self.assertEqual(self.python(script, "--offload", "never", "--trace", self.trace), ["0"])
        self.assertEqual(self.python(script, OMP_NUM_THREADS=1), ["0"])
        self.assertEqual(self.python("host.openblas_set_num_threads(1);" + script), ["0"])

    def test_copies_that_are_few_or_far_apart_start_no_thread(self):
        script = """
x, y = memory(16 << 20, 1), memory(16 << 20, 2)
for j in range(1000):
    copy(ours, "d", 4096, address(x), 512, address(y) + j % 7 * 32768, 1)
for j in range(200):
    copy(ours, "d", 4096, address(x) + j * 8, 512, address(y) + j * 32768, 1)
    time.sleep(1e-4)
print(copiers(), y[199 * 32768 : 199 * 32768 + 8] == x[199 * 8 : 200 * 8])
"""
        self.assertEqual(self.python(script, SLOW_CLOCK_DIVISOR=1), ["0", "True"])

    def test_parallel_callers_get_no_more_threads(self):
        script = """
x, turn = address(block := memory(64 << 20, 1)), threading.Barrier(2)
def work(y):
    for j in range(512):
        if j % 16 == 0:
            turn.wait()
        copy(ours, "d", 4096, x + j * 8, 512, y + j * 32768, 1)
threads = [threading.Thread(target=work, args=(x + (i << 24),)) for i in (1, 2)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
own_threads.update(thread.native_id for thread in threads)
print(copiers())
assert block[1 << 24 : 2 << 24] == block[2 << 24 : 3 << 24]
"""
        # A caller that has lost its CPU for 0.1 s no longer counts.
        self.assertEqual(self.python(script, **harness.SLOW_CLOCK), ["0"])

    def test_threads_come_and_go_and_a_child_has_its_own(self):
        script = """
sweep_until_shared()
if os.fork() == 0:
    sweep_until_shared()
    os._exit(copiers())
print(os.waitstatus_to_exitcode(os.wait()[1]))
settle()
sweep_until_shared()
print(copiers())
"""
        self.assertEqual(self.python(script), ["1", "1"])

    def test_a_fresh_destination_can_still_be_remapped(self):
        script = """
x, y = memory(16 << 20, 1), memory(40 << 20)
transpose(ours, "z", x, y, 4096, 256)
y.resize(80 << 20)
print(y[255 * 65536 : 255 * 65536 + 16] == x[255 * 16 : 256 * 16], any(y[16 << 20 : 17 << 20]))
"""
        self.assertEqual(self.python(script), ["True", "False"])


if __name__ == "__main__":
    harness.main()
