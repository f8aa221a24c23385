#include "simulation/stock.h"

#include <stdlib.h>

#include <utlist.h>

#include "support/unit.h"
#include "util/memory.h"

struct header {
    uint64_t tag, length;
};

struct send {
    struct completion done;
    uint32_t unsent_parts;
    struct header headers[];
};

static void part_sent(void *argument)
{
    struct send *send = argument;

    if (--send->unsent_parts > 0)
        return;
    completion_run(send->done);
    free(send);
}

void stock_send(struct stock *stock, const struct engine_message *message)
{
    struct link *link = stock->link;
    struct send *send = allocate(sizeof(*send) + message->recipient_count * sizeof(struct header));
    struct completion done = { part_sent, send };

    *send = (struct send){ message->done, 2 * message->recipient_count };
    for (uint32_t i = 0; i < message->recipient_count; i++) {
        int peer = message->recipients[i].rank;

        send->headers[i] = (struct header){ message->recipients[i].tag, message->length };
        link->send_packet(link, peer, &send->headers[i], sizeof(struct header), done);
        link->send(link, peer, 0, (struct span){ (void *)message->data, message->length, NULL },
                   done);
    }
}

void stock_receive(struct stock *stock, struct engine_receive *receive)
{
    DL_APPEND(stock->receives, receive);
}

static void take_header(void *argument, int peer, const void *bytes, size_t length)
{
    struct stock *stock = argument;
    const struct header *header = bytes;
    struct engine_receive *receive;

    assert_int_equal(length, sizeof(*header));
    DL_FOREACH (stock->receives, receive) {
        if (receive->origin != peer || receive->tag != header->tag)
            continue;
        DL_DELETE(stock->receives, receive);
        stock->link->receive(
            stock->link, peer, 0,
            (struct span){ receive->place(receive, header->length), header->length, NULL },
            receive->done);
        return;
    }
    fail_msg("a header from rank %d came before its receive", peer);
}

bool stock_advance(struct stock *stock)
{
    return stock->link->poll(stock->link, take_header, stock);
}
