/* Linked with --wrap=starpu_main. Under SimGrid the stock backend ignores what main() returns, so
 * this makes a failure end the run. */
#include <stdlib.h>

int program_main(int argc, char *argv[]) __asm__("__real_starpu_main");
int checked_main(int argc, char *argv[]) __asm__("__wrap_starpu_main");

int checked_main(int argc, char *argv[])
{
    if (program_main(argc, argv) != 0)
        abort();
    return 0;
}
