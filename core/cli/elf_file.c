#include "cli/elf_file.h"

#include "base/text.h"
#include "op/spelling.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

static bool names_a_loader(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

static enum blas_trace trace_of(const char *name, bool is_defined)
{
    if (is_defined && strcmp(name, "gpublas_library_marker") == 0)
        return TRACE_GPUBLAS;
    if (!strcasestr(name, "sgemm") && !strcasestr(name, "dgemm"))
        return TRACE_NONE;
    if (!is_defined)
        return TRACE_CALLS;
    for (enum routine routine = ROUTINE_sgemm; routine <= ROUTINE_dgemm; routine++)
        for (enum spelling spelling = 0; spelling < SPELLING_COUNT; spelling++)
            if (strcmp(name, routine_symbol(routine, spelling).text) == 0)
                return TRACE_OUR_NAMES;
    return TRACE_OTHER_NAMES;
}

static void examine_symbols(Elf *elf, Elf_Data *symbols, size_t names_section,
                            struct elf_file *found)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names_section, symbol.st_name);
        if (!name)
            return;
        const enum blas_trace trace = trace_of(name, symbol.st_shndx != SHN_UNDEF);
        if (trace > found->blas || (trace == found->blas && strlen(name) < strlen(found->symbol))) {
            found->blas = trace;
            text_format(found->symbol, sizeof found->symbol, "%s", name);
        }
    }
}

/* Stripping leaves the names that a BLAS gives to xerbla. */
static bool has_text_of_gemm(Elf *elf)
{
    static const char *const texts[] = {"DGEMM ", "SGEMM ", "dgemm_", "sgemm_"};
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    for (int i = 0; bytes && i < COUNT_OF(texts); i++)
        if (memmem(bytes, size, texts[i], strlen(texts[i])))
            return true;
    return false;
}

static void examine_elf(Elf *elf, struct elf_file *found)
{
    found->is_static = !names_a_loader(elf);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM)
            examine_symbols(elf, elf_getdata(section, NULL), header.sh_link, found);
    if (found->blas == TRACE_NONE && has_text_of_gemm(elf))
        found->blas = TRACE_INSIDE;
}

struct elf_file elf_file_examine(const char *path)
{
    struct elf_file found = {0};
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return found;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    if (gelf_getclass(elf) == ELFCLASS64)
        examine_elf(elf, &found);
    elf_end(elf);
    close(file);
    return found;
}
