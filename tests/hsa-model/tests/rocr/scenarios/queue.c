// AQL queues and packets on the first GPU.
#include "rocr.h"
#include <fcntl.h>
#include <stdio.h>

#define BARRIER_BIT (1 << HSA_PACKET_HEADER_BARRIER)
#define ORDERED                                                                          \
    (BARRIER_BIT | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE | \
     HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

hsa_signal_t queue_failure;

static void on_queue_error(hsa_status_t status, hsa_queue_t *queue, void *unused) {
    (void)queue, (void)unused;
    hsa_signal_store_screlease(queue_failure, status);
}

hsa_queue_t *new_queue(void) {
    hsa_queue_t *queue;
    queue_failure = new_signal(0);
    OK(hsa_queue_create(gpus[0].agent, 64, HSA_QUEUE_TYPE_MULTI, on_queue_error, NULL, 0, 0, &queue));
    return queue;
}

static hsa_executable_t kernels(void) {
    static hsa_executable_t executable;
    if (executable.handle == 0) {
        hsa_code_object_reader_t reader;
        OK(hsa_code_object_reader_create_from_file(open("kernels.hsaco", O_RDONLY), &reader));
        OK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &executable));
        OK(hsa_executable_load_agent_code_object(executable, gpus[0].agent, reader, NULL, NULL));
        OK(hsa_executable_freeze(executable, NULL));
    }
    return executable;
}

Packet kernel_packet(const char *name, uint32_t items, void *data, uint32_t value) {
    uint64_t *arguments = allocate_shared(4 * KIB);
    arguments[0] = (uint64_t)data;
    arguments[1] = value;
    hsa_kernel_dispatch_packet_t packet = {
        .header = HSA_PACKET_TYPE_KERNEL_DISPATCH | ORDERED,
        .setup = 1,
        .workgroup_size_x = 64, .workgroup_size_y = 1, .workgroup_size_z = 1,
        .grid_size_x = items, .grid_size_y = 1, .grid_size_z = 1,
        .kernarg_address = arguments,
    };
    char descriptor[64];
    snprintf(descriptor, sizeof descriptor, "%s.kd", name);
    hsa_executable_symbol_t symbol;
    OK(hsa_executable_get_symbol_by_name(kernels(), descriptor, &gpus[0].agent, &symbol));
#define GET(what, field) OK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_##what, &field))
    GET(OBJECT, packet.kernel_object);
    GET(GROUP_SEGMENT_SIZE, packet.group_segment_size);
    GET(PRIVATE_SEGMENT_SIZE, packet.private_segment_size);
    return (Packet){.dispatch = packet};
}

Packet barrier_packet(hsa_packet_type_t type, hsa_signal_t first, hsa_signal_t second) {
    return (Packet){.barrier = {.header = type | ORDERED, .dep_signal = {first, {0}, second}}};
}

Packet without_barrier_bit(Packet packet) {
    packet.first_word &= ~BARRIER_BIT;
    return packet;
}

hsa_signal_t submit(hsa_queue_t *queue, Packet packet) {
    packet.dispatch.completion_signal = new_signal(1);
    uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
    while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size) {}
    Packet *slot = (Packet *)queue->base_address + index % queue->size;
    memcpy((char *)slot + 4, (char *)&packet + 4, sizeof packet - 4);
    __atomic_store_n(&slot->first_word, packet.first_word, __ATOMIC_RELEASE);
    if (!planted("no_doorbell")) hsa_signal_store_screlease(queue->doorbell_signal, index);
    return packet.dispatch.completion_signal;
}
