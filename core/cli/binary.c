#include "cli/binary.h"

#include "base/paths.h"
#include "base/text.h"
#include "op/spelling.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

struct file {
    const char *bytes;
    uint64_t size;
};

/* Copies an item of a table. Returns false if it lies outside the file, which may be damaged. */
static bool read_item(struct file file, uint64_t table, uint64_t index, void *item, size_t size)
{
    if (table > file.size || index >= (file.size - table) / size)
        return false;
    memcpy(item, file.bytes + table + index * size, size);
    return true;
}

#define READ_ITEM(file, table, index, item) read_item(file, table, index, item, sizeof *(item))

/* NULL if it does not end within the file. */
static const char *text_at(struct file file, uint64_t table, uint32_t offset)
{
    if (table > file.size || offset >= file.size - table)
        return NULL;
    const char *text = file.bytes + table + offset;
    return memchr(text, '\0', file.size - table - offset) ? text : NULL;
}

static bool names_a_loader(struct file file, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    for (int i = 0; i < header->e_phnum && READ_ITEM(file, header->e_phoff, i, &segment); i++)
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

static void examine_symbols(struct file file, const Elf64_Shdr *symbols, const Elf64_Shdr *names,
                            struct binary *binary)
{
    Elf64_Sym symbol;
    const uint64_t count = symbols->sh_size / sizeof symbol;
    for (uint64_t i = 0; i < count && READ_ITEM(file, symbols->sh_offset, i, &symbol); i++) {
        const char *name = text_at(file, names->sh_offset, symbol.st_name);
        if (!name)
            return;
        const enum blas_trace trace = trace_of(name, symbol.st_shndx != SHN_UNDEF);
        if (trace > binary->blas ||
            (trace == binary->blas && strlen(name) < strlen(binary->symbol))) {
            binary->blas = trace;
            text_format(binary->symbol, sizeof binary->symbol, "%s", name);
        }
    }
}

/* Stripping leaves the names that a BLAS gives to xerbla. */
static bool has_text_of_gemm(struct file file)
{
    static const char *const texts[] = {"DGEMM ", "SGEMM ", "dgemm_", "sgemm_"};
    for (int i = 0; i < COUNT_OF(texts); i++)
        if (memmem(file.bytes, file.size, texts[i], strlen(texts[i])))
            return true;
    return false;
}

static void examine_if_elf(struct file file, struct binary *binary)
{
    Elf64_Ehdr header;
    if (!READ_ITEM(file, 0, 0, &header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64)
        return;
    binary->is_static = !names_a_loader(file, &header);
    Elf64_Shdr section, names;
    for (int i = 0; i < header.e_shnum && READ_ITEM(file, header.e_shoff, i, &section); i++)
        if (section.sh_type == SHT_DYNSYM &&
            READ_ITEM(file, header.e_shoff, section.sh_link, &names))
            examine_symbols(file, &section, &names, binary);
    if (binary->blas == TRACE_NONE && has_text_of_gemm(file))
        binary->blas = TRACE_INSIDE;
}

struct binary binary_examine(const char *path)
{
    struct binary binary = {0};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return binary;
    binary.is_privileged = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                           (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
                           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return binary;
    void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return binary;
    examine_if_elf((struct file){bytes, status.st_size}, &binary);
    munmap(bytes, status.st_size);
    return binary;
}

bool binary_find_program(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 && realpath(name, path);
    char directory[PATH_MAX], candidate[PATH_MAX];
    const char *list = variable_value("PATH") ? variable_value("PATH") : "/bin:/usr/bin";
    while (text_next_item(&list, ":", directory, sizeof directory))
        if (text_format(candidate, sizeof candidate, "%s/%s", directory, name) &&
            access(candidate, X_OK) == 0)
            return realpath(candidate, path);
    return false;
}
