#include "tools/heatmap/script.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/quantity.h"

enum {
    MOST_TICKS = 16,
    MOST_LABELLED_CELLS = 10,
};

static const char *const blocks[] = { [VIEW_LOGICAL] = "$logical", [VIEW_LINKS] = "$links" };

/* Like StarPU's own matrix: a row for each destination, a column for each source. */
static uint64_t print_data(const struct traffic *traffic, enum view view)
{
    uint64_t most = 0;

    printf("%s << END\n", blocks[view]);
    for (int to = 0; to < traffic->cells; to++)
        for (int from = 0; from < traffic->cells; from++) {
            uint64_t bytes = traffic->bytes[view][from][to];

            printf("%" PRIu64 "%c", bytes, from + 1 < traffic->cells ? ' ' : '\n');
            most = bytes > most ? bytes : most;
        }
    puts("END");
    return most;
}

/* Both panels share one scale. */
static void print_scale(uint64_t most)
{
    static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
    uint64_t unit = 1;
    int name = 0;

    for (; most / unit >= KIB; unit *= KIB)
        name++;
    printf("unit = %" PRIu64 ".0\nmost = %" PRIu64 ".0 / unit\nset cblabel '%s' offset 1\n", unit,
           most > 0 ? most : 1, units[name]);
    puts("set cbrange [0:most]\n"
         "set palette defined (0 'white', 0.0001 '#e3eefa', 0.5 '#5b9bd5', 1 '#08306b')");
}

static void print_axes(const struct traffic *traffic)
{
    int step = 1;

    while (traffic->ranks > step * MOST_TICKS / (traffic->ranks > 100 ? 2 : 1))
        step *= 2;
    printf("width = %d\nrank(cell) = (cell + 0.5) * width - 0.5\n", traffic->ranks_a_cell);
    for (const char *axis = "xy"; *axis != '\0'; axis++)
        printf("set %crange [-0.5:%d.5]\nset %ctics %d out nomirror\n", *axis, traffic->ranks - 1,
               *axis, step);
    if (traffic->ranks_a_cell > 1)
        printf("set xlabel 'From rank (a cell adds up %d by %d ranks)'\n", traffic->ranks_a_cell,
               traffic->ranks_a_cell);
    else
        puts("set xlabel 'From rank'");
    puts("set ylabel 'To rank'\nset size square\nunset key");
}

static void print_panel(const struct traffic *traffic, enum view view)
{
    static const char *const titles[] = {
        [VIEW_LOGICAL] = "Logical transfers", [VIEW_LINKS] = "Bytes on each link"
    };
    const char *block = blocks[view];

    printf("set title \"%s\\nbusiest sender: %s\"\n", titles[view],
           rounded_bytes(traffic->most_sent[view]).text);
    printf("plot %s matrix using (rank($1)):(rank($2)):($3 / unit) with image pixels", block);
    if (traffic->cells <= MOST_LABELLED_CELLS)
        printf(", \\\n  %s matrix using 1:2:($3 > 0 ? figure($3 / unit) : ''):(ink($3 / unit)) "
               "with labels textcolor rgb variable",
               block);
    putchar('\n');
}

void script_print(const struct traffic *traffic, const char *terminal)
{
    printf("set terminal %s\n", terminal);

    uint64_t logical = print_data(traffic, VIEW_LOGICAL), links = print_data(traffic, VIEW_LINKS);

    print_scale(logical > links ? logical : links);
    print_axes(traffic);
    puts("figure(x) = x < 0.05 ? '<0.1' : sprintf(x < 9.95 ? '%.1f' : '%.0f', x)\n"
         "ink(x) = x > most / 2 ? 0xffffff : 0\n"
         "set multiplot layout 1,2");
    print_panel(traffic, VIEW_LOGICAL);
    print_panel(traffic, VIEW_LINKS);
    puts("unset multiplot");
}
