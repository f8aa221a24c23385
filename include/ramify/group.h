/*
 * Groups: ordered sets of a context's ranks, and the hosts that they are on.
 *
 * Names. A "member" is a rank in the context's communicator. A "rank" is a member's position in a
 * group, from 0.
 *
 * Ownership. Each `result` is a new group, which is yours: release it with ramify_group_free(). It
 * depends on neither the groups nor the context that it came from, so every function that takes
 * only groups still works after ramify_finalize() and MPI_Finalize(). Arrays stay yours.
 *
 * Threads. Groups never change, and every function is local. Any thread or callback may use a group
 * at any time until it is freed.
 *
 * Errors. RAMIFY_ERR_INVALID is returned, and nothing is written, if a pointer is NULL (an array of
 * no elements may be), a rank or member is out of range, or two groups are of different contexts.
 * A function's own comment gives any other cause.
 */
#ifndef RAMIFY_GROUP_H
#define RAMIFY_GROUP_H

#include <stddef.h>
#include <stdint.h>

#include <ramify/status.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ramify_context;
typedef struct ramify_group ramify_group;

/** The rank of whoever is not in a group. */
#define RAMIFY_NO_RANK (-1)

/** The ranks first, first + stride, and so on, as far as last. */
typedef struct ramify_range {
    int first;
    int last;   /**< A rank of the group, even if the stride steps over it. */
    int stride; /**< Not 0, and not leading away from last. */
} ramify_range;

typedef enum ramify_likeness {
    RAMIFY_GROUP_IDENTICAL = 0, /**< The same members in the same order. */
    RAMIFY_GROUP_SIMILAR = 1,   /**< The same members in another order. */
    RAMIFY_GROUP_UNEQUAL = 2,
} ramify_likeness;

/** All the ranks of the context's communicator, in its order. */
ramify_status ramify_group_world(const struct ramify_context *context, ramify_group **result);

/**
 * The @p count @p members, in that order. A group may be empty.
 *
 * @retval RAMIFY_ERR_INVALID  A member is repeated.
 */
ramify_status ramify_group_create(const struct ramify_context *context, const int *members,
                                  size_t count, ramify_group **result);

/**
 * The members of @p group, followed by @p count more @p members.
 *
 * @retval RAMIFY_ERR_INVALID  A member is repeated, or is already in the group.
 */
ramify_status ramify_group_add(const ramify_group *group, const int *members, size_t count,
                               ramify_group **result);

/** A group identical to @p group. */
ramify_status ramify_group_duplicate(const ramify_group *group, ramify_group **result);

/** Give up @p group, which may be NULL. Multicasts to it go on. */
void ramify_group_free(ramify_group *group);

/** The number of members. */
ramify_status ramify_group_size(const ramify_group *group, int *size);

/** The caller's rank in @p group, or RAMIFY_NO_RANK. */
ramify_status ramify_group_rank(const ramify_group *group, int *rank);

/**
 * Copy the members, in order, to an array of @p capacity elements.
 *
 * @retval RAMIFY_ERR_INVALID  They do not fit.
 */
ramify_status ramify_group_members(const ramify_group *group, int *members, size_t capacity);

/**
 * A hash of the members and their order, and of nothing else: identical groups have the same one on
 * every rank, however they were made. Others differ, but for a chance of about 2^-64 a pair. It may
 * change between releases of Ramify.
 */
ramify_status ramify_group_identifier(const ramify_group *group, uint64_t *identifier);

/** Whether two groups have the same members, and in the same order. */
ramify_status ramify_group_compare(const ramify_group *first, const ramify_group *second,
                                   ramify_likeness *likeness);

/**
 * For each of @p count @p ranks of @p from, which may repeat, give that member's rank in @p to, or
 * RAMIFY_NO_RANK.
 *
 * @param[out] translated  Holds @p count elements. May be @p ranks itself.
 */
ramify_status ramify_group_translate(const ramify_group *from, const int *ranks, size_t count,
                                     const ramify_group *to, int *translated);

/**
 * The members that have these @p ranks, in the order of the list.
 *
 * @retval RAMIFY_ERR_INVALID  A rank is repeated.
 */
ramify_status ramify_group_include(const ramify_group *group, const int *ranks, size_t count,
                                   ramify_group **result);

/**
 * The members that have none of these @p ranks, in the order of the group.
 *
 * @retval RAMIFY_ERR_INVALID  A rank is repeated.
 */
ramify_status ramify_group_exclude(const ramify_group *group, const int *ranks, size_t count,
                                   ramify_group **result);

/**
 * ramify_group_include() of the ranks of each range in turn.
 *
 * @retval RAMIFY_ERR_INVALID  A range breaks the rules of ramify_range, or two share a rank.
 */
ramify_status ramify_group_include_ranges(const ramify_group *group, const ramify_range *ranges,
                                          size_t count, ramify_group **result);

/**
 * ramify_group_exclude() of the ranks of all the ranges.
 *
 * @retval RAMIFY_ERR_INVALID  A range breaks the rules of ramify_range, or two share a rank.
 */
ramify_status ramify_group_exclude_ranges(const ramify_group *group, const ramify_range *ranges,
                                          size_t count, ramify_group **result);

/** The members of @p first, followed by the other members of @p second. */
ramify_status ramify_group_union(const ramify_group *first, const ramify_group *second,
                                 ramify_group **result);

/** The members of @p first that are in @p second, in the order of @p first. */
ramify_status ramify_group_intersection(const ramify_group *first, const ramify_group *second,
                                        ramify_group **result);

/** The members of @p first that are not in @p second, in the order of @p first. */
ramify_status ramify_group_difference(const ramify_group *first, const ramify_group *second,
                                      ramify_group **result);

/** The number of hosts that the members are on. */
ramify_status ramify_group_host_count(const ramify_group *group, int *count);

/**
 * The members on one host, in the order of the group.
 *
 * @param host  Hosts are numbered from 0, in the order of their first members in the group.
 * @retval RAMIFY_ERR_INVALID  No such host.
 */
ramify_status ramify_group_host(const ramify_group *group, int host, ramify_group **result);

/**
 * One member a host: first the root, then each other host's first member, in the group's order.
 *
 * @param root  A rank of @p group.
 */
ramify_status ramify_group_leaders(const ramify_group *group, int root, ramify_group **result);

/**
 * The members on the caller's host: first their leader for this root, then the rest in the group's
 * order. The caller need not be a member, and the result may then be empty.
 *
 * @param root  A rank of @p group.
 */
ramify_status ramify_group_local(const ramify_group *group, int root, ramify_group **result);

/**
 * These four do for leaf switches what the four above do for hosts. The switches come from Slurm or
 * from RAMIFY_SWITCHES. Where neither names any, all members are under one.
 */
ramify_status ramify_group_switch_count(const ramify_group *group, int *count);
ramify_status ramify_group_switch(const ramify_group *group, int number, ramify_group **result);
ramify_status ramify_group_switch_leaders(const ramify_group *group, int root,
                                          ramify_group **result);
ramify_status ramify_group_switch_local(const ramify_group *group, int root, ramify_group **result);

#ifdef __cplusplus
}
#endif

#endif
