/*
 * Particles repel each other in a square box, of which each rank owns a vertical strip. At each
 * step a rank lends ghosts to the strips nearby, and gives away the particles that have left its
 * own. Nobody is told who will send to it. The result is checked against a sequential run.
 *
 *   mpicc particles.c -o particles $(pkg-config --cflags --libs ramify) -lm
 *   mpirun -np 6 ./particles
 */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <ramify.h>

enum {
    PARTICLES = 500,
    STEPS = 20
};

static const double cutoff = 0.1, stiffness = 1e4, time_step = 0.01, tolerance = 1e-9;

/* A ghost is sent without the fields that follow its position. */
enum {
    GHOST_FIELDS = 1,
    ALL_FIELDS = 3
};

struct particle {
    double position[2], velocity[2];
    int id;
};

struct cloud {
    struct particle at[PARTICLES];
    size_t count;
};

static ramify_context *context;
static int rank, ranks;

static void check(ramify_status status)
{
    if (status == RAMIFY_OK)
        return;
    fprintf(stderr, "%s\n", ramify_status_string(status));
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* The physics, which both runs share. */

/* Multiples of an irrational number spread evenly over [0, 1). */
static double spread(int id, double square)
{
    return fmod((id + 1) * sqrt(square), 1);
}

/* One in ten is fast, and may pass over whole strips. */
static struct particle first_state(int id)
{
    double speed = id % 10 == 0 ? 60 : 3;

    return (struct particle){ { spread(id, 2), spread(id, 3) },
                              { speed * (spread(id, 5) - 0.5), speed * (spread(id, 7) - 0.5) },
                              id };
}

static void repel(struct cloud *cloud, const struct cloud *sources)
{
    for (struct particle *p = cloud->at; p < cloud->at + cloud->count; p++)
        for (const struct particle *q = sources->at; q < sources->at + sources->count; q++) {
            double dx = p->position[0] - q->position[0], dy = p->position[1] - q->position[1];
            double overlap = cutoff * cutoff - dx * dx - dy * dy;

            if (overlap > 0) {
                p->velocity[0] += time_step * stiffness * overlap * dx;
                p->velocity[1] += time_step * stiffness * overlap * dy;
            }
        }
}

static void move(struct cloud *cloud)
{
    for (struct particle *p = cloud->at; p < cloud->at + cloud->count; p++)
        for (int axis = 0; axis < 2; axis++) {
            double next = p->position[axis] + time_step * p->velocity[axis];

            if (next < 0 || next > 1)
                p->velocity[axis] *= -1;
            else
                p->position[axis] = next;
        }
}

/* The parallel run. */

static int owner(double x)
{
    return x <= 0 ? 0 : x >= 1 ? ranks - 1 : (int)(x * ranks);
}

static void describe(struct cloud *cloud, ramify_field fields[ALL_FIELDS])
{
    struct particle *p = cloud->at;

    fields[0] = (ramify_field){ p->position, sizeof(p->position), .stride = sizeof(*p) };
    fields[1] = (ramify_field){ p->velocity, sizeof(p->velocity), .stride = sizeof(*p) };
    fields[2] = (ramify_field){ &p->id, sizeof(p->id), .stride = sizeof(*p) };
}

/* Address a copy of each particle to the other ranks whose strips lie within `reach` of it. */
static ramify_exchange *address(struct cloud *cloud, size_t field_count, double reach)
{
    ramify_field fields[ALL_FIELDS];
    ramify_exchange *exchange;
    double left = 1, right = 0;

    describe(cloud, fields);
    for (size_t i = 0; i < cloud->count; i++) {
        left = fmin(left, cloud->at[i].position[0]);
        right = fmax(right, cloud->at[i].position[0]);
    }
    check(ramify_exchange_create(context, RAMIFY_SENDERS_UNKNOWN, &exchange));
    for (int peer = owner(left - reach); peer <= owner(right + reach); peer++) {
        size_t chosen[PARTICLES], count = 0;

        for (size_t i = 0; i < cloud->count && peer != rank; i++) {
            double x = cloud->at[i].position[0];

            if (owner(x - reach) <= peer && peer <= owner(x + reach))
                chosen[count++] = i;
        }
        if (count > 0)
            check(ramify_exchange_add_records(exchange, peer, fields, field_count, chosen, count));
    }
    return exchange;
}

/* Append what has arrived, and return how many particles that is. */
static size_t take(ramify_exchange *exchange, struct cloud *cloud, size_t field_count)
{
    ramify_field fields[ALL_FIELDS];
    size_t before = cloud->count;

    describe(cloud, fields);
    check(ramify_exchange_append(exchange, fields, field_count, &cloud->count, PARTICLES));
    ramify_exchange_free(exchange);
    return cloud->count - before;
}

static void drop_strangers(struct cloud *cloud)
{
    size_t kept = 0;

    for (size_t i = 0; i < cloud->count; i++)
        if (owner(cloud->at[i].position[0]) == rank)
            cloud->at[kept++] = cloud->at[i];
    cloud->count = kept;
}

static size_t repel_with_ghosts(struct cloud *own)
{
    ramify_exchange *exchange = address(own, GHOST_FIELDS, cutoff);
    struct cloud ghosts = { .count = 0 };
    ramify_request *request;

    check(ramify_exchange_start(exchange, NULL, NULL, &request));
    repel(own, own); /* while the ghosts travel */
    check(ramify_wait(request, NULL));
    ramify_request_free(request);
    take(exchange, &ghosts, GHOST_FIELDS);
    repel(own, &ghosts);
    return ghosts.count;
}

static size_t migrate(struct cloud *own)
{
    ramify_exchange *exchange = address(own, ALL_FIELDS, 0);

    drop_strangers(own);
    check(ramify_exchange_run(exchange));
    return take(exchange, own, ALL_FIELDS);
}

/* Whether this rank holds the particles that the sequential run leaves in its strip, and no more.
 */
static bool agrees(const struct cloud *own, const struct cloud *all)
{
    bool seen[PARTICLES] = { false };

    for (const struct particle *p = own->at; p < own->at + own->count; p++) {
        const double *expected = all->at[p->id].position;

        if (seen[p->id] ||
            !(hypot(p->position[0] - expected[0], p->position[1] - expected[1]) < tolerance))
            return false;
        seen[p->id] = true;
    }
    for (int id = 0; id < PARTICLES; id++)
        if (seen[id] != (owner(all->at[id].position[0]) == rank))
            return false;
    return true;
}

int main(int argc, char **argv)
{
    static struct cloud own, all;
    size_t ghosts = 0, immigrants = 0;
    int level;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    check(ramify_init(MPI_COMM_WORLD, &context));

    for (int id = 0; id < PARTICLES; id++)
        all.at[all.count++] = first_state(id);
    own = all;
    drop_strangers(&own);
    for (int step = 0; step < STEPS; step++) {
        ghosts += repel_with_ghosts(&own);
        move(&own);
        immigrants += migrate(&own);
    }
    check(ramify_finalize(context));
    MPI_Finalize();

    for (int step = 0; step < STEPS; step++) {
        repel(&all, &all);
        move(&all);
    }

    bool right = agrees(&own, &all);

    printf("rank %d: after %zu ghosts and %zu immigrants, the result is %s\n", rank, ghosts,
           immigrants, right ? "right" : "WRONG");
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
