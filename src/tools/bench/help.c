#include "tools/bench/help.h"

#include <stdio.h>

#include "tools/bench/mode.h"

static void print_mode(const struct mode *mode)
{
    printf("  %-10s %s\n%13sVariants:", mode->name, mode->measure, "");
    for (const char *const *variant = mode->variants; *variant != NULL; variant++)
        printf(" %s", *variant);
    putchar('\n');
    if (mode->sizes != NULL)
        printf("%13s--sizes: %s by default\n", "", mode->sizes);
    if (mode->flags & FLAG(COUNT))
        printf("%13s--count: %s\n", "", mode->count_help);
    if (mode->flags & FLAG(TIME))
        printf("%13s--time: %s (%gms)\n", "", mode->time_help, mode->time * 1e3);
}

void help_print(void)
{
    puts("Usage: mpirun -np N ramify bench MODE [VARIANT...] [FLAG...]\n"
         "\n"
         "Measure all variants of a mode, or those named, and check every payload:\n"
         "\n"
         "  mpirun -np 8 ramify bench multicast chain mpi --sizes 64K:4M\n"
         "\n"
         "To see a mode on the stock backend and on Ramify, side by side:\n"
         "\n"
         "  ramify compare -- mpirun -np 8 ramify bench multicast\n"
         "\n"
         "Modes:");
    for (const struct mode *const *mode = modes; *mode != NULL; mode++)
        print_mode(*mode);
    puts("\n"
         "Flags:\n"
         "  --layer NAME      starpu (StarPU-MPI on Ramify; the default), stock (on its own\n"
         "                    backend) or engine (ramify.h)\n"
         "  --pattern NAME    pairs (the default; an even number of ranks), ring or star\n"
         "  --neighbours N    ranks that each rank sends to (6, or all others if they are fewer)\n"
         "  --order NAME      in-order (the default), reversed or shuffled; the first rank leads\n"
         "  --sizes LIST      sizes and ranges, such as 8,64K or 1KiB:4MiB\n"
         "  --multiplier X    from one size of a range to the next (4; 1 with --increment)\n"
         "  --increment SIZE  added after multiplying (0)\n"
         "  --count N         see the mode; the default goes by the size and the ranks\n"
         "  --time TIME       see the mode; such as 500us, 20ms or 2s\n"
         "  --ready           multicast data that is ready before its sends are posted\n"
         "  --spin            let idle ranks yield, not nap, where they outnumber the cores\n"
         "  --seed N          for the payloads, the shuffle and the neighbours (0)\n"
         "  --warmup N        rounds to discard at each size (1)\n"
         "  --repeat N        rounds to measure at each size (as many as fit a minute, up to 9)\n"
         "  --csv             print CSV, in bytes and seconds\n"
         "  --plot NAME.gp    also write a gnuplot script, which draws NAME.svg");
}
