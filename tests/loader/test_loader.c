/* Reading the loader's tables and following its rules, with dlsym as the oracle. */
#include "loader/scope.h"
#include "support/unit.h"

#include <dlfcn.h>

static void *opened(const char *name, int flags)
{
    void *handle = dlopen(name, RTLD_NOW | flags);
    assert_non_null(handle);
    return handle;
}

static struct object *object_of(const struct objects *objects, void *handle)
{
    struct link_map *map = NULL;
    assert_int_equal(dlinfo(handle, RTLD_DI_LINKMAP, &map), 0);
    return objects_at(objects, map->l_ld);
}

static void *find(struct objects *objects, void *handle, const char *name, const char *version)
{
    const struct object *definer = scope_find_in_dependencies(
        objects, object_of(objects, handle), &(struct lookup){name, .version = version});
    return definer ? object_symbol(definer, name, version) : NULL;
}

static void assert_finds(struct objects *objects, void *handle, const char *name)
{
    assert_non_null(dlsym(handle, name));
    assert_ptr_equal(find(objects, handle, name, NULL), dlsym(handle, name));
}

/* On x86-64, sin is chosen by a resolver, and exp has two versions. qsort is in a dependency. */
static void check_libm(struct objects *objects, void *libm)
{
    const char *const names[] = {"cbrt", "sin", "exp", "pow", "signgam", "qsort", "realpath"};
    for (int i = 0; i < COUNT_OF(names); i++)
        assert_finds(objects, libm, names[i]);
    const char *const versions[] = {"GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.29", "NONE"};
    for (int i = 0; i < COUNT_OF(versions); i++)
        assert_ptr_equal(find(objects, libm, "exp", versions[i]), dlvsym(libm, "exp", versions[i]));
    assert_null(find(objects, libm, "dgemm_", NULL));
    assert_null(find(objects, opened("libc.so.6", 0), "cbrt", NULL));
}

TEST(a_symbol_is_the_one_that_dlsym_finds)
{
    objects_visit_locked(check_libm, opened("libm.so.6", 0));
}

/* That table lists the symbols that the library only uses, too. */
static void check_older_table(struct objects *objects, void *library)
{
    assert_finds(objects, library, "multiply");
    assert_finds(objects, library, "dgemm_");
    assert_null(find(objects, library, "while_destroying", NULL));
}

TEST(a_library_may_have_only_the_older_hash_table)
{
    objects_visit_locked(check_older_table, opened(LATE_LIBRARY, 0));
}

static void check_scopes(struct objects *objects, void *handle)
{
    struct object *library = object_of(objects, handle);
    struct object *blas = objects_at(objects, dlsym(handle, "dgemm_"));
    const struct lookup multiply = {.name = "multiply"};
    assert_true(scope_is_loaded_with_program(objects, object_of(objects, opened("libc.so.6", 0))));
    assert_false(scope_is_loaded_with_program(objects, library));
    assert_ptr_equal(scope_root(objects, blas), library);
    assert_ptr_equal(scope_find_local(objects, blas, &multiply), library);
    assert_null(scope_find_global(objects, &multiply));
    opened(LATE_LIBRARY, RTLD_NOLOAD | RTLD_GLOBAL);
    assert_ptr_equal(scope_find_global(objects, &multiply), library);
}

TEST(a_dependency_sees_its_root_and_others_do_once_that_is_global)
{
    objects_visit_locked(check_scopes, opened(LATE_LIBRARY, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_symbol_is_the_one_that_dlsym_finds),
        cmocka_unit_test(a_library_may_have_only_the_older_hash_table),
        cmocka_unit_test(a_dependency_sees_its_root_and_others_do_once_that_is_global)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
