#include "tools/compare/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/log/lines.h"
#include "util/log.h"

enum {
    LINES_SHOWN = 25
};

static int create(struct output *output, const char *folder, enum side side, int run)
{
    static const char suffix[] = ".log";
    const char *temporary = getenv("TMPDIR");

    if (folder == NULL) {
        snprintf(output->path, PATH_MAX, "%s/ramify-compare-XXXXXX%s",
                 temporary != NULL && *temporary != '\0' ? temporary : "/tmp", suffix);
        return mkostemps(output->path, (int)strlen(suffix), O_APPEND | O_CLOEXEC);
    }
    snprintf(output->path, PATH_MAX, "%s/%s-%d%s", folder, side == SIDE_STOCK ? "stock" : "ramify",
             run, suffix);
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return -1;
    return open(output->path, O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
}

bool output_open(struct output *output, const char *folder, enum side side, int run)
{
    int descriptor = create(output, folder, side, run);

    output->is_kept = folder != NULL;
    if (descriptor >= 0 && (output->file = fdopen(descriptor, "r")) != NULL)
        return true;
    log_error("cannot create %s: %s", output->path, strerror(errno));
    return false;
}

void output_show_end(struct output *output)
{
    size_t count = 0;

    rewind(output->file);
    for (struct lines lines = { .file = output->file }; lines_next(&lines);)
        count++;
    if (count == 0)
        return;
    output->is_kept = true;
    log_note("its output is in %s, and ends with:", output->path);
    rewind(output->file);
    for (struct lines lines = { .file = output->file }; lines_next(&lines);)
        if (lines.number + LINES_SHOWN > count)
            fprintf(stderr, "  %s\n", lines.text);
}

void output_close(struct output *output)
{
    fclose(output->file);
    if (!output->is_kept)
        unlink(output->path);
}
