/* Moves a library's table of segments far past its end, where the loader maps nothing. */
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int file = open(argv[argc - 1], O_RDWR);
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[32]; /* more than it has */

    if (pread(file, &header, sizeof(header), 0) < 0 ||
        pread(file, segments, sizeof(segments), (off_t)header.e_phoff) < 0)
        return 1;
    header.e_phoff = 1 << 30;
    return pwrite(file, &header, sizeof(header), 0) < 0 ||
           pwrite(file, segments, sizeof(segments), (off_t)header.e_phoff) < 0;
}
