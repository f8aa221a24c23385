#include "engine/adoption.h"

#include <stdlib.h>
#include <string.h>

#include "schedule/circulant.h"
#include "util/hash.h"
#include "util/memory.h"

/* What the origin knows of one stop. */
struct member {
    struct multicast *multicast;
    enum standing standing; /* the worst for which it has been bypassed */
    bool is_child;          /* it has had its header from the origin */
    bool is_awaited;        /* its report is */
};

/* The route, the circle and an eager payload follow the members in one block. */
struct multicast {
    struct adopter *adopter;
    struct record header;
    struct send *send; /* NULL for an eager payload */
    struct interest interest;
    struct hold hold;
    uint32_t stop_count, unreported;
    int64_t late_count; /* a late CTS may overtake the report that counts it */
    UT_hash_handle hh;
    struct member members[];
};

static struct outbound *outbound_of(const struct adopter *adopter)
{
    return adopter->sender->scheduler->outbound;
}

/* Until then a rank may have part of the payload, so the rest must come from the same packed copy.
 */
static void pin_while_unreported(struct multicast *multicast)
{
    if (multicast->send != NULL)
        transfer_pin(send_transfer(multicast->send), multicast->unreported > 0);
}

static void settle(struct multicast *multicast)
{
    struct adopter *adopter = multicast->adopter;

    pin_while_unreported(multicast);
    hold_end(adopter->sender->holds, &multicast->hold);
    if (multicast->late_count > 0)
        hold_begin(adopter->sender->holds, &multicast->hold, HOLD_DECLINED, ENGINE_ANYONE,
                   multicast->header.header.envelope.serial, multicast->interest);
    if (multicast->unreported > 0 || multicast->late_count > 0)
        return;
    HASH_DEL(adopter->multicasts, multicast);
    if (multicast->send != NULL)
        transfer_unref(send_transfer(multicast->send));
    free(multicast);
}

static void take_report(void *argument, enum record_kind kind, const struct answer *answer)
{
    struct member *member = argument;
    struct multicast *multicast = member->multicast;

    (void)kind;
    member->is_awaited = false;
    multicast->unreported--;
    multicast->late_count += multicast->send != NULL ? answer->late_count : 0;
    settle(multicast);
}

static void await_report(struct multicast *multicast, uint32_t index)
{
    const struct header *header = &multicast->header.header;
    struct answer_key key = { header->route[index].order, header->route[index].rank,
                              header->envelope.origin, ANSWER_OF_SUBTREE };

    multicast->members[index].is_awaited = true;
    multicast->unreported++;
    answers_await(multicast->adopter->sender->answers, key, take_report,
                  &multicast->members[index]);
}

static void *append(char **end, const void *bytes, size_t size)
{
    if (size == 0)
        return NULL;
    *end += size;
    return memcpy(*end - size, bytes, size);
}

void adopter_keep(struct adopter *adopter, const struct record *header, uint32_t stop_count,
                  struct send *send, struct interest interest)
{
    const struct envelope *envelope = &header->header.envelope;
    const struct stop *route = header->header.route;
    size_t route_size = stop_count * sizeof(struct stop);
    size_t circle_size = envelope->seats * sizeof(struct seat);
    size_t payload_size = send == NULL ? envelope->length : 0;
    struct multicast *multicast = allocate(sizeof(*multicast) + stop_count * sizeof(struct member) +
                                           route_size + circle_size + payload_size);
    char *end = (char *)&multicast->members[stop_count];

    *multicast = (struct multicast){ .adopter = adopter,
                                     .header = *header,
                                     .send = send,
                                     .interest = interest,
                                     .stop_count = stop_count };
    multicast->header.header.route = append(&end, route, route_size);
    multicast->header.header.circle = append(&end, header->header.circle, circle_size);
    multicast->header.payload = append(&end, header->payload, payload_size);
    for (uint32_t i = 0; i < stop_count; i++)
        multicast->members[i] = (struct member){ .multicast = multicast };
    HASH_ADD(hh, adopter->multicasts, header.header.envelope.serial, sizeof(uint64_t), multicast);
    for (uint32_t child = stop_is_holder(route); child < stop_count;
         child += 1 + route[child].descendants) {
        multicast->members[child].is_child = !route[child].is_grafted;
        if (stop_relays(&route[child]) || route[child].is_grafted)
            await_report(multicast, child);
    }
    pin_while_unreported(multicast);
}

static void adopt(struct multicast *multicast, uint32_t index)
{
    struct record header = multicast->header;

    multicast->members[index].is_child = true;
    header.header.envelope.flags |= ENVELOPE_ADOPTED;
    header.header.route += index;
    outbound_post_header(outbound_of(multicast->adopter), header, NULL);
    if (!header.header.route->is_grafted)
        await_report(multicast, index);
}

static void redirect(const struct multicast *multicast, int rank, uint64_t order, uint32_t edge)
{
    struct cut cut = { .order = order,
                       .origin = multicast->header.header.envelope.origin,
                       .edge = edge };

    control_post(outbound_of(multicast->adopter)->control, rank,
                 &(struct record){ RECORD_CUT, .cut = cut }, NULL);
}

static void redirect_circle(const struct multicast *multicast, uint32_t seat)
{
    const struct header *header = &multicast->header.header;
    struct circulant graph = circulant_of(header->envelope.seats);

    for (uint32_t round = 0; round < graph.rounds; round++) {
        uint32_t next = circulant_next(&graph, seat, round);

        if (next > 0)
            redirect(multicast, header->circle[next].rank, header->circle[next].order,
                     EDGE_FIRST_ROUND + round);
    }
}

/* Ranks on a slow relay's host are behind the same link, and would only load it further. */
static void bypass(struct multicast *multicast, uint32_t index, enum standing standing)
{
    struct outbound *outbound = outbound_of(multicast->adopter);
    const struct stop *route = multicast->header.header.route, *relay = &route[index];
    const int *hosts = outbound->window->hosts;
    struct member *member = &multicast->members[index];
    bool is_seated = stop_is_seated(&multicast->header.header.envelope, relay);
    bool has_adopted = is_seated && member->standing == STANDING_HEALTHY;

    if (standing <= member->standing)
        return;
    member->standing = standing;
    log_set_subject(relay->rank, relay->tag);
    if (standing == STANDING_STALLED && multicast->send != NULL)
        send_transfer(multicast->send)->awaits_stalled = true;
    for (uint32_t i = index + 1; i <= index + relay->descendants; i += 1 + route[i].descendants) {
        if (multicast->members[i].is_child || (standing == STANDING_SLOW && hosts != NULL &&
                                               hosts[route[i].rank] == hosts[relay->rank]))
            continue;
        has_adopted = true;
        adopt(multicast, i);
        if (multicast->send != NULL && route[i].seat == 0)
            redirect(multicast, route[i].rank, route[i].order, EDGE_TREE);
    }
    if (is_seated)
        redirect_circle(multicast, relay->seat);
    outbound->counters->adoptions += has_adopted;
}

static struct multicast *find(const struct adopter *adopter, uint64_t serial)
{
    struct multicast *multicast;

    HASH_FIND(hh, adopter->multicasts, &serial, sizeof(serial), multicast);
    return multicast;
}

bool adopter_take_late_cts(struct adopter *adopter, const struct late_cts *cts)
{
    struct multicast *multicast = find(adopter, cts->serial);

    if (multicast == NULL || multicast->send == NULL || !send_take_late_cts(multicast->send, cts))
        return false;
    multicast->late_count -= cts->was_declined != 0;
    settle(multicast);
    return true;
}

/* The reports may have overtaken it. */
void adopter_take_suspect(struct adopter *adopter, int accuser, const struct suspect *suspect)
{
    struct health *health = outbound_of(adopter)->window->health;
    struct multicast *multicast = find(adopter, suspect->serial);
    enum standing standing = (enum standing)suspect->standing;

    /* Behind a link that has just turned slow, every peer looks slow. */
    if (standing == STANDING_SLOW && health_standing(health, accuser) == STANDING_SLOW)
        return;
    health_note_hearsay(health, suspect->rank, standing);
    if (multicast == NULL || multicast->unreported == 0)
        return;
    for (uint32_t i = 0; i < multicast->stop_count; i++)
        if (multicast->header.header.route[i].rank == suspect->rank)
            bypass(multicast, i, standing);
    pin_while_unreported(multicast);
}

void adopter_sweep(struct adopter *adopter)
{
    struct health *health = outbound_of(adopter)->window->health;

    for (struct multicast *multicast = adopter->multicasts; multicast != NULL;
         multicast = multicast->hh.next)
        for (uint32_t i = 0; i < multicast->stop_count && multicast->unreported > 0; i++) {
            const struct stop *stop = &multicast->header.header.route[i];
            int rank = stop->rank;

            if ((multicast->members[i].is_awaited || stop_is_holder(stop)) &&
                health_watch(health, rank))
                bypass(multicast, i, STANDING_STALLED);
            else if (health_has_lagged(health, rank))
                bypass(multicast, i, STANDING_SLOW);
        }
}
