#include "device/tuning.h"

#include "base/ini_file.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "op/view.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const job_names[JOB_COUNT] = {
    "gemm", "copy", "padded_copy",     "transpose", "padded_transpose",
    "axpy", "gemv", "transposed_gemv", "ger"};

const char *const rule_keys[BOUND_COUNT + 1] = {"min_m", "min_n", "min_k",  "min_mn", "max_m",
                                                "max_n", "max_k", "max_mn", "kernel"};

const char *const figure_keys[FIGURE_COUNT] = {"threads",
                                               "link_megabytes",
                                               "latency_microseconds",
                                               "f32_megaflops",
                                               "f64_megaflops",
                                               "c32_megaflops",
                                               "c64_megaflops",
                                               "f32_claimed_megaflops",
                                               "f64_claimed_megaflops",
                                               "c32_claimed_megaflops",
                                               "c64_claimed_megaflops"};

/* ---- Provenance */

static bool is_plain(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
}

/* What is left needs no quotes, starts no comment, and cannot steer a terminal. */
static void escape(char *escaped, size_t size, const char *text)
{
    for (const char *at = text; *at; at++) {
        const bool is_inner_blank = *at == ' ' && at > text && at[1];
        if (is_plain(*at) || (*at >= 'A' && *at <= 'Z') || strchr("()+-./_", *at) || is_inner_blank)
            text_append(escaped, size, "%c", *at);
        else
            text_append(escaped, size, "%%%02X", (unsigned char)*at);
    }
}

struct provenance provenance_of(const struct gpublas_device_info *info)
{
    struct provenance provenance = {.version = GPUBLAS_VERSION};
    escape(provenance.device, sizeof provenance.device, info->name);
    escape(provenance.driver, sizeof provenance.driver, info->driver);
    return provenance;
}

bool tuning_is_stale(const struct tuning *tuning, const struct gpublas_device_info *info)
{
    const struct provenance *then = &tuning->provenance, now = provenance_of(info);
    return then->version[0] &&
           (strcmp(then->driver, now.driver) != 0 || strcmp(then->version, now.version) != 0);
}

/* ---- One file */

enum source { SOURCE_MEASURED, SOURCE_USER, SOURCE_SHIPPED };

struct tuning_file {
    struct tuning *tuning;
    const char *path;
    enum source source;
    struct tuning_rule *rule; /* being read */
    struct provenance provenance;
    int64_t figures[FIGURE_COUNT];
    bool has_other_format;
};

static void warn(void *context, const char *where, const char *message)
{
    if (!((const struct tuning_file *)context)->has_other_format)
        log_message(GPUBLAS_LOG_WARN, "%s: %s", where, message);
}

/* The key's place among `keys`; or, after a warning, -1. */
static int find_key(const char *where, const char *key, const char *const *keys, int count)
{
    struct nearest nearest = {.typed = key};
    for (int i = 0; i < count; i++) {
        if (strcmp(key, keys[i]) == 0)
            return i;
        nearest_offer(&nearest, keys[i]);
    }
    log_message(GPUBLAS_LOG_WARN, "%s: unknown key \"%s\" (did you mean \"%s\"?); ignoring it",
                where, key, nearest.spelling);
    return -1;
}

/* Negative if it is not one. */
static int64_t whole_number(const char *text)
{
    char *end;
    const int64_t number = strtoll(text, &end, 10);
    return end == text || *end ? -1 : number;
}

static void set_provenance(struct tuning_file *file, const char *where, const char *key,
                           const char *value)
{
    static const char *const keys[] = {"format", "device", "driver", "version"};
    struct provenance *provenance = &file->provenance;
    char *const fields[] = {NULL, provenance->device, provenance->driver, provenance->version};
    const int place = find_key(where, key, keys, COUNT_OF(keys));
    if (place > 0)
        text_format(fields[place], PROVENANCE_BYTES, "%s", value);
    file->has_other_format = place == 0 && whole_number(value) != TUNING_FORMAT;
    if (file->has_other_format)
        log_message(GPUBLAS_LOG_WARN, "%s: this gpublas reads only format %d; ignoring the file",
                    where, TUNING_FORMAT);
}

static void set_figure(struct tuning_file *file, const char *where, const char *key,
                       const char *value)
{
    const int figure = find_key(where, key, figure_keys, FIGURE_COUNT);
    if (figure >= 0 && whole_number(value) > 0)
        file->figures[figure] = whole_number(value);
    else if (figure >= 0)
        warn(file, where, "expected a whole number above 0; ignoring it");
}

static void spoil(struct tuning_rule *rule, const char *where, const char *expected)
{
    log_message(GPUBLAS_LOG_WARN, "%s: expected %s; ignoring [%s]", where, expected, rule->section);
    rule->damaged = true;
}

static bool starts_with_word(const char *section, const char *word)
{
    const size_t length = strcspn(section, ".");
    return strlen(word) == length && strncmp(section, word, length) == 0;
}

/* A section is JOB.TYPE, and then any label. */
static void begin_rule(struct tuning_file *file, const char *where, const char *section)
{
    struct tuning_rule *rule = file->rule;
    *rule = (struct tuning_rule){.file = file->path, .is_in_doubt = file->source != SOURCE_SHIPPED};
    text_format(rule->section, sizeof rule->section, "%s", section);
    for (int bound = MAX_M; bound < BOUND_COUNT; bound++)
        rule->bounds[bound] = INT64_MAX;
    const char *dot = strchr(section, '.');
    for (rule->job = JOB_GEMM; dot && rule->job < JOB_COUNT; rule->job++)
        if (starts_with_word(section, job_names[rule->job]))
            for (rule->type = GPUBLAS_F32; gpublas_type_is_known(rule->type); rule->type++)
                if (starts_with_word(dot + 1, gpublas_type_name(rule->type)))
                    return;
    spoil(rule, where, "a section such as [gemm.f64.large]");
}

static void set_rule(struct tuning_rule *rule, const char *where, const char *key,
                     const char *value)
{
    const int place = find_key(where, key, rule_keys, COUNT_OF(rule_keys));
    if (place == BOUND_COUNT) {
        text_format(rule->kernel, sizeof rule->kernel, "%s", value);
        text_lower(rule->kernel);
    } else if (place >= 0) {
        rule->bounds[place] = whole_number(value);
        if (rule->bounds[place] < 0)
            spoil(rule, where, "a whole number");
    }
}

static void take_rule_entry(struct tuning_file *file, const char *where, const char *section,
                            const char *key, const char *value)
{
    struct tuning *tuning = file->tuning;
    if (!file->rule || strcmp(file->rule->section, section) != 0) {
        if (tuning->rule_count == TUNING_RULE_LIMIT) {
            if (file->rule)
                log_message(GPUBLAS_LOG_WARN,
                            "%s: a device has at most %d rules; ignoring the rest", where,
                            TUNING_RULE_LIMIT);
            file->rule = NULL;
            return;
        }
        file->rule = &tuning->rules[tuning->rule_count++];
        begin_rule(file, where, section);
    }
    if (!file->rule->damaged)
        set_rule(file->rule, where, key, value);
}

static void take_entry(void *context, const char *where, const char *section, const char *key,
                       const char *value)
{
    struct tuning_file *file = context;
    if (file->has_other_format)
        return;
    if (strcmp(section, "tuning") == 0)
        set_provenance(file, where, key, value);
    else if (strcmp(section, "costs") == 0 && file->source == SOURCE_MEASURED)
        set_figure(file, where, key, value);
    else
        take_rule_entry(file, where, section, key, value);
}

static bool suits(const struct tuning_file *file, const struct gpublas_device_info *info)
{
    const char *device = file->provenance.device;
    if (file->has_other_format)
        return false;
    if (!device[0] || strcmp(device, provenance_of(info).device) == 0)
        return true;
    log_message(GPUBLAS_LOG_WARN, "%s: it is for another device, %s; ignoring it", file->path,
                device);
    return false;
}

static void read_file(struct tuning *tuning, const char *path, enum source source,
                      const struct gpublas_device_info *info)
{
    char *kept_path = access(path, F_OK) == 0 ? strdup(path) : NULL;
    if (!kept_path)
        return;
    const int rule_count = tuning->rule_count;
    struct tuning_file file = {tuning, kept_path, .source = source};
    ini_file_read(path, &(struct ini_visitor){&file, take_entry, warn, NULL});
    if (source == SOURCE_MEASURED)
        tuning->has_other_format = file.has_other_format;
    if (!suits(&file, info)) {
        tuning->rule_count = rule_count;
        free(kept_path);
        return;
    }
    tuning->files[tuning->file_count++] = kept_path;
    if (source == SOURCE_MEASURED) {
        tuning->measured_rule_count = tuning->rule_count;
        tuning->provenance = file.provenance;
        memcpy(tuning->figures, file.figures, sizeof file.figures);
    }
}

/* ---- A device's files */

static bool path_for(enum source source, const char *plugin, const char *title, char path[PATH_MAX])
{
    char stem[128], name[256];
    text_format(stem, sizeof stem, "%s", title);
    text_lower(stem);
    for (char *at = stem; *at; at++)
        if (!is_plain(*at))
            *at = '_';
    text_format(name, sizeof name, "tuned/%s/%s%s.ini", plugin, stem,
                source == SOURCE_MEASURED ? ".measured" : "");
    return stem[0] &&
           path_in(source == SOURCE_SHIPPED ? DIRECTORY_DATA : DIRECTORY_USER_SETTINGS, name, path);
}

bool tuning_load_measured(struct tuning *tuning, const char *plugin,
                          const struct gpublas_device_info *info, char path[PATH_MAX])
{
    if (!path_for(SOURCE_MEASURED, plugin, info->name[0] ? info->name : "unnamed", path))
        return false;
    read_file(tuning, path, SOURCE_MEASURED, info);
    return true;
}

void tuning_load(struct tuning *tuning, const char *plugin, const struct gpublas_device_info *info)
{
    const char *titles[] = {info->name, info->architecture, "default"};
    _Static_assert(1 + 2 * COUNT_OF(titles) <= TUNING_FILE_LIMIT, "files fit");
    char path[PATH_MAX];
    if (tuning_load_measured(tuning, plugin, info, path) && tuning_is_stale(tuning, info))
        log_message(GPUBLAS_LOG_INFO, "%s: it is from another GPU driver or version of gpublas",
                    path);
    for (enum source source = SOURCE_USER; source <= SOURCE_SHIPPED; source++)
        for (int i = 0; i < COUNT_OF(titles); i++)
            if (path_for(source, plugin, titles[i], path))
                read_file(tuning, path, source, info);
}

void tuning_free(struct tuning *tuning)
{
    for (int i = 0; i < tuning->file_count; i++)
        free(tuning->files[i]);
}

/* ---- Matching */

static enum tuning_job packing_job(const struct gpublas_op *pack)
{
    const struct gpublas_view lines = view_by_lines(pack->c);
    const bool is_padded = lines.column_stride > lines.rows;
    if (view_is_column_major(&pack->a) == view_is_column_major(&pack->c))
        return is_padded ? JOB_PADDED_COPY : JOB_COPY;
    return is_padded ? JOB_PADDED_TRANSPOSE : JOB_TRANSPOSE;
}

/* Rules are made for tiles, which these would leave mostly empty. */
static bool is_tiny_batch(const struct gpublas_op *gemm)
{
    return gemm->batch > 1 && gemm->a.type <= GPUBLAS_C64 &&
           larger(larger(gemm->c.rows, gemm->c.columns), gemm->a.columns) <= GPUBLAS_TINY_ORDER;
}

/* JOB_COUNT if no rule may choose for it. */
static enum tuning_job job_of(const struct gpublas_op *op)
{
    if (op->primitive == GPUBLAS_GEMM)
        return is_tiny_batch(op) ? JOB_COUNT : JOB_GEMM;
    /* The kernel of an mv decides the order of its sums. */
    if (op->a.structure || op->c.structure || op->precision == GPUBLAS_REPRODUCIBLE ||
        op->batch > 1 || op->variant == GPUBLAS_PACK_IF_FAILED)
        return JOB_COUNT;
    switch (op->primitive) {
    case GPUBLAS_PACK:
        return packing_job(op);
    case GPUBLAS_MAP:
        return op->variant == GPUBLAS_MAP_AXPBY ? JOB_AXPY : JOB_COUNT;
    case GPUBLAS_MV:
        return view_is_column_major(&op->a) ? JOB_GEMV : JOB_TRANSPOSED_GEMV;
    case GPUBLAS_RANK:
        return JOB_GER;
    default:
        return JOB_COUNT;
    }
}

bool tuning_rule_matches(const struct tuning_rule *rule, const struct gpublas_op *op)
{
    if (rule->type != op->a.type || rule->damaged || !rule->kernel[0] || rule->job != job_of(op))
        return false;
    const double m = (double)op->c.rows, n = (double)op->c.columns;
    const double sizes[] = {m, n, (double)op->a.columns,
                            m * n * (double)op->batch * (op->c.structure ? 0.5 : 1)};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] < (double)rule->bounds[MIN_M + i] ||
            sizes[i] > (double)rule->bounds[MAX_M + i])
            return false;
    return true;
}
