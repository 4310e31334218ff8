// What the scenarios share: ROCr's agents and pools, and short forms of its calls.
#pragma once
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define KIB ((size_t)1 << 10)
#define MIB (KIB << 10)
#define GIB (MIB << 10)
#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == HSA_STATUS_SUCCESS)

typedef struct {
    hsa_agent_t agent;
    hsa_amd_memory_pool_t pool; // Coarse-grained.
} Node;

extern Node cpu, gpus[2];
extern unsigned gpu_count;

// main.c
void check(bool holds, const char *condition, const char *file, int line);
bool planted(const char *bug);
uint64_t count(const char *name);
void inject(const char *what, uint64_t after);
double seconds(int clock);

// rocr.c
void start(void);
void *allocate(Node owner, size_t size);
void *allocate_shared(size_t size); // On the host, for every GPU.
void *map_pages(size_t size);
void *lock(void *pages, size_t size);
hsa_amd_memory_pool_access_t pool_access(Node from, Node owner);
hsa_signal_t new_signal(hsa_signal_value_t value);
void await(hsa_signal_t signal);
bool stays_pending(hsa_signal_t signal);
hsa_signal_t copy(void *to, Node to_node, const void *from, Node from_node, size_t size, const hsa_signal_t *after);
hsa_signal_t upload(void *to, const void *from, size_t size);
hsa_signal_t download(void *to, const void *from, size_t size);
void scribble(uint8_t *bytes, size_t size);

// queue.c
typedef union {
    uint32_t first_word;
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
} Packet;

extern hsa_signal_t queue_failure; // Takes the status that a queue's error handler is given.

hsa_queue_t *new_queue(void);
Packet kernel_packet(const char *name, uint32_t items, void *data, uint32_t value);
Packet barrier_packet(hsa_packet_type_t type, hsa_signal_t first, hsa_signal_t second);
Packet without_barrier_bit(Packet packet);
hsa_signal_t submit(hsa_queue_t *queue, Packet packet);
