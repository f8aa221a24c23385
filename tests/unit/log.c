/* Messages, as a launcher sees them through a pipe. */
#include "util/log.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/unit.h"

static void announce_abort(void)
{
    log_await_reader();
    log_note("abort");
}

static void assert_next_read(int from, const char *expected)
{
    char text[100] = "";

    assert_true(read(from, text, sizeof(text) - 1) > 0);
    assert_string_equal(text, expected);
}

static void a_slow_launcher_reads_the_cause_before_the_abort(void **state)
{
    int ends[2], status;

    (void)state;
    assert_int_equal(pipe(ends), 0);

    pid_t rank = fork();

    if (rank == 0) {
        dup2(ends[1], STDERR_FILENO);
        log_join_job(3, announce_abort);
        log_fatal("the cause");
    }
    assert_true(rank > 0);
    close(ends[1]);
    assert_int_equal(poll(&(struct pollfd){ .fd = ends[0], .events = POLLIN }, 1, -1), 1);
    usleep(50000);
    assert_next_read(ends[0], "ramify: rank 3: error: the cause\n");
    assert_next_read(ends[0], "ramify: rank 3: abort\n");
    assert_int_equal(waitpid(rank, &status, 0), rank);
    assert_int_equal(WEXITSTATUS(status), EXIT_FAILURE);
    close(ends[0]);
}

/* Like Open MPI, it takes 4 KiB at a time, and is slower than the writer. */
static void a_launcher_reads_only_whole_lines(void **state)
{
    static char text[50000], piece[4096];
    size_t length = 0, seen = 0;
    int ends[2], status;

    (void)state;
    for (int line = 0; length < sizeof(text) - 200; line++)
        length += (size_t)sprintf(text + length, "%*d\n", line % 150, line);
    assert_int_equal(pipe(ends), 0);

    pid_t rank = fork();

    if (rank == 0) {
        dup2(ends[1], STDERR_FILENO);
        log_lines(text);
        _exit(EXIT_SUCCESS);
    }
    assert_true(rank > 0);
    close(ends[1]);
    for (ssize_t size; usleep(2000), (size = read(ends[0], piece, sizeof(piece))) > 0;
         seen += (size_t)size) {
        assert_int_equal(piece[size - 1], '\n');
        assert_memory_equal(piece, text + seen, (size_t)size);
    }
    assert_int_equal(seen, length);
    assert_int_equal(waitpid(rank, &status, 0), rank);
    close(ends[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_launcher_reads_the_cause_before_the_abort),
        cmocka_unit_test(a_launcher_reads_only_whole_lines),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
