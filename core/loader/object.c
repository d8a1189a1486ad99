#include "loader/object.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#if defined(__x86_64__)
#define RELOCATION(kind) R_X86_64_##kind
#define ABSOLUTE_RELOCATION R_X86_64_64
#elif defined(__aarch64__)
#define RELOCATION(kind) R_AARCH64_##kind
#define ABSOLUTE_RELOCATION R_AARCH64_ABS64
#else
#error "gpublas needs x86-64 or AArch64"
#endif

enum { HIDDEN_VERSION = 0x8000 };

/* ---- The dynamic section */

static ElfW(Dyn) * entry_at(const struct object *object, ElfW(Sxword) tag, int index)
{
    for (ElfW(Dyn) *entry = object->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag && index-- == 0)
            return entry;
    return NULL;
}

static size_t value_of(const struct object *object, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = entry_at(object, tag, 0);
    return entry ? entry->d_un.d_val : 0;
}

/* The loader relocates some of these addresses, and not others. */
static const void *table_of(const struct object *object, ElfW(Sxword) tag)
{
    const uintptr_t address = value_of(object, tag);
    return (const void *)(address && address < object->base ? address + object->base : address);
}

static const char *text_at(const struct object *object, ElfW(Sxword) tag, int index)
{
    const ElfW(Dyn) *entry = entry_at(object, tag, index);
    return entry ? object->strings + entry->d_un.d_val : NULL;
}

struct object object_from(const struct dl_phdr_info *info)
{
    struct object object = {.path = info->dlpi_name,
                            .base = info->dlpi_addr,
                            .segments = info->dlpi_phdr,
                            .segment_count = info->dlpi_phnum,
                            .start = UINTPTR_MAX};
    for (int i = 0; i < object.segment_count; i++) {
        const ElfW(Phdr) *segment = &object.segments[i];
        const uintptr_t address = object.base + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            object.dynamic = (ElfW(Dyn) *)address;
        if (segment->p_type == PT_LOAD) {
            object.start = address < object.start ? address : object.start;
            object.end = address + segment->p_memsz;
        }
    }
    object.strings = table_of(&object, DT_STRTAB);
    object.symbols = table_of(&object, DT_SYMTAB);
    object.gnu_hash = table_of(&object, DT_GNU_HASH);
    object.hash = table_of(&object, DT_HASH);
    object.versions = table_of(&object, DT_VERSYM);
    object.relocations = table_of(&object, DT_RELA);
    object.relocation_count = value_of(&object, DT_RELASZ) / sizeof(ElfW(Rela));
    object.plt_relocations = table_of(&object, DT_JMPREL);
    object.plt_relocation_count = value_of(&object, DT_PLTRELSZ) / sizeof(ElfW(Rela));
    object.soname = text_at(&object, DT_SONAME, 0);
    return object;
}

const char *object_needed(const struct object *object, int index)
{
    return text_at(object, DT_NEEDED, index);
}

/* ---- Symbol versions */

static const void *after(const void *record, size_t offset)
{
    return offset ? (const char *)record + offset : NULL;
}

/* NULL for a symbol that has none. */
static const char *version_of(const struct object *object, const ElfW(Sym) * symbol)
{
    const int number =
        object->versions ? object->versions[symbol - object->symbols] & ~HIDDEN_VERSION : 0;
    if (number <= VER_NDX_GLOBAL)
        return NULL;
    for (const ElfW(Verdef) *own = table_of(object, DT_VERDEF); own; own = after(own, own->vd_next))
        if (own->vd_ndx == number)
            return object->strings + ((const ElfW(Verdaux) *)after(own, own->vd_aux))->vda_name;
    for (const ElfW(Verneed) *library = table_of(object, DT_VERNEED); library;
         library = after(library, library->vn_next))
        for (const ElfW(Vernaux) *needed = after(library, library->vn_aux); needed;
             needed = after(needed, needed->vna_next))
            if (needed->vna_other == number)
                return object->strings + needed->vna_name;
    return NULL;
}

/* A definition without a version satisfies any reference, and so does the default version one that
 * asks for none. */
static bool satisfies(const struct object *object, const ElfW(Sym) * symbol, const char *version)
{
    if (!version)
        return !object->versions || !(object->versions[symbol - object->symbols] & HIDDEN_VERSION);
    const char *own = version_of(object, symbol);
    return !own || strcmp(own, version) == 0;
}

const char *reference_version(const struct reference *reference)
{
    return version_of(reference->object, reference->symbol);
}

/* ---- Definitions */

static bool is_definition(const struct object *object, uint32_t index, const char *name,
                          const char *version)
{
    const ElfW(Sym) *symbol = &object->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && strcmp(object->strings + symbol->st_name, name) == 0 &&
           satisfies(object, symbol, version);
}

/* A GNU table keeps each bucket's symbols together, and marks the last by its hash's low bit. */
struct gnu_table {
    uint32_t bucket_count, first_hashed;
    const uint32_t *buckets, *hashes;
};

static struct gnu_table gnu_table_of(const struct object *object)
{
    const uint32_t *header = object->gnu_hash, filter_words = header[2];
    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(header + 4) + filter_words);
    return (struct gnu_table){header[0], header[1], buckets, buckets + header[0]};
}

static uint32_t find_by_gnu_hash(const struct object *object, const char *name, const char *version)
{
    const struct gnu_table table = gnu_table_of(object);
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    for (uint32_t i = table.bucket_count ? table.buckets[hash % table.bucket_count] : STN_UNDEF;
         i != STN_UNDEF; i++) {
        const uint32_t its_hash = table.hashes[i - table.first_hashed];
        if (its_hash >> 1 == hash >> 1 && is_definition(object, i, name, version))
            return i;
        if (its_hash & 1)
            break;
    }
    return STN_UNDEF;
}

static uint32_t find_by_elf_hash(const struct object *object, const char *name, const char *version)
{
    const uint32_t bucket_count = object->hash[0];
    const uint32_t *buckets = object->hash + 2, *chain = buckets + bucket_count;
    uint32_t hash = 0;
    for (const char *letter = name; *letter; letter++) {
        hash = (hash << 4) + (unsigned char)*letter;
        hash = (hash ^ ((hash >> 24) & 0xf0)) & 0x0fffffff;
    }
    uint32_t i = bucket_count ? buckets[hash % bucket_count] : STN_UNDEF;
    while (i != STN_UNDEF && !is_definition(object, i, name, version))
        i = chain[i];
    return i;
}

void *object_symbol(const struct object *object, const char *name, const char *version)
{
    typedef void *resolver(unsigned long hardware);
    const uint32_t index = object->gnu_hash ? find_by_gnu_hash(object, name, version)
                           : object->hash   ? find_by_elf_hash(object, name, version)
                                            : STN_UNDEF;
    if (index == STN_UNDEF)
        return NULL;
    const ElfW(Sym) *symbol = &object->symbols[index];
    void *address = (void *)(object->base + symbol->st_value);
    return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC
               ? ((resolver *)address)(getauxval(AT_HWCAP))
               : address;
}

uint32_t object_symbol_count(const struct object *object)
{
    if (!object->gnu_hash)
        return object->hash ? object->hash[1] : 0;
    const struct gnu_table table = gnu_table_of(object);
    uint32_t last = STN_UNDEF;
    for (uint32_t i = 0; i < table.bucket_count; i++)
        last = (uint32_t)larger(last, table.buckets[i]);
    while (last != STN_UNDEF && !(table.hashes[last - table.first_hashed] & 1))
        last++;
    return last + 1;
}

/* ---- References */

/* The first DT_RELACOUNT relocations name no symbol. */
bool reference_advance(struct reference *reference)
{
    struct object *object = reference->object;
    const size_t count = object->relocation_count;
    for (size_t i = reference->next ? reference->next : value_of(object, DT_RELACOUNT);
         i < count + object->plt_relocation_count; i++) {
        const ElfW(Rela) *entry =
            i < count ? &object->relocations[i] : &object->plt_relocations[i - count];
        const unsigned kind = ELF64_R_TYPE(entry->r_info);
        const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(entry->r_info)];
        if (kind != RELOCATION(JUMP_SLOT) && kind != RELOCATION(GLOB_DAT) &&
            kind != RELOCATION(COPY) && kind != ABSOLUTE_RELOCATION)
            continue;
        *reference = (struct reference){object,
                                        object->strings + symbol->st_name,
                                        symbol,
                                        (void **)(object->base + entry->r_offset),
                                        entry->r_addend,
                                        kind == RELOCATION(JUMP_SLOT),
                                        kind == RELOCATION(COPY),
                                        i + 1};
        return true;
    }
    return false;
}

/* A lazy slot leads back into the object's own PLT. */
void *reference_target(const struct reference *reference)
{
    const struct object *object = reference->object;
    uintptr_t value;
    memcpy(&value, reference->slot, sizeof value);
    void *target = (void *)(value - reference->addend);
    const bool is_lazy =
        reference->is_call && object_holds(object, target) &&
        target != object_symbol(object, reference->name, reference_version(reference));
    return is_lazy ? NULL : target;
}

void reference_redirect(const struct reference *reference, const void *target)
{
    const uintptr_t value = (uintptr_t)target + reference->addend;
    object_write(reference->object, reference->slot, &value, sizeof value);
}

/* ---- Writing */

static uintptr_t page_of(uintptr_t address) { return address & -getauxval(AT_PAGESZ); }

bool object_is_writable_at(const struct object *object, const void *place)
{
    for (const ElfW(Phdr) *segment = object->segments;
         segment < object->segments + object->segment_count; segment++)
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)place - (object->base + segment->p_vaddr) < segment->p_memsz)
            return segment->p_flags & PF_W;
    return false;
}

/* The loader rounds both ends of the segment down to a page. */
bool object_is_protected_at(const struct object *object, const void *place)
{
    for (const ElfW(Phdr) *segment = object->segments;
         segment < object->segments + object->segment_count; segment++) {
        const uintptr_t start = object->base + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO && (uintptr_t)place >= page_of(start) &&
            (uintptr_t)place < page_of(start + segment->p_memsz))
            return true;
    }
    return false;
}

void object_write(const struct object *object, void *place, const void *bytes, size_t size)
{
    const bool is_protected = object_is_protected_at(object, place);
    char *page = (char *)page_of((uintptr_t)place);
    const size_t length = (char *)place + size - page;
    if (!object_is_writable_at(object, place) ||
        (is_protected && mprotect(page, length, PROT_READ | PROT_WRITE) != 0))
        return;
    if (size == sizeof(uintptr_t) && (uintptr_t)place % size == 0) {
        uintptr_t word;
        memcpy(&word, bytes, size);
        __atomic_store_n((uintptr_t *)place, word, __ATOMIC_RELEASE);
    } else {
        memcpy(place, bytes, size);
    }
    if (is_protected)
        mprotect(page, length, PROT_READ);
}

void object_cancel(const struct object *object, ElfW(Sxword) array_size)
{
    ElfW(Dyn) *entry = entry_at(object, array_size, 0);
    if (entry)
        object_write(object, &entry->d_un.d_val, &(ElfW(Xword)){0}, sizeof(ElfW(Xword)));
}
