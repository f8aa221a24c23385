#include "tools/heatmap/traffic.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "engine/engine.h"
#include "util/log.h"
#include "util/memory.h"

struct sender {
    uint64_t reports, promised_links, links;
    uint64_t bytes[VIEWS];
};

struct reader {
    struct traffic *traffic;
    struct sender *senders; /* NULL before the first report */
    uint64_t most_reports;  /* of any one sender */
};

/* All of the line must be these keys in order, each followed by a number. */
static bool read_fields(const char *text, const char *const keys[], uint64_t values[])
{
    for (int i = 0; keys[i] != NULL; i++) {
        size_t length = strlen(keys[i]);
        char *end;

        if (strncmp(text, keys[i], length) != 0 || !isdigit((unsigned char)text[length]))
            return false;
        errno = 0;
        values[i] = strtoull(text + length, &end, 10);
        if (errno != 0)
            return false;
        text = end;
    }
    return strcmp(text, "\n") == 0 || strcmp(text, "\r\n") == 0;
}

/* These two return what is wrong with the line, or NULL. */

static const char *take_report(struct reader *reader, const char *text)
{
    static const char *const keys[] = { "[ramify links] rank=", " ranks=", " links=", NULL };
    struct traffic *traffic = reader->traffic;
    uint64_t values[3];

    if (!read_fields(text, keys, values) || values[0] >= values[1] ||
        values[1] > ENGINE_MAX_RECIPIENTS)
        return "is damaged";

    int ranks = (int)values[1];

    if (reader->senders == NULL) {
        reader->senders = allocate_zeroed((size_t)ranks, sizeof(struct sender));
        traffic->ranks = ranks;
        traffic->ranks_a_cell = (ranks + MOST_CELLS - 1) / MOST_CELLS;
        traffic->cells = (ranks + traffic->ranks_a_cell - 1) / traffic->ranks_a_cell;
        traffic->cells += ranks == 1; /* gnuplot draws no image of one cell */
    }
    if (ranks != traffic->ranks)
        return "is from a job of another size";

    struct sender *sender = &reader->senders[values[0]];

    sender->promised_links += values[2];
    if (++sender->reports > reader->most_reports)
        reader->most_reports = sender->reports;
    return NULL;
}

static const char *take_link(struct reader *reader, const char *text)
{
    static const char *const keys[] = { "[ramify link] from=", " to=", " logical_bytes=", " bytes=",
                                        NULL };
    struct traffic *traffic = reader->traffic;
    uint64_t values[2 + VIEWS];

    if (!read_fields(text, keys, values))
        return "is damaged";
    if (reader->senders == NULL)
        return "comes before any '[ramify links]' line";

    uint64_t from = values[0], to = values[1], width = (uint64_t)traffic->ranks_a_cell;

    if (from >= (uint64_t)traffic->ranks || to >= (uint64_t)traffic->ranks)
        return "names a rank outside the job";
    reader->senders[from].links++;
    for (int view = 0; view < VIEWS; view++) {
        uint64_t sent = reader->senders[from].bytes[view] += values[2 + view];

        traffic->bytes[view][from / width][to / width] += values[2 + view];
        if (sent > traffic->most_sent[view])
            traffic->most_sent[view] = sent;
    }
    return NULL;
}

/* Launchers may put a label in front of a line. */
static const char *take_line(struct reader *reader, const char *line)
{
    const char *report = strstr(line, "[ramify links]"), *link = strstr(line, "[ramify link]");

    if (report != NULL)
        return take_report(reader, report);
    return link != NULL ? take_link(reader, link) : NULL;
}

static bool take_lines(struct reader *reader, FILE *file, const char *name)
{
    const char *problem = NULL;
    char *line = NULL;
    size_t capacity = 0, number = 0;

    for (; problem == NULL && getline(&line, &capacity, file) >= 0; number++)
        problem = take_line(reader, line);
    if (problem != NULL)
        log_error("line %zu of %s %s", number, name, problem);
    else if (ferror(file))
        log_error("cannot read %s: %s", name, strerror(errno));
    free(line);
    return problem == NULL && !ferror(file);
}

static bool is_whole(const struct reader *reader, const char *name)
{
    if (reader->senders == NULL) {
        log_error("%s has no links: run the job with RAMIFY_LINK_STATS=1, and keep its standard "
                  "error",
                  name);
        return false;
    }
    for (int rank = 0; rank < reader->traffic->ranks; rank++) {
        const struct sender *sender = &reader->senders[rank];

        if (sender->reports < reader->most_reports || sender->links != sender->promised_links) {
            log_error("%s lacks some of rank %d's links", name, rank);
            return false;
        }
    }
    return true;
}

struct traffic *traffic_read(FILE *file, const char *name)
{
    struct reader reader = { .traffic = allocate_zeroed(1, sizeof(struct traffic)) };
    bool succeeded = take_lines(&reader, file, name) && is_whole(&reader, name);

    free(reader.senders);
    if (succeeded)
        return reader.traffic;
    free(reader.traffic);
    return NULL;
}
