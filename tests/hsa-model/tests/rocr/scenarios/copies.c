// The DMA engines.
#include "rocr.h"

void scenario_linear_copies(void) {
    start();
    const size_t size = 9 * MIB + 3;
    uint8_t *in = allocate_shared(size), *out = allocate_shared(size), *device = allocate(gpus[0], size + 1);
    scribble(in, size);
    hsa_signal_t uploaded = upload(device + 1, in, size);
    await(copy(out, cpu, device + 1, gpus[0], size, &uploaded));
    CHECK(memcmp(in, out, size) == 0);
    CHECK(count("sdma_linear_copies") >= 2 && count("sdma_packets") > count("sdma_linear_copies"));
    CHECK(count("doorbell_rings") >= 2 && count("peer_copies") == 0);
}

// ROCr fills with a kernel of its own, and copies with one from 1 MiB up.
void scenario_device_copy_and_fill(void) {
    start();
    uint32_t *host = allocate_shared(MIB), *first = allocate(gpus[0], MIB), *second = allocate(gpus[0], MIB);
    OK(hsa_amd_memory_fill(first, 0x01020304, MIB / 4));
    await(copy(second, gpus[0], first, gpus[0], MIB, NULL));
    await(download(host, second, MIB));
    for (size_t i = 0; i < MIB / 4; i++) CHECK(host[i] == 0x01020304);
    CHECK(count("aql_dispatches") == 2);
}

void scenario_copy_within_allocation(void) {
    start();
    uint8_t *device = allocate(gpus[0], 2 * KIB);
    await(copy(device + KIB - planted("overlap"), gpus[0], device, gpus[0], KIB, NULL));
}

void scenario_ring_wraps(void) {
    start();
    uint8_t *host = allocate_shared(KIB), *device = allocate(gpus[0], KIB);
    enum { COPIES = 12000 };
    hsa_signal_t done = new_signal(COPIES);
    for (int i = 0; i < COPIES; i++)
        OK(hsa_amd_memory_async_copy(device, gpus[0].agent, host, cpu.agent, 8, 0, NULL, done));
    await(done);
    CHECK(count("sdma_linear_copies") == COPIES);
}

static void check_rect(hsa_dim3_t range, hsa_dim3_t from, hsa_dim3_t to, size_t pitch) {
    const size_t slice = pitch * 8, size = slice * 4;
    uint8_t *in = allocate_shared(size), *out = allocate_shared(size), *expected = map_pages(size);
    uint8_t *device = allocate(gpus[0], size);
    scribble(in, size);
    await(upload(device, lock(expected, size), size));
    for (size_t z = 0; z < range.z; z++)
        for (size_t y = 0; y < range.y; y++)
            memcpy(expected + (to.z + z) * slice + (to.y + y) * pitch + to.x,
                   in + (from.z + z) * (slice / 2) + (from.y + y) * (pitch / 2) + from.x, range.x);
    hsa_signal_t done = new_signal(1);
    OK(hsa_amd_memory_async_copy_rect(&(hsa_pitched_ptr_t){device, pitch, slice}, &to,
                                      &(hsa_pitched_ptr_t){in, pitch / 2, slice / 2}, &from, &range, gpus[0].agent,
                                      hsaHostToDevice, 0, NULL, done));
    await(done);
    await(download(out, device, size));
    CHECK(memcmp(out, expected, size) == 0);
}

void scenario_rect_copies(void) {
    start();
    check_rect((hsa_dim3_t){13, 5, 3}, (hsa_dim3_t){1, 2, 1}, (hsa_dim3_t){7, 1, 0}, 72);
    check_rect((hsa_dim3_t){64, 4, 2}, (hsa_dim3_t){16, 0, 0}, (hsa_dim3_t){32, 3, 2}, 256);
    CHECK(count("sdma_rect_copies") == 2);
    // Wider than one packet can say.
    check_rect((hsa_dim3_t){20001, 2, 1}, (hsa_dim3_t){1, 0, 0}, (hsa_dim3_t){2, 0, 0}, 64 * KIB);
    CHECK(count("sdma_rect_copies") == 4);
}

void scenario_peer_copy(void) {
    start();
    uint8_t *in = allocate_shared(KIB), *out = allocate_shared(KIB);
    uint8_t *first = allocate(gpus[0], KIB), *second = allocate(gpus[1], KIB);
    if (!planted("no_access")) OK(hsa_amd_agents_allow_access(1, &gpus[0].agent, NULL, second));
    scribble(in, KIB);
    hsa_signal_t uploaded = upload(first, in, KIB), crossed = copy(second, gpus[1], first, gpus[0], KIB, &uploaded);
    await(copy(out, cpu, second, gpus[1], KIB, &crossed));
    CHECK(memcmp(in, out, KIB) == 0 && count("peer_copies") == 1);
}

void scenario_copy_order(void) {
    start();
    uint32_t *host = allocate_shared(KIB), *device = allocate(gpus[0], KIB);
    for (uint32_t round = 0; round < 200; round++) {
        host[0] = round;
        hsa_signal_t uploaded = upload(device, &host[0], 4);
        await(copy(&host[1], cpu, device, gpus[0], 4, planted("no_dependency") ? NULL : &uploaded));
        CHECK(host[1] == round);
    }
}

void scenario_backlog(void) {
    start();
    uint8_t *host = allocate_shared(9 * MIB), *device = allocate(gpus[0], 9 * MIB);
    for (int i = 0; i < 3; i++) await(upload(device, host, 9 * MIB));
    CHECK(count("deepest_backlog") == 1);
    hsa_signal_t gate = new_signal(1);
    copy(device, gpus[0], host, cpu, KIB, &gate);
    upload(device, host, KIB);
    hsa_signal_t last = upload(device, host, KIB);
    hsa_signal_store_screlease(gate, 0);
    await(last);
    CHECK(count("deepest_backlog") == 3);
    CHECK(count("deepest_backlog") == 0);
}

static uint64_t timestamp(void) {
    uint64_t now;
    OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now));
    return now;
}

void scenario_timestamps(void) {
    start();
    const uint64_t slack = 100 * 1000;
    uint8_t *host = allocate_shared(MIB), *device = allocate(gpus[0], MIB);
    hsa_queue_t *queue = new_queue();
    Packet packet = kernel_packet("append_digit", 64, device, 1);
    OK(hsa_amd_profiling_async_copy_enable(true));
    OK(hsa_amd_profiling_set_profiler_enabled(queue, true));
    uint64_t before = timestamp();
    hsa_signal_t copied = upload(device, host, MIB);
    await(copied);
    hsa_signal_t ran = submit(queue, packet);
    await(ran);
    hsa_amd_profiling_async_copy_time_t dma;
    hsa_amd_profiling_dispatch_time_t kernel;
    OK(hsa_amd_profiling_get_async_copy_time(copied, &dma));
    OK(hsa_amd_profiling_get_dispatch_time(gpus[0].agent, ran, &kernel));
    CHECK(before < dma.start + slack && dma.start < dma.end && dma.end < kernel.start + slack);
    CHECK(kernel.start < kernel.end && kernel.end < timestamp() + slack);
}
