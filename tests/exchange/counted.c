/* On 2 ranks, rank 0 sends 8 and 4,096 bytes in one exchange, and 24 in each of two runs of a
 * pattern. Rank 1 comes late to the exchange, and only once rank 0 has reported that. */
#include "exchange/buffers.h"

static bool has_reported(const char *path)
{
    char line[256];
    FILE *file = fopen(path, "r");
    bool is_there = false;

    while (file != NULL && !is_there && fgets(line, sizeof(line), file) != NULL)
        is_there = strstr(line, "rank 0: hang report") != NULL;
    if (file != NULL)
        fclose(file);
    return is_there;
}

int main(int argc, char *argv[])
{
    static unsigned char bytes[4096];
    ramify_pattern *halo;

    EXPECT(argc > 1, "name the file that gets the job's output");
    start(2);

    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);

    for (size_t length = 8; rank == 0 && length <= sizeof(bytes); length *= 512)
        OK(ramify_exchange_add(exchange, 1, bytes, length));
    while (rank == 1 && !has_reported(argv[1]))
        nap(20);
    OK(ramify_exchange_run(exchange));
    ramify_exchange_free(exchange);
    OK(ramify_pattern_create(context, 24, 1, 1, &(ramify_ghost){ 0 }, (size_t)rank, &halo));
    for (int run = 0; run < 2; run++) {
        OK(ramify_pattern_start(halo, bytes, bytes));
        OK(ramify_pattern_wait(halo));
    }
    ramify_pattern_free(halo);
    return finish();
}
