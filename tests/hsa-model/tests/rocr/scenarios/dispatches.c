// The command processor.
#include "rocr.h"
#include <stdio.h>

static const hsa_signal_t NONE = {0};

static void check_reverse(hsa_queue_t *queue, uint32_t extra_scratch) {
    enum { ITEMS = 256 };
    uint32_t *data = allocate_shared(4 * ITEMS);
    for (uint32_t i = 0; i < ITEMS; i++) data[i] = i;
    Packet packet = kernel_packet("reverse", ITEMS, data, 37);
    CHECK(packet.dispatch.private_segment_size >= 256 && packet.dispatch.group_segment_size == 256);
    packet.dispatch.private_segment_size += extra_scratch;
    await(submit(queue, packet));
    for (uint32_t i = 0; i < ITEMS; i++) CHECK(data[i] == (i ^ 63));
}

void scenario_scratch_and_local_memory(void) {
    start();
    hsa_queue_t *queue = new_queue();
    // Scratch grows, and stays; but so much that ROCr only lends it is asked for each time.
    const uint32_t extra[] = {0, 0, KIB, 0, 32 * KIB, 32 * KIB, 0}, requests[] = {1, 1, 2, 2, 3, 4, 5};
    for (size_t i = 0; i < sizeof extra / sizeof *extra; i++) {
        check_reverse(queue, extra[i]);
        CHECK(count("scratch_requests") == requests[i]);
    }
    OK(hsa_queue_destroy(queue));
}

void scenario_barriers(void) {
    start();
    hsa_queue_t *queue = new_queue();
    hsa_signal_t first = new_signal(1), second = new_signal(1);
    hsa_signal_t either = submit(queue, barrier_packet(HSA_PACKET_TYPE_BARRIER_OR, first, second));
    hsa_signal_t both = submit(queue, barrier_packet(HSA_PACKET_TYPE_BARRIER_AND, first, second));
    CHECK(stays_pending(either));
    hsa_signal_store_screlease(second, 0);
    await(either);
    CHECK(stays_pending(both));
    hsa_signal_store_screlease(first, 0);
    await(both);
    CHECK(count("aql_barriers") == 2 && count("aql_packets") == 2 && count("aql_dispatches") == 0);
}

void scenario_doorbell(void) {
    start();
    hsa_signal_t done = submit(new_queue(), barrier_packet(HSA_PACKET_TYPE_BARRIER_AND, NONE, NONE));
    for (int i = 0; i < 20; i++)
        if (!stays_pending(done)) return;
    CHECK(hsa_signal_load_relaxed(done) == 0);
}

void scenario_dispatch_order(void) {
    start();
    hsa_queue_t *queue = new_queue();
    uint32_t *data = allocate_shared(KIB);
    Packet one = kernel_packet("append_digit", 64, data, 1), two = kernel_packet("append_digit", 64, data, 2);
    Packet end = barrier_packet(HSA_PACKET_TYPE_BARRIER_AND, NONE, NONE);
    for (int round = 0; round < 200; round++) {
        data[0] = 0;
        submit(queue, one);
        submit(queue, planted("unordered_dispatch") ? without_barrier_bit(two) : two);
        await(submit(queue, planted("unordered_barrier") ? without_barrier_bit(end) : end));
        CHECK(data[0] == 12);
    }
}

void scenario_priority(void) {
    start();
    hsa_queue_t *queue = new_queue();
    CHECK(count("newest_queue_priority") == 7);
    OK(hsa_amd_queue_set_priority(queue, HSA_AMD_QUEUE_PRIORITY_HIGH));
    CHECK(count("newest_queue_priority") > 7);
    OK(hsa_amd_queue_set_priority(queue, HSA_AMD_QUEUE_PRIORITY_LOW));
    CHECK(count("newest_queue_priority") < 7);
}

void scenario_destroy_while_running(void) {
    start();
    uint32_t *data = allocate_shared(KIB);
    Packet packet = kernel_packet("spin", 64, data, 0);
    hsa_queue_t *queue = new_queue();
    uint64_t queues = count("live_queues");
    submit(queue, packet);
    while (__atomic_load_n(&data[0], __ATOMIC_ACQUIRE) != 1) {}
    OK(hsa_queue_destroy(queue));
    CHECK(count("live_queues") == queues - 1);
    // The process ends under this one.
    submit(new_queue(), packet);
}

void scenario_one_dispatch(void) {
    start();
    const char *name = planted("trap") ? "trap" : planted("unknown_instruction") ? "nonsense" : "append_digit";
    Packet packet = kernel_packet(name, 64, planted("null_pointer") ? NULL : allocate_shared(KIB), 1);
    hsa_kernel_dispatch_packet_t *dispatch = &packet.dispatch;
    if (planted("type")) dispatch->header |= 0x40;
    if (planted("vendor_format")) packet.first_word = HSA_PACKET_TYPE_VENDOR_SPECIFIC;
    if (planted("no_dimensions")) dispatch->setup = 0;
    if (planted("unused_dimension")) dispatch->grid_size_y = 2;
    if (planted("empty_grid")) dispatch->grid_size_x = 0;
    if (planted("workgroup")) dispatch->workgroup_size_x = 1025;
    if (planted("group_segment")) dispatch->group_segment_size = 64 * KIB + 1;
    if (planted("null_kernel")) dispatch->kernel_object = 0;
    if (planted("misaligned_arguments")) dispatch->kernarg_address = (char *)dispatch->kernarg_address + 8;
    if (planted("injected")) inject("queue_error", 0);
    hsa_queue_t *queue = new_queue();
    hsa_signal_t done = submit(queue, packet);
    while (stays_pending(done) && hsa_signal_load_scacquire(queue_failure) == 0) {}
    hsa_status_t status = (hsa_status_t)hsa_signal_load_scacquire(queue_failure);
    fprintf(stderr, "queue status %#x\n", status);
    OK(hsa_queue_destroy(queue));
    await(submit(new_queue(), barrier_packet(HSA_PACKET_TYPE_BARRIER_AND, NONE, NONE)));
    CHECK(count("queue_errors") == 0);
}
