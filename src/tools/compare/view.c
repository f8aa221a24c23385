#include "tools/compare/view.h"

#include <math.h>

#include <utlist.h>

#include "tools/compare/verdict.h"
#include "util/quantity.h"

struct unit {
    const char *name;
    double size;
};

static struct unit unit_for(const char *base, double value)
{
    if (strcmp(base, "s") != 0 || value >= 1)
        return (struct unit){ base, 1 };
    return value >= 1e-3 ? (struct unit){ "ms", 1e-3 } : (struct unit){ "us", 1e-6 };
}

static int decimals_for(double number)
{
    return number < 10 ? 2 : number < 100 ? 1 : 0;
}

struct figure view_seconds(double seconds)
{
    struct unit unit = unit_for("s", seconds);
    struct figure figure;

    snprintf(figure.text, sizeof(figure.text), "%.*f %s", decimals_for(seconds / unit.size),
             seconds / unit.size, unit.name);
    return figure;
}

/* Such as 4.12 s (4.08-4.20). */
static struct figure describe(const struct samples *samples, const char *base)
{
    struct figure figure = { "-" };

    if (samples->count == 0)
        return figure;

    struct spread spread = spread_of(samples);
    struct unit unit = unit_for(base, spread.median);
    int decimals = decimals_for(spread.median / unit.size);

    snprintf(figure.text, sizeof(figure.text), "%.*f %s (%.*f-%.*f)", decimals,
             spread.median / unit.size, unit.name, decimals, spread.least / unit.size, decimals,
             spread.most / unit.size);
    return figure;
}

/* NAN if there is none. */
static double ratio_of(const struct samples sides[SIDES])
{
    if (sides[SIDE_STOCK].count == 0 || sides[SIDE_RAMIFY].count == 0)
        return NAN;

    double stock = spread_of(&sides[SIDE_STOCK]).median;

    return stock > 0 ? spread_of(&sides[SIDE_RAMIFY]).median / stock : NAN;
}

/* Without a line break. */
static void print_cells(FILE *file, const char *name, const char *stock, const char *ramify,
                        const char *ratio)
{
    fprintf(file, "%-18s %24s %24s %14s", name, stock, ramify, ratio);
}

static void print_figures(FILE *file, const char *name, const char *stock, const char *ramify,
                          double ratio)
{
    char text[NAME_SIZE] = "-";

    if (!isnan(ratio))
        snprintf(text, sizeof(text), "%.2f", ratio);
    print_cells(file, name, stock, ramify, text);
}

static void print_samples(FILE *file, const char *name, const struct samples sides[SIDES],
                          const char *unit)
{
    print_figures(file, name, describe(&sides[SIDE_STOCK], unit).text,
                  describe(&sides[SIDE_RAMIFY], unit).text, ratio_of(sides));
}

static void print_busiest(FILE *file, const struct samples sides[SIDES])
{
    print_figures(
        file, "busiest sender", rounded_bytes((uint64_t)spread_of(&sides[SIDE_STOCK]).median).text,
        rounded_bytes((uint64_t)spread_of(&sides[SIDE_RAMIFY]).median).text, ratio_of(sides));
    fputs("\n\n", file);
}

static void print_too_few(FILE *file)
{
    fprintf(file, "No verdict: it takes %d runs of each to tell a difference from noise.\n",
            FEWEST_RUNS);
}

static void print_job(FILE *file, const struct results *results)
{
    double percent = 100 * fabs(ratio_of(results->seconds) - 1);

    print_samples(file, "time", results->seconds, "s");
    fputc('\n', file);
    print_busiest(file, results->busiest_bytes);
    switch (verdict_on(results->seconds)) {
    case VERDICT_FASTER:
        fprintf(file, "Ramify is faster: the job takes %.0f%% less time than on stock.\n", percent);
        break;
    case VERDICT_SLOWER:
        fprintf(file, "Ramify is slower: the job takes %.0f%% more time than on stock.\n", percent);
        break;
    case VERDICT_CLOSE:
        fprintf(file, "No difference: the medians are only %.1f%% apart.\n", percent);
        break;
    case VERDICT_NOISY:
        fprintf(file,
                "No difference beyond noise: Ramify's median is %.0f%% %s, but the runs vary too "
                "much to tell.\n",
                percent, ratio_of(results->seconds) < 1 ? "lower" : "higher");
        break;
    default:
        print_too_few(file);
    }
}

static void print_bench(FILE *file, const struct results *results)
{
    static const char *const words[VERDICTS] = {
        [VERDICT_FASTER] = "faster",        [VERDICT_SLOWER] = "slower",
        [VERDICT_CLOSE] = "no difference",  [VERDICT_NOISY] = "no difference",
        [VERDICT_TOO_FEW] = "too few runs",
    };
    int counts[VERDICTS] = { 0 }, rows = 0;
    const struct row *row;

    LL_FOREACH (results->rows, row) {
        enum verdict verdict = verdict_on(row->sides);

        print_samples(file, row->name, row->sides, row->unit);
        fprintf(file, "  %s\n", words[verdict]);
        counts[verdict]++;
        rows++;
    }
    print_busiest(file, results->busiest_bytes);
    if (counts[VERDICT_TOO_FEW] == rows)
        print_too_few(file);
    else
        fprintf(file,
                "Ramify is faster in %d row%s, slower in %d, and shows no difference in %d.\n",
                counts[VERDICT_FASTER], counts[VERDICT_FASTER] == 1 ? "" : "s",
                counts[VERDICT_SLOWER], counts[VERDICT_CLOSE] + counts[VERDICT_NOISY]);
}

void view_print(FILE *file, const struct results *results)
{
    if (results->rows != NULL)
        fprintf(file, "%s\n\n", results->title);
    print_cells(file, "median (range)", side_name(SIDE_STOCK), side_name(SIDE_RAMIFY),
                "Ramify/stock");
    fputc('\n', file);
    if (results->rows != NULL)
        print_bench(file, results);
    else
        print_job(file, results);
}
