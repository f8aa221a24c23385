#include "tools/bench/report.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "tools/bench/job.h"
#include "tools/bench/mode.h"
#include "tools/compare/side.h"
#include "util/log.h"
#include "util/quantity.h"

static const char *const unit_names[] = {
    [UNIT_SECONDS] = "s", [UNIT_PERCENT] = "%", [UNIT_MESSAGES] = "messages"
};

void report_title(const struct settings *settings, FILE *file)
{
    const struct mode *mode = settings->mode;

    fprintf(file, "%s on %d rank%s", mode->name, job.ranks, job.ranks == 1 ? "" : "s");
    if ((mode->flags & FLAG(LAYER)) && !settings->is_compared)
        fprintf(file, ", layer %s", layer_names[settings->layer]);
    if (mode->flags & FLAG(PATTERN))
        fprintf(file, ", %s", pattern_names[settings->pattern]);
    if (mode->flags & FLAG(NEIGHBOURS))
        fprintf(file, ", %d neighbour%s", settings->neighbours,
                settings->neighbours == 1 ? "" : "s");
    if (mode->flags & FLAG(ORDER))
        fprintf(file, ", %s", order_names[settings->order]);
    if (settings->given & FLAG(READY))
        fputs(", data ready", file);
    if (settings->given & FLAG(SPIN))
        fputs(", spinning", file);
    if (settings->given & FLAG(COUNT))
        fprintf(file, ", count %d", settings->count);
    if (mode->flags & FLAG(TIME))
        fprintf(file, ", time %gms", settings->time * 1e3);
}

static void tell_compare_the_title(const struct settings *settings)
{
    char line[PROBLEM_SIZE] = "";
    FILE *text = fmemopen(line, sizeof(line) - 1, "w");

    if (text == NULL)
        log_fatal("out of memory: cannot write the title");
    fputs(BENCH_TITLE_LABEL, text);
    report_title(settings, text);
    fprintf(text, ": %s\n", settings->mode->measure);
    fclose(text);
    log_lines(line);
}

static void tell_compare_a_row(const struct mode *mode, const struct result *result)
{
    char line[PROBLEM_SIZE], size[BYTES_TEXT_SIZE] = "";

    if (mode->sizes != NULL)
        format_bytes(result->size, size);
    snprintf(line, sizeof(line), BENCH_ROW_LABEL "%.6g %s %s %s\n", result->summary.median,
             unit_names[mode->unit], mode->variants[result->variant], size);
    log_lines(line);
}

void report_heading(const struct settings *settings)
{
    if (settings->is_compared)
        tell_compare_the_title(settings);
    if (settings->given & FLAG(CSV)) {
        puts("mode,layer,ranks,variant,bytes,rounds,unit,minimum,median,spread");
        return;
    }
    report_title(settings, stdout);
    printf(":\n%s\n\n%-12s %10s %12s %12s %12s %7s%s\n", settings->mode->measure, "variant", "size",
           "minimum", "median", "spread", "rounds",
           settings->mode->shows_bandwidth ? "      bandwidth" : "");
}

static void print_figure(enum unit unit, double value)
{
    if (unit == UNIT_PERCENT)
        printf(" %9.2f %% ", value);
    else if (unit == UNIT_MESSAGES)
        printf(" %9.2f   ", value);
    else if (fabs(value) >= 1)
        printf(" %9.3f s ", value);
    else if (fabs(value) >= 1e-3)
        printf(" %9.2f ms", value * 1e3);
    else
        printf(" %9.2f us", value * 1e6);
}

static void print_table_row(const struct mode *mode, const struct result *result)
{
    char size[BYTES_TEXT_SIZE] = "-";

    if (mode->sizes != NULL)
        format_bytes(result->size, size);
    printf("%-12s %10s", mode->variants[result->variant], size);
    print_figure(mode->unit, result->summary.minimum);
    print_figure(mode->unit, result->summary.median);
    print_figure(mode->unit, result->summary.spread);
    printf(" %7d", result->summary.count);
    if (mode->shows_bandwidth)
        printf(" %14s", rounded_rate((double)result->size / result->summary.median).text);
    putchar('\n');
}

static void print_csv_row(const struct settings *settings, const struct result *result)
{
    const struct mode *mode = settings->mode;
    const struct summary *summary = &result->summary;

    printf("%s,%s,%d,%s,", mode->name,
           mode->flags & FLAG(LAYER) ? layer_names[settings->layer] : "", job.ranks,
           mode->variants[result->variant]);
    if (mode->sizes != NULL)
        printf("%zu", result->size);
    printf(",%d,%s,%.6g,%.6g,%.6g\n", summary->count, unit_names[mode->unit], summary->minimum,
           summary->median, summary->spread);
}

void report_row(const struct settings *settings, const struct result *result)
{
    if (settings->is_compared)
        tell_compare_a_row(settings->mode, result);
    if (settings->given & FLAG(CSV))
        print_csv_row(settings, result);
    else
        print_table_row(settings->mode, result);
    if (fflush(stdout) != 0 || ferror(stdout))
        log_fatal("cannot write the output: %s", strerror(errno));
}
