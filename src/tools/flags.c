#include "tools/flags.h"

#include <stdarg.h>
#include <stdio.h>

#include "tools/command.h"
#include "util/log.h"

static int next(int argc, char *argv[], const char *letters, const struct option flags[])
{
    opterr = 0;

    int code = getopt_long(argc, argv, letters, flags, NULL);
    const char *word = argv[optind - 1];

    if (code == ':')
        flags_refuse(argv[0], "%s needs a value", word);
    else if (code == '?' && optopt != 0 && optopt != 'h') /* 'h' comes from --help=VALUE */
        flags_refuse(argv[0], "unknown flag '-%c'", optopt);
    else if (code == '?')
        flags_refuse(argv[0], "unknown flag '%s'", word);
    return code == ':' ? FLAGS_REFUSED : code;
}

int flags_next(int argc, char *argv[], const struct option flags[])
{
    return next(argc, argv, ":h", flags);
}

int flags_next_before_command(int argc, char *argv[], const struct option flags[])
{
    return next(argc, argv, "+:h", flags);
}

int flags_refuse(const char *subcommand, const char *format, ...)
{
    char problem[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(problem, sizeof(problem), format, arguments);
    va_end(arguments);
    log_error("%s; try 'ramify %s --help'", problem, subcommand);
    return EXIT_USAGE;
}
