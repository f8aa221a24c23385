/* ramify/device.h, on 5 ranks. The argument chooses the case. */
#include <ramify.h>

#include "device/bytes.h"

enum {
    RANKS = 5,
    DEVICE = 0,
    ROUNDS = 4,
};

static const size_t sizes[] = { 0, 1, 1024, 1025, 2048, 2049, 20000, LARGE };
static ramify_context *context;

static void select_device(void *unused)
{
    (void)unused;
    OK(cudaSetDevice(DEVICE));
}

static int pin(void *bytes, size_t size, void *unused)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);

    (void)unused;
    EXPECT((uintptr_t)bytes % page == 0 && size % page == 0, "not asked to pin whole pages");
    OK(cudaHostRegister(bytes, size, cudaHostRegisterPortable));
    return 0;
}

static void unpin(void *bytes, void *unused)
{
    (void)unused;
    OK(cudaHostUnregister(bytes));
}

static void enable(void)
{
    OK(ramify_enable_device(context, &(ramify_device_hooks){ select_device, pin, unpin, NULL }));
}

static void complete(ramify_request *request)
{
    OK(ramify_wait(request, NULL));
    ramify_request_free(request);
}

/* An empty message, which keeps its place among this rank's receives and sends. */
static void signal_to(int peer)
{
    OK(ramify_send(context, NULL, 0, peer, TAG + 1, 0, NULL, NULL, NULL));
}

static void await_signal(int peer)
{
    ramify_request *request;

    OK(ramify_receive(context, NULL, 0, peer, TAG + 1, NULL, NULL, &request));
    complete(request);
}

static ramify_request *send_to_all(const void *data, size_t size, bool is_on_device)
{
    ramify_recipient all[RANKS];
    ramify_request *request;

    for (int peer = 0; peer < RANKS; peer++)
        all[peer] = (ramify_recipient){ .rank = peer, .tag = TAG };
    OK((is_on_device ? ramify_multicast_device : ramify_multicast)(context, data, size, all, RANKS,
                                                                   NULL, NULL, &request));
    return request;
}

/* From rank 0 to all, itself included. The bits of `hosts` are the ranks that receive into the
 * host's memory, and those of `late` post once the send has completed. */
static void broadcast(size_t size, bool from_device, unsigned hosts, unsigned late)
{
    static int value;
    bool on_host = hosts >> rank & 1, is_late = late >> rank & 1;
    void *target = on_host ? allocate(size) : device_allocate(size);
    __typeof__(ramify_receive) *post = on_host ? ramify_receive : ramify_receive_device;
    ramify_request *receive;

    value++;
    if (!is_late)
        OK(post(context, target, size, 0, TAG, NULL, NULL, &receive));
    signal_to(0);
    if (rank == 0) {
        void *source = from_device ? device_allocate(size) : allocate(size);

        from_device ? device_fill(source, size, value) : fill(source, size, value);
        for (int peer = 0; peer < RANKS; peer++)
            await_signal(peer);
        complete(send_to_all(source, size, from_device));
        from_device ? (void)cudaFree(source) : free(source);
        for (int peer = 0; peer < RANKS; peer++)
            signal_to(peer);
    }
    await_signal(0);
    if (is_late)
        OK(post(context, target, size, 0, TAG, NULL, NULL, &receive));
    complete(receive);
    on_host ? verify(target, size, value) : device_verify(target, size, value);
    on_host ? free(target) : (void)cudaFree(target);
}

static void in_place(void)
{
    enable();
    for (ramify_tree tree = RAMIFY_TREE_FLAT; tree <= RAMIFY_TREE_CIRCULANT; tree++) {
        OK(ramify_set_tree(context, tree));
        broadcast(2049, true, 0, 0);
        broadcast(LARGE, true, 0, 0);
    }
    EXPECT(copied_by_others() == 0, "%zu bytes went through the host", copied_by_others());
}

static void early(void)
{
    enable();
    OK(ramify_set_tree(context, RAMIFY_TREE_FLAT));
    for (int round = 0; round < ROUNDS; round++)
        broadcast(LARGE, true, 0, ~0U);
    if (!is_on_stand_in())
        return;
    EXPECT(copied_by_others() == (size_t)ROUNDS * LARGE, "%zu bytes were copied",
           copied_by_others());
    EXPECT(stand_in_counts.unpinned_bytes == 0, "early data was not pinned");
    EXPECT(stand_in_counts.pins == 1, "%zu blocks were pinned", stand_in_counts.pins);
}

static void mixed(void)
{
    uint64_t state = 1;

    enable();
    for (ramify_tree tree = RAMIFY_TREE_FLAT; tree <= RAMIFY_TREE_CIRCULANT; tree++)
        for (int i = 0; i < COUNT(sizes); i++) {
            bool from_device = draw(&state, 4) > 0;
            unsigned hosts = (unsigned)draw(&state, 1 << RANKS);

            OK(ramify_set_tree(context, tree));
            broadcast(sizes[i], from_device, hosts, (unsigned)draw(&state, 1 << RANKS));
        }
}

static void send_and_group(void)
{
    void *buffer = device_allocate(LARGE);
    ramify_request *request;
    ramify_group *all;

    enable();
    OK(ramify_group_world(context, &all));
    if (rank == 0) {
        device_fill(buffer, LARGE, 1);
        OK(ramify_send_device(context, buffer, 9, 1, TAG, 0, NULL, NULL, NULL));
        OK(ramify_send_device(context, buffer, 9, 1, TAG, 0, NULL, NULL, NULL));
        OK(ramify_multicast_group_device(context, buffer, LARGE, all, TAG, 0, NULL, NULL,
                                         &request));
    } else {
        if (rank == 1) {
            OK(ramify_receive_device(context, buffer, 8, 0, TAG, NULL, NULL, &request));
            RETURNS(RAMIFY_ERR_TRUNCATED, ramify_wait(request, NULL));
            ramify_request_free(request);
            OK(ramify_receive_device(context, buffer, LARGE, 0, TAG, NULL, NULL, &request));
            complete(request);
            device_verify(buffer, 9, 1);
        }
        OK(ramify_receive_device(context, buffer, LARGE, 0, TAG, NULL, NULL, &request));
    }
    complete(request);
    device_verify(buffer, LARGE, 1);
    OK(MPI_Barrier(MPI_COMM_WORLD));
    ramify_group_free(all);
    OK(cudaFree(buffer));
}

static void *allocate_on_device(const ramify_message *message, void *unused)
{
    (void)unused;
    return device_allocate(message->length);
}

/* Each rank sends every size twice, from the device and from the host. Odd ranks take the host's.
 */
static void exchange(void)
{
    void *sources[2 * COUNT(sizes)];
    ramify_exchange *exchange;
    bool on_host = rank % 2 == 1;
    size_t count = 0;

    enable();
    OK(ramify_exchange_create(context, RAMIFY_SENDERS_UNKNOWN, &exchange));
    if (!on_host)
        OK(ramify_exchange_set_device_allocator(exchange, allocate_on_device, NULL));
    for (int i = 0; i < COUNT(sources); i += 2) {
        size_t size = sizes[i / 2];

        device_fill(sources[i] = device_allocate(size), size, i * RANKS + rank);
        fill(sources[i + 1] = allocate(size), size, (i + 1) * RANKS + rank);
        OK(ramify_exchange_add_device(exchange, RAMIFY_EVERY_RANK, sources[i], size));
        OK(ramify_exchange_add(exchange, RAMIFY_EVERY_RANK, sources[i + 1], size));
    }
    OK(ramify_exchange_run(exchange));
    RETURNS(RANKS * COUNT(sources), (int)ramify_exchange_count(exchange));
    for (size_t i = 0; i < ramify_exchange_count(exchange); i++) {
        const ramify_message *message = ramify_exchange_message(exchange, i);
        int value = (int)message->index * RANKS + message->source;

        EXPECT(message->length == sizes[message->index / 2], "a message has the wrong length");
        if (on_host) {
            verify(message->data, message->length, value);
        } else if (message->length > 0) {
            device_verify(message->data, message->length, value);
            OK(cudaFree(message->data));
        }
    }
    if (!on_host)
        RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_append(exchange, NULL, 0, &count, 0));
    ramify_exchange_free(exchange);
    for (int i = 0; i < COUNT(sources); i += 2) {
        OK(cudaFree(sources[i]));
        free(sources[i + 1]);
    }
}

static void refuses_device_buffers(void)
{
    void *buffer = device_allocate(1);
    ramify_exchange *exchange;

    RETURNS(RAMIFY_ERR_INVALID,
            ramify_send_device(context, buffer, 1, 0, TAG, 0, NULL, NULL, NULL));
    RETURNS(RAMIFY_ERR_INVALID,
            ramify_receive_device(context, buffer, 1, 0, TAG, NULL, NULL, NULL));
    OK(ramify_exchange_create(context, RAMIFY_SENDERS_UNKNOWN, &exchange));
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_add_device(exchange, rank, buffer, 1));
    RETURNS(RAMIFY_ERR_INVALID,
            ramify_exchange_set_device_allocator(exchange, allocate_on_device, NULL));
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_run(exchange));
    ramify_exchange_free(exchange);
    OK(cudaFree(buffer));
}

static void misuse(void)
{
    refuses_device_buffers();
    RETURNS(RAMIFY_ERR_INVALID, ramify_enable_device(NULL, NULL));
    RETURNS(RAMIFY_ERR_INVALID,
            ramify_enable_device(context, &(ramify_device_hooks){ .pin = pin }));
    OK(ramify_enable_device(context, NULL));
    RETURNS(RAMIFY_ERR_INVALID, ramify_enable_device(context, NULL));
}

static void unaware(void)
{
    RETURNS(RAMIFY_ERR_UNSUPPORTED, ramify_enable_device(context, NULL));
    refuses_device_buffers();
}

/* Shows that the stand-in would catch Ramify doing the same. */
static void unmarked(void)
{
    ramify_request *request;

    enable();
    OK(ramify_send(context, device_allocate(1), 1, rank, TAG, 0, NULL, NULL, &request));
    complete(request);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = { { "in_place", in_place }, { "early", early },
                  { "mixed", mixed },       { "send_and_group", send_and_group },
                  { "exchange", exchange }, { "misuse", misuse },
                  { "unaware", unaware },   { "unmarked", unmarked } };
    int chosen = 0;

    while (argc == 2 && chosen < COUNT(cases) && strcmp(argv[1], cases[chosen].name) != 0)
        chosen++;
    EXPECT(argc == 2 && chosen < COUNT(cases), "name a case");
    select_device(NULL);
    start_mpi(RANKS, MPI_THREAD_MULTIPLE);
    OK(ramify_init(MPI_COMM_WORLD, &context));
    cases[chosen].run();
    OK(ramify_finalize(context));
    EXPECT(!is_on_stand_in() || stand_in_counts.pins == stand_in_counts.unpins,
           "memory stays pinned");
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
