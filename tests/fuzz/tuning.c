/* Fuzzes the tuned configs. The input is both a device's measured file and the user's own. */
#include "input.h"

#include "base/text.h"
#include "device/tuning.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char home[] = P_tmpdir "/gpublas-fuzz-XXXXXX";

/* Parents come first. */
static const char *const entries[] = {"",
                                      "gpublas",
                                      "gpublas/tuned",
                                      "gpublas/tuned/mock",
                                      "gpublas/tuned/mock/gpu.measured.ini",
                                      "gpublas/tuned/mock/default.ini"};

static const char *entry_path(int index)
{
    static char path[PATH_MAX];
    text_format(path, sizeof path, "%s/%s", home, entries[index]);
    return path;
}

static void remove_home(void)
{
    for (int i = COUNT_OF(entries) - 1; i >= 0; i--)
        remove(entry_path(i));
}

static void make_home(const char *input)
{
    REQUIRE(mkdtemp(home) && atexit(remove_home) == 0 && setenv("XDG_CONFIG_HOME", home, 1) == 0);
    for (int i = 1; i < COUNT_OF(entries); i++)
        REQUIRE(strstr(entries[i], ".ini") ? symlink(input, entry_path(i)) == 0
                                           : mkdir(entry_path(i), 0700) == 0);
}

static void require_sound(const struct tuning_rule *rule)
{
    const struct gpublas_view square = {
        .rows = 100, .columns = 100, .row_stride = 1, .column_stride = 100, .type = GPUBLAS_F64};
    const struct gpublas_op gemm = {sizeof gemm, .a = square, .b = square, .c = square, .batch = 1};
    REQUIRE(strstr(rule->file, home));
    if (tuning_rule_matches(rule, &gemm))
        REQUIRE(strncmp(rule->section, "gemm.f64", strlen("gemm.f64")) == 0 && rule->kernel[0]);
    if (rule->damaged)
        return;
    REQUIRE(rule->job < JOB_COUNT && gpublas_type_is_known(rule->type));
    for (int i = 0; i < BOUND_COUNT; i++)
        REQUIRE(rule->bounds[i] >= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static bool has_home;
    const char *input = input_as_file(bytes, size);
    if (!has_home)
        make_home(input);
    has_home = true;

    static struct tuning tuning;
    memset(&tuning, 0, sizeof tuning);
    tuning_load(&tuning, "mock", &(struct gpublas_device_info){.name = "GPU", .driver = "1.0"});
    REQUIRE(tuning.measured_rule_count <= tuning.rule_count &&
            tuning.rule_count <= TUNING_RULE_LIMIT);
    for (int i = 0; i < tuning.rule_count; i++)
        require_sound(&tuning.rules[i]);
    for (int i = 0; i < FIGURE_COUNT; i++)
        REQUIRE(tuning.figures[i] >= 0);
    tuning_free(&tuning);
    return 0;
}
