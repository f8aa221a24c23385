/* A fatal error, as a launcher sees it through a pipe. */
#include "util/log.h"

#include <poll.h>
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_launcher_reads_the_cause_before_the_abort),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
