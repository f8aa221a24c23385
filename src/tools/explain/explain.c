/* `ramify explain`: its command line. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "schedule/estimator.h"
#include "tools/command.h"
#include "tools/explain/account.h"
#include "tools/explain/graph.h"
#include "tools/flags.h"
#include "util/log.h"
#include "util/memory.h"
#include "util/quantity.h"

enum {
    MOST_RECIPIENTS = 1000000
};

static const uint64_t largest_size = UINT64_C(1) << 40;

struct words {
    const char *size, *recipients, *hosts, *dot;
};

static void print_help(void)
{
    puts("Usage: ramify explain --size SIZE --recipients N [--hosts HOSTS] [--dot FILE]\n"
         "\n"
         "Print the schedule that rank 0 would choose for a multicast to ranks 1 to N, and its\n"
         "predicted time. It needs no MPI job.\n"
         "\n"
         "  --size SIZE     The payload, such as 4096, 64K or 1.5MiB.\n"
         "  --recipients N  How many ranks receive it.\n"
         "  --hosts HOSTS   How many hosts hold the N + 1 ranks, in even blocks; or the ranks on\n"
         "                  each host, such as 4,4,2. By default each rank has its own.\n"
         "  --dot FILE      Also write a Graphviz picture, for 'dot -Tpng FILE'.\n"
         "\n"
         "It obeys RAMIFY_TREE, RAMIFY_CHUNK_SIZE and the links' latencies and bandwidths:\n"
         "\n"
         "  RAMIFY_NETWORK_BANDWIDTH=100Gbit/s RAMIFY_NETWORK_LATENCY=2us \\\n"
         "      ramify explain --size 4MiB --recipients 63 --hosts 16");
}

static bool parse_host_list(const char *text, int ranks, int hosts[])
{
    char *rest = strdupa(text);
    int rank = 0, count;
    bool valid = true;

    for (int host = 0; rest != NULL && valid; host++) {
        const char *word = strsep(&rest, ",");

        valid = parse_integer(word + strspn(word, " "), 1, ranks - rank, &count);
        while (valid && count-- > 0)
            hosts[rank++] = host;
    }
    return valid && rank == ranks;
}

static bool parse_hosts(const char *text, int ranks, int hosts[])
{
    int count = ranks;

    if (text != NULL && strchr(text, ',') != NULL)
        return parse_host_list(text, ranks, hosts);
    if (text != NULL && !parse_integer(text, 1, ranks, &count))
        return false;
    for (int rank = 0; rank < ranks; rank++)
        hosts[rank] = (int)((int64_t)rank * count / ranks);
    return true;
}

static bool write_picture(const char *path, const struct forecast *forecast)
{
    FILE *file = fopen(path, "w");

    if (file != NULL) {
        graph_write(file, forecast);

        bool failed = ferror(file);

        if (fclose(file) == 0 && !failed)
            return true;
    }
    log_error("cannot write the picture '%s': %s", path, strerror(errno));
    return false;
}

/* Links that the options leave open are assumed to be fast. */
static int explain(struct route_terms *terms, const char *picture)
{
    struct options options;

    options_warn_of_unknown();
    if (!options_read(&options))
        return EXIT_USAGE;
    terms->wish = (struct plan){ options.tree, options.chunk_size };
    for (enum link_class i = 0; i < LINK_CLASSES; i++)
        terms->links[i] = estimator_start(i, options.links[i], (struct link_model){ 0 }).model;

    struct forecast forecast = forecast_make(terms);
    bool succeeded = picture == NULL || write_picture(picture, &forecast);

    if (succeeded)
        account_print(&forecast, &options);
    forecast_free(&forecast);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int explain_words(const struct words *words)
{
    struct route_terms terms = { 0 };
    int recipients, status;

    if (words->size == NULL || words->recipients == NULL)
        return flags_refuse("explain", "'explain' needs --size and --recipients");
    if (!parse_bytes(words->size, &terms.length) || terms.length > largest_size)
        return flags_refuse("explain", "--size cannot be '%.100s': it takes a size up to 1024GiB",
                            words->size);
    if (!parse_integer(words->recipients, 1, MOST_RECIPIENTS, &recipients))
        return flags_refuse("explain", "--recipients cannot be '%.100s': it takes 1 to %d",
                            words->recipients, MOST_RECIPIENTS);
    terms.ranks = recipients + 1;

    int *hosts = allocate_zeroed((size_t)terms.ranks, sizeof(*hosts));

    terms.hosts = hosts;
    if (parse_hosts(words->hosts, terms.ranks, hosts))
        status = explain(&terms, words->dot);
    else
        status = flags_refuse("explain",
                              "--hosts cannot be '%.100s': with the origin there are %d ranks, so "
                              "it takes 1 to %d, or a list that adds up to %d",
                              words->hosts, terms.ranks, terms.ranks, terms.ranks);
    free(hosts);
    return status;
}

int command_explain(int argc, char *argv[])
{
    static const struct option flags[] = {
        { "size", required_argument, NULL, 's' },  { "recipients", required_argument, NULL, 'r' },
        { "hosts", required_argument, NULL, 'H' }, { "dot", required_argument, NULL, 'd' },
        { "help", no_argument, NULL, 'h' },        { NULL, 0, NULL, 0 },
    };
    struct words words = { 0 };

    optind = 0;
    for (int code; (code = flags_next(argc, argv, flags)) != FLAGS_END;) {
        switch (code) {
        case 's':
            words.size = optarg;
            break;
        case 'r':
            words.recipients = optarg;
            break;
        case 'H':
            words.hosts = optarg;
            break;
        case 'd':
            words.dot = optarg;
            break;
        case 'h':
            print_help();
            return EXIT_SUCCESS;
        default:
            return EXIT_USAGE;
        }
    }
    if (optind < argc)
        return flags_refuse(argv[0], "unexpected argument '%s'", argv[optind]);
    return explain_words(&words);
}
