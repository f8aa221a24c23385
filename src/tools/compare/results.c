#include "tools/compare/results.h"

#include <math.h>

#include <utlist.h>

#include "engine/message.h"
#include "tools/log/fields.h"
#include "tools/log/lines.h"
#include "util/memory.h"
#include "util/vector.h"

/* A rank's bytes on each side, over all its starts. */
struct sent {
    uint64_t bytes[SIDES];
};

static void add_sample(struct samples *samples, double value)
{
    if (samples->count < MOST_RUNS)
        samples->values[samples->count++] = value;
}

static void take_counters(UT_array *ranks, const char *text)
{
    static const char *const keys[] = { "direct_bytes", "sent_bytes", "rank", "starpu", NULL };
    uint64_t values[SIDES + 2];

    if (!fields_read(text, keys, values) || values[SIDES] >= ENGINE_MAX_RECIPIENTS ||
        !values[SIDES + 1])
        return;

    unsigned rank = (unsigned)values[SIDES];

    if (rank >= utarray_len(ranks))
        utarray_resize(ranks, rank + 1);

    struct sent *sent = utarray_eltptr(ranks, rank);

    for (int side = 0; sent != NULL && side < SIDES; side++)
        sent->bytes[side] += values[side];
}

static void add_busiest(struct results *results, UT_array *ranks)
{
    for (int side = 0; side < SIDES; side++) {
        double most = 0;

        for (struct sent *sent = NULL; (sent = utarray_next(ranks, sent)) != NULL;)
            most = fmax(most, (double)sent->bytes[side]);
        add_sample(&results->busiest_bytes[side], most);
    }
}

/* A script may run several benchmarks with the same rows, so a run fills each row only once. */
static void take_row(struct results *results, enum side side, const char *text)
{
    char *end, name[NAME_SIZE], unit[NAME_SIZE];
    double value = strtod(text, &end);
    struct row *row;

    if (end == text || sscanf(end, "%63s %63[^\n]", unit, name) != 2)
        return;
    LL_FOREACH (results->rows, row)
        if (strcmp(row->name, name) == 0 && row->sides[side].count <= results->seconds[side].count)
            break;
    if (row == NULL) {
        row = allocate_zeroed(1, sizeof(*row));
        memcpy(row->name, name, sizeof(name));
        memcpy(row->unit, unit, sizeof(unit));
        LL_APPEND(results->rows, row);
    }
    add_sample(&row->sides[side], value);
}

bool results_add(struct results *results, enum side side, double seconds, FILE *output)
{
    UT_array ranks = VECTOR_OF(struct sent);

    for (struct lines lines = { .file = output }; lines_next(&lines);) {
        const char *text;

        if ((text = fields_after(lines.text, "[ramify]")) != NULL)
            take_counters(&ranks, text);
        else if ((text = fields_after(lines.text, BENCH_ROW_LABEL)) != NULL)
            take_row(results, side, text);
        else if ((text = fields_after(lines.text, BENCH_TITLE_LABEL)) != NULL)
            snprintf(results->title, sizeof(results->title), "%.*s", TITLE_SIZE - 1, text);
    }

    bool was_on_ramify = utarray_len(&ranks) > 0;

    add_sample(&results->seconds[side], seconds);
    if (was_on_ramify)
        add_busiest(results, &ranks);
    utarray_done(&ranks);
    return was_on_ramify;
}

void results_destroy(struct results *results)
{
    struct row *row, *next;

    LL_FOREACH_SAFE (results->rows, row, next)
        free(row);
}
