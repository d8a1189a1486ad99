#include "opencl/registry.h"

#include "opencl/api.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static bool is_icd(const char *name)
{
    const char *extension = strrchr(name, '.');
    return extension && strcmp(extension, ".icd") == 0;
}

static void add_library(struct registry *registry, const char *name, size_t length)
{
    for (int i = 0; i < registry->count; i++)
        if (strncmp(registry->libraries[i], name, length) == 0 && !registry->libraries[i][length])
            return;
    char *copy = length > 0 && registry->count < DRIVER_LIMIT ? strndup(name, length) : NULL;
    if (copy)
        registry->libraries[registry->count++] = copy;
}

/* An .icd file's first line names a library. Returns whether the file can be read. */
static bool add_file(struct registry *registry, const char *folder, const char *name)
{
    char *path, *line = NULL;
    if (asprintf(&path, "%s/%s", folder, name) < 0)
        return false;
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return false;
    if (getline(&line, &(size_t){0}, file) > 0)
        add_library(registry, line, strcspn(line, "\r\n"));
    free(line);
    fclose(file);
    return true;
}

/* Returns whether it is a folder that can be read. */
static bool add_folder(struct registry *registry, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        if (is_icd(entries[i]->d_name))
            add_file(registry, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

/* A loader with a prefix of its own, as conda's has, looks there. */
static void add_loaders_folder(struct registry *registry)
{
#ifdef WITHOUT_LOADER
    (void)registry;
#else
    Dl_info loader;
    const char *slash =
        dladdr((void *)clGetPlatformIDs, &loader) ? strrchr(loader.dli_fname, '/') : NULL;
    char *folder;
    if (slash && asprintf(&folder, "%.*s/../etc/OpenCL/vendors", (int)(slash - loader.dli_fname),
                          loader.dli_fname) >= 0) {
        add_folder(registry, folder);
        free(folder);
    }
#endif
}

/* OCL_ICD_VENDORS may name a folder, an .icd file or a library. */
static void add_chosen(struct registry *registry, const char *chosen, const char *vendors)
{
    if (add_folder(registry, chosen))
        return;
    if (!is_icd(chosen))
        add_library(registry, chosen, strlen(chosen));
    else if (strchr(chosen, '/') || !add_file(registry, vendors, chosen))
        add_file(registry, *chosen == '/' ? "" : ".", chosen);
}

void registry_read(struct registry *registry)
{
    for (const char *list = variable("OCL_ICD_FILENAMES"); list && *list; list += *list == ':') {
        const size_t length = strcspn(list, ":");
        add_library(registry, list, length);
        list += length;
    }
    const char *chosen = variable("OCL_ICD_VENDORS"), *moved = variable("OPENCL_VENDOR_PATH");
    const char *vendors = moved ? moved : "/etc/OpenCL/vendors";
    if (chosen)
        add_chosen(registry, chosen, vendors);
    else
        add_folder(registry, vendors);
    if (!chosen && !moved)
        add_loaders_folder(registry);
}
