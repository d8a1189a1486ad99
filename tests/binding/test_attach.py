"""gpublas_attach and gpublas_detach, in programs that are already running."""

import shutil

from building import BLIS, GPUBLAS, OPENBLAS, OPENBLAS_64, REFERENCE, library, module
from comparing import (
    PRELOAD,
    PRODUCT_ON_MOCK,
    RUN,
    SONAME,
    WITHOUT,
    Comparison,
    calling,
    loading,
)
from harness import LIBRARY, MOCK, PROGRAMS, SANITIZER, main, preloading

OPEN, ATTACH, DETACH = ["now", LIBRARY], ["attach", LIBRARY], ["detach", LIBRARY]


def product(order, *words):
    """Its order shows in the trace which module made a call."""
    return module("product.c", f"-DORDER={order}", *words)


def without_gpublas(steps):
    pairs = zip(steps[::2], steps[1::2], strict=True)
    return [word for pair in pairs if pair[1] != LIBRARY for word in pair]


class Attach(Comparison):
    def check(self, steps, orders, way=WITHOUT, **variables):
        """The output is as without gpublas, and just these products ran on the mock."""
        expected = self.succeed(WITHOUT, loading(*without_gpublas(steps)))
        got = self.start(way, loading(*steps), traced=True, **PRODUCT_ON_MOCK, **variables)
        self.assert_same(got, expected)
        routed = [(call["n"], call["route"]) for call in self.calls("dgemm")]
        self.assertEqual(routed, [(order, "mock") for order in orders])

    def test_loading_alone_routes_nothing(self):
        early, late = product(4, OPENBLAS), product(5, BLIS)
        self.check([*calling(early), *OPEN, "call", early, *calling(late)], [])
        self.assertEqual(self.calls(), [])

    def test_each_library_is_routed_from_attach_to_detach(self):
        early = product(4, "-DSOLVE", *REFERENCE)
        wide = product(5, "-DSOLVE", "-DWIDE", OPENBLAS_64)
        late, meanwhile = product(6, "-DSOLVE", OPENBLAS), product(7, BLIS)
        every = [word for each in (early, wide, late, meanwhile) for word in ("call", each)]
        for scope in ("now", "global"):
            for mode in ("now", "lazy"):
                with self.subTest(scope=scope, mode=mode):
                    steps = [*calling(early, mode=mode), mode, wide, scope, LIBRARY]
                    steps += [*ATTACH, *ATTACH, *every[:4], *calling(late, mode=mode)]
                    steps += [*DETACH, *DETACH, mode, meanwhile, *every]
                    steps += [*ATTACH, *every, *DETACH, *every]
                    self.check(steps, [4, 5, 6, 4, 5, 6, 7])
                    self.assertEqual(self.routes("dgesv"), ["mock"] * 6)
                    self.assertEqual(self.routes("ddot"), ["host"] * 7)

    def test_every_kind_of_reference(self):
        kinds = ["-fno-plt", "-Wl,-z,now,-z,relro", "-DBY_POINTER_IN_DATA", "-DBY_ADDRESS_IN_CODE"]
        kinds += ["-DBY_DLSYM=RTLD_DEFAULT"]
        users = [product(4 + i, kind, OPENBLAS) for i, kind in enumerate(kinds)]
        every = [word for each in users for word in ("call", each)]
        self.check([*calling(*users), *OPEN, *ATTACH, *every, *DETACH, *every], [4, 5, 6, 7, 8])

    def test_deep_bound_modules_keep_their_libraries(self):
        if SANITIZER:
            self.skipTest("AddressSanitizer refuses RTLD_DEEPBIND")
        early, late = product(4, BLIS), product(5, *REFERENCE)
        steps = ["global", OPENBLAS, *calling(early, mode="deep"), *OPEN, *ATTACH, "call", early]
        self.check([*steps, *calling(late, mode="deep")], [4, 5])

    def test_a_lazy_reference_in_doubt_is_left_to_the_loader_until_the_next_attach(self):
        user = product(4, BLIS)
        steps = ["global", OPENBLAS, "lazy", user, *OPEN, *ATTACH, "call", user]
        self.check([*steps, *ATTACH, "call", user], [4])

    def test_detach_stops_a_gpublas_that_came_with_the_program(self):
        user = product(4, *REFERENCE)
        steps = [*calling(user), *OPEN, *DETACH, "call", user, *ATTACH, "call", user]
        for way in (RUN, PRELOAD, SONAME):
            with self.subTest(way=way):
                self.check(steps, [4, 4], way)
                self.assertEqual(self.routes("ddot"), ["host"] * 2)

    def test_a_module_that_links_only_gpublas_works_while_detached(self):
        user = product(4, "-DSOLVE", *GPUBLAS)
        steps = [*calling(user), *OPEN, *DETACH, "call", user, *ATTACH, "call", user]
        got = self.succeed(WITHOUT, loading(*steps), traced=True, **PRODUCT_ON_MOCK)
        lines = got.stdout.splitlines()
        self.assertEqual(lines, lines[:3] * 3 + ["done"])
        self.assertEqual(self.routes("dgemm") + self.routes("dgesv"), ["mock"] * 4)

    def test_so_do_calls_that_the_host_cannot_take_as_they_come(self):
        detaching = library("detaching.c", *GPUBLAS)
        client = [PROGRAMS / "affixed_client_reference"]
        expected = self.succeed(WITHOUT, client, traced=True, **MOCK)
        self.assertEqual(set(self.routes("dgemm_batch")), {"mock"})
        got = self.start(WITHOUT, client, traced=True, **MOCK, **preloading(detaching))
        self.assert_same(got, expected)
        self.assertEqual(self.calls(), [])

    def test_detach_gives_back_the_library_that_a_named_host_replaced(self):
        user = product(4, *REFERENCE)
        steps = [*calling(user), *OPEN, *ATTACH, "call", user, *DETACH, "call", user]
        output = self.succeed(WITHOUT, loading(*steps), GPUBLAS_HOST_BLAS=OPENBLAS).stdout
        before, attached, after = [line for line in output.splitlines() if "library" in line]
        self.assertNotEqual(attached, before)
        self.assertEqual(after, before)

    def test_gpublas_and_its_libraries_may_be_closed(self):
        first, second = product(4, *REFERENCE), product(5, BLIS)
        steps = [*calling(first), *OPEN, *ATTACH, "call", first, "close", first, *DETACH, *ATTACH]
        steps += [*calling(second), "close", second, "close", LIBRARY, *calling(first)]
        expected = self.succeed(WITHOUT, loading(*without_gpublas(steps)))
        got = self.succeed(WITHOUT, loading(*steps), traced=True, **PRODUCT_ON_MOCK)
        self.assertEqual(got.stdout.replace("still loaded\n", ""), expected.stdout)
        self.assertEqual(got.stdout.count("unloaded"), 2)
        self.assertEqual([call["n"] for call in self.calls("dgemm")], [4, 5, 4])

    def test_a_failure_is_explained_and_changes_nothing(self):
        copy, user = shutil.copy(LIBRARY, self.home), product(4, BLIS)
        for first, cause in (([], "cannot open gpublas/preload/"), (OPEN, "another copy")):
            with self.subTest(cause=cause):
                steps = ["now", user, *first, "now", copy, "attach", copy, "call", user]
                got = self.succeed(WITHOUT, loading(*steps), traced=True, **PRODUCT_ON_MOCK)
                self.assertRegex(got.stdout, f"^gpublas_attach: {cause}.*\nproduct")
                self.assertEqual(self.calls(), [])


if __name__ == "__main__":
    main()
