/* gpublas info. The facts are gathered as JSON, from which the plain form is printed. */
#include "base/cpus.h"
#include "base/text.h"
#include "cli/commands.h"
#include "device/plugins.h"
#include "dispatch/advice.h"
#include "dispatch/hosts.h"
#include "dispatch/policy.h"
#include "dispatch/route.h"
#include "dispatch/runtime.h"

#include <stdlib.h>
#include <string.h>

static json_t *text_or_null(const char *text)
{
    return text && text[0] ? json_text(text) : json_null();
}

static json_t *describe_device(struct device *device)
{
    static const char *const capability_names[] = {
        "f32", "f64", "f64_matrix_units", "cpu", NULL, "f32_ftz", "overcommits", "watchdog"};
    const bool usable = device_open(device);
    json_t *capabilities = json_array(), *tuning = json_array();
    for (int bit = 0; bit < COUNT_OF(capability_names); bit++)
        if (device->info.capabilities >> bit & 1 && capability_names[bit])
            json_array_append_new(capabilities, json_string(capability_names[bit]));
    for (int i = 0; i < device->tuning.file_count; i++)
        json_array_append_new(tuning, json_text(device->tuning.files[i]));
    const double gain = usable && runtime_precision(ROUTINE_dgemm) == GPUBLAS_IEEE
                            ? device_emulation_gain(device)
                            : 0;
    return json_pack("{ss so so so sI so so sb so sb so}", "id", device->id, "name",
                     json_text(device->info.name), "architecture",
                     json_text(device->info.architecture), "driver", json_text(device->info.driver),
                     "memory_bytes", (json_int_t)device->info.memory_bytes, "capabilities",
                     capabilities, "tuning", tuning, "tuning_is_stale",
                     tuning_is_stale(&device->tuning, &device->info), "f64_emulation_gain",
                     gain > 0 ? json_real(gain) : json_null(), "usable", usable, "problem",
                     text_or_null(device->problem));
}

static json_t *describe_plugin(const struct plugin *plugin)
{
    json_t *devices = json_array();
    bool usable = false;
    for (int i = 0; i < plugin->device_count; i++) {
        json_array_append_new(devices, describe_device(plugin->devices[i]));
        usable |= plugin->devices[i]->state == DEVICE_OPEN;
    }
    return json_pack("{ss so sb so so}", "name", plugin->name, "path", text_or_null(plugin->path),
                     "usable", usable, "problem", text_or_null(plugin->problem), "devices",
                     devices);
}

static json_t *describe_rank(void)
{
    const struct local_rank local = local_rank();
    return local.source ? json_pack("{si si ss si}", "local_rank", local.rank, "local_ranks",
                                    local.count, "source", local.source, "cpus", cpus_granted())
                        : json_null();
}

static json_t *describe_machine(void)
{
    const struct host *blas = hosts_own(NAMING_PLAIN, ROUTINE_dgemm);
    const struct host *lapack = hosts_own(NAMING_PLAIN, ROUTINE_dgetrf);
    json_t *plugins = json_array();
    const struct plugin *plugin;
    for (int place = 0; (plugin = plugin_at(runtime_settings(), place)); place++)
        json_array_append_new(plugins, describe_plugin(plugin));
    return json_pack("{ss s{so so so so} so so}", "version", GPUBLAS_VERSION, "host", "blas",
                     text_or_null(blas ? blas->file : NULL), "problem",
                     text_or_null(blas ? NULL : NO_HOST_MESSAGE), "lapack",
                     text_or_null(lapack ? lapack->file : NULL), "lapack_problem",
                     text_or_null(lapack ? NULL : NO_LAPACK_MESSAGE), "mpi", describe_rank(),
                     "plugins", plugins);
}

static void append_fate(char *text, size_t size, enum routine gemm)
{
    struct route route;
    const bool is_forced = runtime_offload(gemm) == OFFLOAD_ALWAYS;
    const int order = is_forced ? 0 : explain_least_order(gemm, &route);
    text_append(text, size, "%s ", routine_names[gemm]);
    if (is_forced)
        text_append(text, size, "goes to a device at every size (" REASON_ALWAYS ")");
    else if (order == 0)
        text_append(text, size, "stays on the host (%s)", route.reason);
    else
        text_append(text, size, "goes to %s from about n = %d", route.shares.list[0].device->id,
                    order);
}

/* The devices have been opened, so this holds for a process that has started them. */
static json_t *verdict_on(const json_t *machine)
{
    const json_t *plugins = json_object_get(machine, "plugins");
    bool usable = false;
    for (size_t i = 0; i < json_array_size(plugins); i++)
        usable |= json_is_true(json_object_get(json_array_get(plugins, i), "usable"));
    if (!usable)
        return json_string("no device is usable, so every call stays on the host; follow "
                           "the remedy that is given for your GPU's plugin");
    char text[512] = "";
    append_fate(text, sizeof text, ROUTINE_dgemm);
    text_append(text, sizeof text, ", and ");
    append_fate(text, sizeof text, ROUTINE_sgemm);
    text_append(text, sizeof text, "; for other calls, see gpublas explain");
    return json_text(text);
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void print_problem(const char *label, const json_t *object)
{
    if (text_at(object, "problem")[0])
        printf("%s%s\n", label, text_at(object, "problem"));
}

static void print_list(const char *label, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        printf("%s%s", i ? ", " : label, json_string_value(json_array_get(list, i)));
    if (json_array_size(list))
        putchar('\n');
}

static bool lists(const json_t *list, const char *word)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(json_string_value(json_array_get(list, i)), word) == 0)
            return true;
    return false;
}

static void print_device(const json_t *device)
{
    printf("  %s  %s (%s, %.1f GiB, driver %s)\n", text_at(device, "id"), text_at(device, "name"),
           text_at(device, "architecture"),
           json_number_value(json_object_get(device, "memory_bytes")) / (1 << 30),
           text_at(device, "driver"));
    print_list("    capabilities: ", json_object_get(device, "capabilities"));
    if (lists(json_object_get(device, "capabilities"), "f32_ftz"))
        puts("    it may flush f32 subnormals to zero, so it takes s and c routines only with "
             "precision.f32 = ftz");
    const double gain = json_number_value(json_object_get(device, "f64_emulation_gain"));
    if (gain > 0)
        printf("    " EMULATION_ADVICE "\n", gain);
    print_list("    tuning: ", json_object_get(device, "tuning"));
    if (json_is_true(json_object_get(device, "tuning_is_stale")))
        puts("    it was tuned with another GPU driver or version of gpublas; run gpublas tune "
             "again");
    print_problem("    not used: ", device);
}

static int number_at(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

static void print_rank(const json_t *rank)
{
    if (json_is_object(rank))
        printf("MPI: local rank %d of %d, by %s; CPUs: %d\n", number_at(rank, "local_rank"),
               number_at(rank, "local_ranks"), text_at(rank, "source"), number_at(rank, "cpus"));
}

static void print_machine(const json_t *machine)
{
    const json_t *host = json_object_get(machine, "host"),
                 *plugins = json_object_get(machine, "plugins");
    printf("gpublas %s\nhost BLAS: %s%s\n", text_at(machine, "version"), text_at(host, "blas"),
           text_at(host, "problem"));
    printf("host LAPACK: %s%s\n", text_at(host, "lapack"), text_at(host, "lapack_problem"));
    print_rank(json_object_get(machine, "mpi"));
    for (size_t i = 0; i < json_array_size(plugins); i++) {
        const json_t *plugin = json_array_get(plugins, i),
                     *devices = json_object_get(plugin, "devices");
        printf("plugin %s: %s\n", text_at(plugin, "name"), text_at(plugin, "path"));
        print_problem("  not used: ", plugin);
        for (size_t j = 0; j < json_array_size(devices); j++)
            print_device(json_array_get(devices, j));
    }
}

void print_info(void)
{
    json_t *machine = describe_machine();
    print_machine(machine);
    json_decref(machine);
}

int command_info(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'}, HELP_OPTION, {0}};
    bool as_json = false;
    while (next_option(argc, argv, options))
        as_json = true;
    if (optind < argc)
        return usage_error("unknown argument \"%s\"", argv[optind]);
    json_t *machine = describe_machine();
    json_object_set_new(machine, "verdict", verdict_on(machine));
    if (as_json) {
        json_print(machine);
        return EXIT_SUCCESS;
    }
    print_machine(machine);
    printf("verdict: %s\n", text_at(machine, "verdict"));
    json_decref(machine);
    return EXIT_SUCCESS;
}
