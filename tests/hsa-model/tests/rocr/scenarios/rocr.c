#include "rocr.h"
#include <stdlib.h>
#include <sys/mman.h>

Node cpu, gpus[2];
unsigned gpu_count;

static hsa_status_t keep_coarse_pool(hsa_amd_memory_pool_t pool, void *node) {
    hsa_amd_segment_t segment;
    uint32_t flags;
    OK(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment));
    OK(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
    if (segment == HSA_AMD_SEGMENT_GLOBAL && (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED))
        ((Node *)node)->pool = pool;
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t keep_agent(hsa_agent_t agent, void *unused) {
    (void)unused;
    hsa_device_type_t type;
    OK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    Node *node = type == HSA_DEVICE_TYPE_CPU ? &cpu : &gpus[gpu_count++];
    node->agent = agent;
    return hsa_amd_agent_iterate_memory_pools(agent, keep_coarse_pool, node);
}

void start(void) {
    OK(hsa_init());
    OK(hsa_iterate_agents(keep_agent, NULL));
}

void *allocate(Node owner, size_t size) {
    void *memory;
    OK(hsa_amd_memory_pool_allocate(owner.pool, size, 0, &memory));
    return memory;
}

void *allocate_shared(size_t size) {
    void *memory = allocate(cpu, size);
    OK(hsa_amd_agents_allow_access(gpu_count, (hsa_agent_t[]){gpus[0].agent, gpus[1].agent}, NULL, memory));
    return memory;
}

void *map_pages(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    return pages;
}

void *lock(void *pages, size_t size) {
    void *on_gpu;
    OK(hsa_amd_memory_lock(pages, size, NULL, 0, &on_gpu));
    return on_gpu;
}

hsa_amd_memory_pool_access_t pool_access(Node from, Node owner) {
    hsa_amd_memory_pool_access_t access;
    OK(hsa_amd_agent_memory_pool_get_info(from.agent, owner.pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access));
    return access;
}

hsa_signal_t new_signal(hsa_signal_value_t value) {
    hsa_signal_t signal;
    OK(hsa_signal_create(value, 0, NULL, &signal));
    return signal;
}

static bool reaches_zero(hsa_signal_t signal, uint64_t nanoseconds) {
    return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, nanoseconds, HSA_WAIT_STATE_BLOCKED) == 0;
}

// With no timeout, a lost interrupt cannot pass for a slow one.
void await(hsa_signal_t signal) { CHECK(reaches_zero(signal, UINT64_MAX)); }

bool stays_pending(hsa_signal_t signal) { return !reaches_zero(signal, 30 * 1000 * 1000); }

hsa_signal_t copy(void *to, Node to_node, const void *from, Node from_node, size_t size, const hsa_signal_t *after) {
    hsa_signal_t done = new_signal(1);
    OK(hsa_amd_memory_async_copy(to, to_node.agent, from, from_node.agent, size, after != NULL, after, done));
    return done;
}

hsa_signal_t upload(void *to, const void *from, size_t size) { return copy(to, gpus[0], from, cpu, size, NULL); }

hsa_signal_t download(void *to, const void *from, size_t size) { return copy(to, cpu, from, gpus[0], size, NULL); }

void scribble(uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)rand();
}
