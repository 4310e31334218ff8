// What may reach which memory, and what happens when something else tries.
#include "rocr.h"
#include <sys/mman.h>
#include <sys/resource.h>

// ROCr would do it on first use, in memory that may take the addresses that a scenario has freed.
static void set_up_upload_engine(void) { await(upload(allocate(gpus[0], KIB), allocate_shared(KIB), KIB)); }

void scenario_host_pool(void) {
    start();
    uint8_t *host = allocate(cpu, 4 * KIB), *device = allocate(gpus[0], 8 * KIB);
    set_up_upload_engine();
    Node allowed = gpus[planted("other_gpu")];
    if (!planted("no_access")) OK(hsa_amd_agents_allow_access(1, &allowed.agent, NULL, host));
    if (planted("freed_host")) OK(hsa_amd_memory_pool_free(host));
    if (planted("freed_device")) OK(hsa_amd_memory_pool_free(device));
    await(upload(device + (planted("overrun") ? 4 * KIB + 1 : 0), host, 4 * KIB));
}

void scenario_lock(void) {
    start();
    uint8_t *device = allocate(gpus[0], KIB), *out = allocate_shared(KIB), *pages = map_pages(8 * KIB);
    set_up_upload_engine();
    scribble(pages, 8 * KIB);
    if (planted("read_only")) mprotect(pages, 8 * KIB, PROT_READ);
    uint8_t *host = pages + 4000, *on_gpu = lock(host, KIB);
    CHECK(count("locks") == 1 && count("live_locks") == 1);
    if (planted("unlocked")) OK(hsa_amd_memory_unlock(host));
    if (planted("unmapped")) munmap(pages, 8 * KIB);
    if (planted("host_crash")) *(volatile uint8_t *)on_gpu = 0;
    await(upload(device, planted("host_address") ? host : on_gpu, KIB));
    await(download(out, device, KIB));
    CHECK(memcmp(out, host, KIB) == 0);
    OK(hsa_amd_memory_unlock(host));
    CHECK(count("live_locks") == 0);
}

void scenario_release_while_running(void) {
    start();
    bool is_locked = planted("unlock") || planted("unmap");
    uint32_t *host = is_locked ? map_pages(4 * KIB) : allocate_shared(4 * KIB);
    void *on_gpu = is_locked ? lock(host, 4 * KIB) : host;
    hsa_signal_t done = submit(new_queue(), kernel_packet("spin", 64, on_gpu, 0));
    while (__atomic_load_n(&host[0], __ATOMIC_ACQUIRE) != 1) {}
    if (planted("free")) OK(hsa_amd_memory_pool_free(host));
    else if (planted("unlock")) OK(hsa_amd_memory_unlock(host));
    else if (planted("unmap")) munmap(host, 4 * KIB);
    else __atomic_store_n(&host[1], 1, __ATOMIC_RELEASE);
    await(done);
    OK(hsa_amd_memory_pool_free(host));
}

void scenario_host_writes_device(void) {
    start();
    uint8_t *device = allocate(gpus[0], KIB), *out = allocate_shared(KIB);
    hsa_amd_hdp_flush_t hdp;
    OK(hsa_agent_get_info(gpus[0].agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_HDP_FLUSH, &hdp));
    scribble(device, KIB);
    if (!planted("no_flush")) *(volatile uint32_t *)hdp.HDP_MEM_FLUSH_CNTL = 1;
    await(download(out, device, KIB));
    CHECK(memcmp(out, device, KIB) == 0);
    CHECK(count("hdp_flushes") == 1);
}

void scenario_poison(void) {
    start();
    uint32_t *host = allocate_shared(KIB), *device = allocate(gpus[0], KIB);
    if (!planted("fresh_host")) host[0] = 0;
    if (!planted("fresh_device")) await(upload(device, host, 4));
    await(download(&host[1], device, 4));
    CHECK(host[1] == 0);
}

void scenario_huge_allocations(void) {
    start();
    uint64_t live = count("live_bytes");
    uint8_t *device = allocate(gpus[0], 5 * GIB);
    CHECK(count("live_bytes") == live + 5 * GIB);
    void *second;
    CHECK(hsa_amd_memory_pool_allocate(gpus[0].pool, 5 * GIB, 0, &second) == HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    allocate(gpus[1], 5 * GIB);
    uint8_t *host = allocate_shared(GIB);
    scribble(host, KIB);
    await(upload(device + 4 * GIB + 1, host, KIB));
    await(download(host + KIB, device + 4 * GIB + 1, KIB));
    CHECK(memcmp(host, host + KIB, KIB) == 0);
    OK(hsa_amd_memory_pool_free(device));
    allocate(gpus[0], 5 * GIB);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    CHECK((size_t)usage.ru_maxrss * KIB < 200 * MIB);
}

void scenario_injected_refusals(void) {
    start();
    void *memory;
    const Node owners[] = {cpu, gpus[0]};
    for (int i = 0; i < 2; i++) {
        inject("allocation", 1);
        allocate(owners[i], MIB);
        CHECK(hsa_amd_memory_pool_allocate(owners[i].pool, MIB, 0, &memory) == HSA_STATUS_ERROR_OUT_OF_RESOURCES);
        allocate(owners[i], MIB);
    }
    void *pages = map_pages(KIB);
    inject("lock", 0);
    CHECK(hsa_amd_memory_lock(pages, KIB, NULL, 0, &memory) != HSA_STATUS_SUCCESS);
    lock(pages, KIB);
}

static hsa_amd_gpu_memory_fault_info_t fault;

static hsa_status_t on_fault(const hsa_amd_event_t *event, void *heard) {
    fault = event->memory_fault;
    hsa_signal_store_screlease(*(hsa_signal_t *)heard, 0);
    return HSA_STATUS_SUCCESS;
}

void scenario_injected_fault(void) {
    start();
    hsa_signal_t heard = new_signal(1);
    OK(hsa_amd_register_system_event_handler(on_fault, &heard));
    uint8_t *host = allocate_shared(KIB), *device = allocate(gpus[0], KIB);
    hsa_queue_t *queue = new_queue();
    inject("memory_fault", 1);
    await(upload(device, host, KIB));
    hsa_signal_t faulting = upload(device + 8, host, 8);
    await(heard);
    CHECK(fault.agent.handle == gpus[0].agent.handle && fault.virtual_address == (uint64_t)device);
    CHECK(fault.fault_reason_mask == HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT && count("memory_faults") == 1);
    // That GPU is dead, the other is not, and cleaning up still works.
    CHECK(stays_pending(faulting) && stays_pending(download(host, device, KIB)));
    await(copy(allocate(gpus[1], KIB), gpus[1], host, cpu, KIB, NULL));
    OK(hsa_queue_destroy(queue));
    OK(hsa_amd_memory_pool_free(device));
}
