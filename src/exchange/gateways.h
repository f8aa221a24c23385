/* Which rank of a host passes on a pattern's values to and from another host: pure functions. The
 * ranks of a host take turns, so that they share the work. */
#ifndef RAMIFY_EXCHANGE_GATEWAYS_H
#define RAMIFY_EXCHANGE_GATEWAYS_H

struct gateways {
    int host_count;
    int *hosts;   /* by rank, numbered from 0 */
    int *members; /* the ranks, host by host */
    int *starts;  /* of each host among those, and then their number */
};

/* `hosts` is as in an engine's setup. */
struct gateways gateways_create(int size, const int hosts[]);
void gateways_destroy(struct gateways *gateways);

/* On the host of `rank`, for the host of `other`. */
int gateway_between(const struct gateways *gateways, int rank, int other);

#endif
