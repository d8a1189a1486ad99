#include "cuda_hip/modules.h"

#include "common/cache.h"
#include "common/candidates.h"

#include <stdlib.h>
#include <string.h>

static bool is_image_of(const struct image *image, const char *arithmetic, const char *kernel)
{
    return strcmp(image->arithmetic, arithmetic) == 0 && strcmp(image->kernel, kernel) == 0;
}

static enum gpublas_status find_image(const struct modules *modules, const char *arithmetic,
                                      const char *kernel, int *image)
{
    for (*image = 0; *image < modules->count; ++*image)
        if (is_image_of(&modules->images[*image], arithmetic, kernel))
            return GPUBLAS_OK;
    return fail(GPUBLAS_UNSUPPORTED, "the plugin has no such %s kernel", arithmetic);
}

static struct entry *_Atomic *bucket_of(struct modules *modules, const char *kernel)
{
    return &modules->entries[cache_hash(CACHE_HASH_START, kernel, strlen(kernel)) % ENTRY_BUCKETS];
}

/* NULL if it has not been loaded. */
static struct entry *find_entry(struct modules *modules, const char *arithmetic, const char *kernel,
                                const char *name)
{
    struct entry *entry = *bucket_of(modules, kernel);
    while (entry &&
           !(strcmp(entry->name, name) == 0 && is_image_of(entry->image, arithmetic, kernel)))
        entry = entry->next;
    return entry;
}

/* The caller holds the lock. */
static enum gpublas_status load_entry(struct modules *modules, const char *arithmetic,
                                      const char *kernel, const char *name, struct entry **entry)
{
    if ((*entry = find_entry(modules, arithmetic, kernel, name)))
        return GPUBLAS_OK;
    int image;
    TRY(find_image(modules, arithmetic, kernel, &image));
    if (!modules->loaded && !(modules->loaded = calloc(modules->count, sizeof(CUmodule))))
        return out_of_host_memory();
    CUmodule module = modules->loaded[image];
    if (!module)
        TRY(CU(cuModuleLoadData, &module, modules->images[image].code));
    modules->loaded[image] = module;

    CUfunction function;
    TRY(CU(cuModuleGetFunction, &function, module, name));
    if (!(*entry = malloc(sizeof **entry)))
        return out_of_host_memory();
    struct entry *_Atomic *bucket = bucket_of(modules, kernel);
    **entry = (struct entry){*bucket, &modules->images[image], name, .function = function};
    *bucket = *entry;
    return GPUBLAS_OK;
}

enum gpublas_status image_entry(struct gpublas_plugin_device *device, const char *arithmetic,
                                const char *kernel, const char *name, struct entry **entry)
{
    if ((*entry = find_entry(&device->modules, arithmetic, kernel, name)))
        return GPUBLAS_OK;
    pthread_mutex_lock(&device->modules.lock);
    const enum gpublas_status status =
        load_entry(&device->modules, arithmetic, kernel, name, entry);
    pthread_mutex_unlock(&device->modules.lock);
    return status;
}

enum gpublas_status image_prepare(struct gpublas_plugin_device *device, const char *arithmetic,
                                  const char *kernel, const char *name)
{
    struct entry *entry = find_entry(&device->modules, arithmetic, kernel, name);
    return entry ? GPUBLAS_OK
                 : IN_CONTEXT(device, image_entry(device, arithmetic, kernel, name, &entry));
}

enum gpublas_status recipe_prepare(struct gpublas_plugin_device *device,
                                   const struct recipe *recipe)
{
    const char *arithmetic = recipe->arithmetic->name;
    return recipe->launch_count > 0
               ? image_prepare(device, arithmetic, recipe->kernel, recipe->launches[0].entry)
               : find_image(&device->modules, arithmetic, recipe->kernel, &(int){0});
}

const char *modules_candidate(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                              int index)
{
    if (op->primitive != GPUBLAS_GEMM)
        return candidate_besides_gemm(op, index);
    const struct image *all = device->modules.images;
    for (const struct image *image = all; image < all + device->modules.count; image++)
        if (strcmp(image->arithmetic, gpublas_type_name(op->a.type)) == 0 &&
            tiling_parse(image->kernel, &(struct tiling){.m = 0}) == GPUBLAS_OK && index-- == 0)
            return image->kernel;
    return NULL;
}

enum gpublas_status modules_unload(struct gpublas_plugin_device *device)
{
    enum gpublas_status status = GPUBLAS_OK;
    CUmodule *loaded = device->modules.loaded;
    for (int i = 0; loaded && i < device->modules.count; i++)
        if (loaded[i] && status == GPUBLAS_OK)
            status = CU(cuModuleUnload, loaded[i]);
    return status;
}

void modules_free(struct modules *modules)
{
    free((void *)modules->loaded);
    for (int i = 0; i < ENTRY_BUCKETS; i++)
        for (struct entry *next, *entry = modules->entries[i]; entry; entry = next) {
            next = entry->next;
            free(entry);
        }
}
