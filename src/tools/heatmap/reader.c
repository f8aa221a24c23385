#include "tools/heatmap/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "engine/message.h"
#include "tools/heatmap/jobs.h"
#include "tools/log/fields.h"
#include "tools/log/lines.h"
#include "util/memory.h"

enum {
    NEWEST_FORMAT = 2,
    MOST_JOBS_NAMED = 10,
    DOUBT_SIZE = 2048,
};

#define REFUSE_LOG(...) (log_error(__VA_ARGS__), false)

/* One rank's links in one report: what its first line promises, and what has come. */
struct list {
    struct job_report *report; /* NULL if there is no such list */
    struct place place;
    uint64_t promised_links, links;
    uint64_t promised_bytes[VIEWS], bytes[VIEWS];
    bool has_sums;    /* in its first line */
    bool has_counter; /* format 1 has only the rank's sent_bytes to check against */
    struct place cut; /* a line whose last number may go on elsewhere */
};

struct sender {
    uint64_t rank;
    struct list list; /* its latest */
    bool has_counter; /* for its next */
    uint64_t sent_bytes;
    UT_hash_handle hh;
};

struct reader {
    int wanted_job;
    const char *name; /* of all the files together */
    struct lines lines;
    struct place place;
    bool has_statistics; /* the file in hand */
    struct jobs jobs;
    struct sender *senders;
    struct traffic *traffic;

    bool in_unwanted_job;     /* by the latest list */
    struct list *latest_link; /* that the line before this one belonged to, or NULL */
};

static bool is_wanted(const struct reader *reader, const struct job_report *report)
{
    return reader->wanted_job == ALL_JOBS ||
           report->job_number == (reader->wanted_job == THE_ONLY_JOB ? 1 : reader->wanted_job);
}

static struct sender *sender_of(struct reader *reader, uint64_t rank)
{
    struct sender *sender;

    HASH_FIND(hh, reader->senders, &rank, sizeof(rank), sender);
    if (sender == NULL) {
        sender = allocate_zeroed(1, sizeof(*sender));
        sender->rank = rank;
        HASH_ADD(hh, reader->senders, rank, sizeof(rank), sender);
    }
    return sender;
}

/* Returns whether to read on, since one job's damage is no reason to refuse another. */
static bool refuse_line(const struct reader *reader, const char *problem)
{
    return reader->in_unwanted_job ||
           REFUSE_LOG("line %zu of %s %s", reader->place.line, reader->place.file, problem);
}

static bool refuse_damage(const struct reader *reader)
{
    const char *not_text = reader->has_statistics ? NULL : lines_why_not_text(&reader->lines);

    if (not_text != NULL)
        return REFUSE_LOG("%s %s", reader->place.file, not_text);
    return refuse_line(reader, "is damaged: it is cut, wrapped or mixed with other output");
}

static void describe_doubt(const struct sender *sender, enum view view, char doubt[DOUBT_SIZE])
{
    const struct list *list = &sender->list;
    int length = 0;

    if (list->cut.file != NULL)
        length = snprintf(doubt, DOUBT_SIZE, "line %zu of %.1000s is cut in its last number",
                          list->cut.line, list->cut.file);
    else
        length = snprintf(doubt, DOUBT_SIZE, "a number after line %zu of %.1000s is cut or changed",
                          list->place.line, list->place.file);
    if (list->has_sums || list->has_counter)
        snprintf(doubt + length, (size_t)(DOUBT_SIZE - length),
                 ": rank %" PRIu64 "'s links add up to %" PRIu64 " bytes, but it counted %" PRIu64,
                 sender->rank, list->bytes[view], list->promised_bytes[view]);
}

static bool refuse_number(const struct sender *sender, enum view view)
{
    char doubt[DOUBT_SIZE];

    describe_doubt(sender, view, doubt);
    return REFUSE_LOG("%s", doubt);
}

/* Whether a shortfall is real shows only when the report is whole. */
static bool check_against_counter(const struct sender *sender)
{
    const struct list *list = &sender->list;
    uint64_t listed = list->bytes[VIEW_LINKS], counted = list->promised_bytes[VIEW_LINKS];

    if (listed > counted)
        return refuse_number(sender, VIEW_LINKS);
    list->report->unlisted_bytes += counted - listed;
    if (listed < counted && list->report->doubt == NULL) {
        list->report->doubt = allocate(DOUBT_SIZE);
        describe_doubt(sender, VIEW_LINKS, list->report->doubt);
    }
    return true;
}

static bool check_list(const struct reader *reader, const struct sender *sender)
{
    const struct list *list = &sender->list;

    if (list->report == NULL || !is_wanted(reader, list->report))
        return true;
    if (list->links != list->promised_links)
        return REFUSE_LOG("%s %s of rank %" PRIu64 "'s links: line %zu announces %" PRIu64
                          ", but %" PRIu64 " came",
                          list->place.file,
                          list->links < list->promised_links ? "lacks some" : "has too many",
                          sender->rank, list->place.line, list->promised_links, list->links);
    if (list->has_counter)
        return check_against_counter(sender);
    if (!list->has_sums)
        return list->cut.file == NULL || refuse_number(sender, VIEW_LINKS);
    for (enum view view = 0; view < VIEWS; view++)
        if (list->bytes[view] != list->promised_bytes[view])
            return refuse_number(sender, view);
    return true;
}

static bool open_traffic(struct reader *reader, int ranks)
{
    if (reader->traffic == NULL)
        reader->traffic = traffic_create(ranks);
    return reader->traffic->ranks == ranks ||
           refuse_line(reader, "is from a job of another size, which cannot be added");
}

static bool take_first_line(struct reader *reader, const char *text)
{
    enum {
        RANK,
        RANKS,
        LINKS,
        FORMAT,
        JOB,
        START,
        SUMS,
        KEYS = SUMS + VIEWS
    };
    static const char *const keys[] = { "rank",  "ranks",         "links", "format", "job",
                                        "start", "logical_bytes", "bytes", NULL };
    uint64_t values[KEYS] = { 0 }, format = 1;

    fields_read(text, (const char *const[]){ "format", NULL }, &format);
    if (format > NEWEST_FORMAT)
        return refuse_line(reader, "is in the format of a newer Ramify: use that to read it");
    if (!fields_read(text,
                     format > 1 ? keys : (const char *const[]){ "rank", "ranks", "links", NULL },
                     values) ||
        values[RANK] >= values[RANKS] || values[RANKS] > ENGINE_MAX_RECIPIENTS)
        return refuse_damage(reader);

    struct sender *sender = sender_of(reader, values[RANK]);
    struct report_key key = { values[JOB], values[START], values[RANKS] };
    struct job_report *report = jobs_add_list(&reader->jobs, key, values[RANK], reader->place);

    if (report == NULL)
        return refuse_line(reader, "repeats an earlier line: the log holds the same job twice");
    if (!check_list(reader, sender))
        return false;
    sender->list = (struct list){ .report = report,
                                  .place = reader->place,
                                  .promised_links = values[LINKS],
                                  .promised_bytes = { values[SUMS], values[SUMS + 1] },
                                  .has_sums = format > 1,
                                  .has_counter = format <= 1 && sender->has_counter };
    if (sender->list.has_counter)
        sender->list.promised_bytes[VIEW_LINKS] = sender->sent_bytes;
    sender->has_counter = false;
    reader->has_statistics = true;
    reader->in_unwanted_job = !is_wanted(reader, report);
    return reader->in_unwanted_job || open_traffic(reader, (int)values[RANKS]);
}

static bool take_link(struct reader *reader, const char *text)
{
    static const char *const keys[] = { "from", "to", "logical_bytes", "bytes", NULL };
    uint64_t values[2 + VIEWS];

    if (!fields_read(text, keys, values))
        return refuse_damage(reader);

    struct list *list = &sender_of(reader, values[0])->list;

    if (list->report == NULL)
        return refuse_line(reader, "has no '[ramify links]' line of its rank before it");
    if (values[1] >= list->report->key.ranks)
        return refuse_line(reader, "names a rank outside the job");
    list->links++;
    for (int view = 0; view < VIEWS; view++)
        if (__builtin_add_overflow(list->bytes[view], values[2 + view], &list->bytes[view]))
            return refuse_damage(reader);
    if (is_wanted(reader, list->report))
        traffic_add(reader->traffic, (int)values[0], (int)values[1], values + 2);
    if (!reader->lines.is_ended)
        list->cut = reader->place;
    reader->latest_link = list;
    return true;
}

static void take_counters(struct reader *reader, const char *text)
{
    static const char *const keys[] = { "rank", "sent_bytes", "relayed_bytes", NULL };
    uint64_t values[3];

    if (!fields_read(text, keys, values))
        return;

    struct sender *sender = sender_of(reader, values[0]);

    reader->has_statistics = true;
    sender->has_counter = true;
    sender->sent_bytes = values[1];
}

/* Rank 0 prints it, after its own list. */
static void take_advice(struct reader *reader, const char *text)
{
    const char *end = strstr(text, " more went without trees");
    struct job_report *report = sender_of(reader, 0)->list.report;

    if (end != NULL && report != NULL)
        snprintf(report->outside_bytes.text, sizeof(report->outside_bytes.text), "%.*s",
                 (int)(end - text), text);
}

static bool take_line(struct reader *reader)
{
    const char *line = reader->lines.text, *text;

    if (reader->latest_link != NULL && *line != '\0' && line[strspn(line, "0123456789")] == '\0')
        reader->latest_link->cut = reader->place;
    reader->latest_link = NULL;
    reader->place.line = reader->lines.number;
    if ((text = fields_after(line, "[ramify links]")) != NULL)
        return take_first_line(reader, text);
    if ((text = fields_after(line, "[ramify link]")) != NULL)
        return take_link(reader, text);
    if ((text = fields_after(line, "[ramify]")) != NULL)
        take_counters(reader, text);
    else if ((text = fields_after(line, "[ramify summary] advice: ")) != NULL)
        take_advice(reader, text);
    return true;
}

/* A program may print anything, so a file with statistics in it is a log, whatever else it has. */
static bool take_lines(struct reader *reader, FILE *file, const char *name)
{
    reader->lines = (struct lines){ .file = file };
    reader->place.file = name;
    reader->has_statistics = false;
    reader->latest_link = NULL;
    while (lines_next(&reader->lines))
        if (!take_line(reader))
            return false;
    if (ferror(file))
        return REFUSE_LOG("cannot read %s: %s", name, strerror(errno));

    const char *not_text = reader->has_statistics ? NULL : lines_why_not_text(&reader->lines);

    return not_text == NULL || REFUSE_LOG("%s %s", name, not_text);
}

static const char *name_of(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static bool take_file(struct reader *reader, const char *path)
{
    if (strcmp(path, "-") == 0)
        return take_lines(reader, stdin, name_of(path));

    FILE *file = fopen(path, "r");

    if (file == NULL)
        return REFUSE_LOG("cannot read %s: %s", path, strerror(errno));

    bool succeeded = take_lines(reader, file, path);

    fclose(file);
    return succeeded;
}

static void name_jobs(const struct jobs *jobs)
{
    int named = 0;

    for (const struct job_report *report = jobs->reports; report != NULL && named < MOST_JOBS_NAMED;
         report = report->hh.next)
        if (report->job_number > named)
            log_note("job %d has %" PRIu64 " ranks, and starts at line %zu of %s", ++named,
                     report->key.ranks, report->place.line, report->place.file);
}

static bool check_choice(const struct reader *reader)
{
    int count = reader->jobs.count;

    if (count == 0)
        return REFUSE_LOG("%s has no links: run the job with RAMIFY_LINK_STATS=1, and keep its "
                          "standard error",
                          reader->name);
    if (reader->wanted_job > count)
        return REFUSE_LOG("%s has no job %d: it holds %d", reader->name, reader->wanted_job, count);
    if (reader->wanted_job != THE_ONLY_JOB || count == 1)
        return true;
    log_error("%s holds %d jobs: choose one with --job NUMBER, or add them up with --job all",
              reader->name, count);
    name_jobs(&reader->jobs);
    return false;
}

/* In format 1 a lost list shifts its rank's later ones to other jobs, so no job may lack one. */
static bool check_report(const struct reader *reader, const struct job_report *report)
{
    bool may_hold_wanted_list =
        is_wanted(reader, report) ||
        (report->key.job == 0 && report->key.ranks == (uint64_t)reader->traffic->ranks);

    if (report->lists < report->key.ranks && may_hold_wanted_list)
        return REFUSE_LOG("%s lacks all of rank %" PRIu64 "'s links", reader->name,
                          jobs_missing_rank(&reader->jobs, report));
    return report->doubt == NULL ||
           strcmp(rounded_bytes(report->unlisted_bytes).text, report->outside_bytes.text) == 0 ||
           REFUSE_LOG("%s", report->doubt);
}

static bool check_all(const struct reader *reader)
{
    if (!check_choice(reader))
        return false;
    for (const struct sender *sender = reader->senders; sender != NULL; sender = sender->hh.next)
        if (!check_list(reader, sender))
            return false;
    for (const struct job_report *report = reader->jobs.reports; report != NULL;
         report = report->hh.next)
        if (!check_report(reader, report))
            return false;
    return true;
}

static void forget_senders(struct reader *reader)
{
    struct sender *sender = reader->senders, *next;

    HASH_CLEAR(hh, reader->senders);
    for (; sender != NULL; sender = next) {
        next = sender->hh.next;
        free(sender);
    }
}

struct traffic *read_traffic(char *const paths[], int count, int job)
{
    struct reader reader = { .wanted_job = job,
                             .name = count == 1 ? name_of(paths[0]) : "this set of files",
                             .in_unwanted_job = job > 1 };
    bool succeeded = true;

    for (int i = 0; succeeded && i < count; i++)
        succeeded = take_file(&reader, paths[i]);
    succeeded = succeeded && check_all(&reader);
    forget_senders(&reader);
    jobs_destroy(&reader.jobs);
    if (succeeded)
        return reader.traffic;
    free(reader.traffic);
    return NULL;
}
