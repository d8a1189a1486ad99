#include "base/shared_object.h"

#include "base/common.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

/* The loader notices every other kind of damage to the headers itself. */
static bool ends_inside_a_segment(int file)
{
    ElfW(Ehdr) header;
    if (read(file, &header, sizeof header) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    const uint64_t size = lseek(file, 0, SEEK_END);
    for (int i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (pread(file, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) !=
                sizeof segment ||
            (segment.p_type == PT_LOAD && segment.p_offset + segment.p_filesz > size))
            return true;
    }
    return false;
}

void *shared_object_open(const char *path, int flags, const char **problem)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const bool is_cut_short = file >= 0 && ends_inside_a_segment(file);
    if (file >= 0)
        close(file);
    void *handle = is_cut_short ? NULL : dlopen(path, flags);
    if (!handle)
        *problem = is_cut_short ? "the file is cut short" : dlerror();
    return handle;
}
