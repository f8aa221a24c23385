#include "tools/bench/plot.h"

#include <errno.h>
#include <string.h>

#include "tools/bench/mode.h"
#include "util/log.h"

static void log_failure(const struct settings *settings)
{
    log_error("cannot write the plot '%s': %s", settings->plot, strerror(errno));
}

FILE *plot_open(const struct settings *settings)
{
    FILE *file = fopen(settings->plot, "w");

    if (file == NULL)
        log_failure(settings);
    return file;
}

/* Single quotes substitute nothing, and "./" keeps a leading '|' from starting a command. */
static void write_output(FILE *file, const char *script)
{
    const char *slash = strrchr(script, '/'), *name = slash != NULL ? slash + 1 : script;
    const char *end = strrchr(name, '.');

    if (end == NULL || strcmp(end, ".gp") != 0)
        end = name + strlen(name);
    fputs("set terminal svg size 900,560 background 'white'\nset output './", file);
    for (; name < end; name++) {
        if (*name == '\'')
            fputc('\'', file);
        fputc(*name, file);
    }
    fputs(".svg'\n", file);
}

/* Two blank lines part one variant's rows from the next's. */
static void write_data(FILE *file, const struct mode *mode, const struct result *results, int count)
{
    fputs("# variant, bytes, minimum, median, spread\n$results << END\n", file);
    for (int i = 0; i < count; i++) {
        const struct summary *summary = &results[i].summary;

        if (i > 0 && results[i].variant != results[i - 1].variant)
            fputs("\n\n", file);
        fprintf(file, "%s %zu %.6g %.6g %.6g\n", mode->variants[results[i].variant],
                results[i].size, summary->minimum, summary->median, summary->spread);
    }
    fputs("END\n", file);
}

/* A logarithmic axis suits only positive figures that differ widely. */
static bool spans_a_decade(const struct result *results, int count)
{
    double low = results[0].summary.median, high = low;

    for (int i = 1; i < count; i++) {
        double median = results[i].summary.median;

        low = median < low ? median : low;
        high = median > high ? median : high;
    }
    return low > 0 && high > 10 * low;
}

static void write_curves(FILE *file, const struct settings *settings)
{
    fputs("set xlabel 'size'\nset format x '%.1b %BB'\nset key left top reverse Left\n", file);
    if (!(settings->given & FLAG(INCREMENT)))
        fputs("set logscale x 2\n", file);
    for (int i = 0; i < settings->variant_count; i++)
        fprintf(file, "%s $results index %d using 2:4 with linespoints linewidth 2 title '%s'",
                i == 0 ? "plot" : ", \\\n    ", i, settings->mode->variants[settings->variants[i]]);
    fputc('\n', file);
}

static void write_bars(FILE *file, int count)
{
    fprintf(file,
            "set style fill solid 0.6\nset boxwidth 0.6\nset xrange [-1:%d]\nbar = -1\n"
            "plot $results using (bar = bar + 1):4:xtic(1) with boxes notitle\n",
            count);
}

bool plot_write(FILE *file, const struct settings *settings, const struct result *results,
                int count)
{
    const struct mode *mode = settings->mode;
    bool logarithmic = spans_a_decade(results, count);

    write_output(file, settings->plot);
    write_data(file, mode, results, count);
    fputs("set title \"", file);
    report_title(settings, file);
    fprintf(file, "\\n%s\"\nset ylabel 'median'\nset format y '%s'\nset grid\n%s\n", mode->measure,
            mode->unit == UNIT_SECONDS   ? "%.1s %cs"
            : mode->unit == UNIT_PERCENT ? "%g %%"
                                         : "%g",
            logarithmic ? "set logscale y" : "set yrange [*<0:*]");
    if (settings->sizes.count > 1)
        write_curves(file, settings);
    else
        write_bars(file, count);

    bool failed = ferror(file);

    if (fclose(file) != 0 || failed) {
        log_failure(settings);
        return false;
    }
    return true;
}
