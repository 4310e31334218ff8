// A DMA queue made without ROCr, for the packets that ROCr never sends.
#include "rocr.h"
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define ADDRESS(pointer) (uint32_t)(uintptr_t)(pointer), (uint32_t)((uintptr_t)(pointer) >> 32)

typedef struct {
    void *ring, *write_pointer, *read_pointer;
    uint64_t doorbell_offset;
    uint32_t ring_size, gpu_id, type, percentage, priority, id;
    uint64_t unused[4];
} CreateQueue;

static void run_packets(const uint32_t *words, size_t size) {
    enum { FIRST_GPU_ID = 0x1030, SDMA = 1 };
    uint64_t *pointers = allocate_shared(KIB), *ring = allocate_shared(4 * KIB);
    pointers[0] = pointers[1] = 0;
    CreateQueue queue = {.ring = ring, .write_pointer = &pointers[0], .read_pointer = &pointers[1],
                         .ring_size = 4 * KIB, .gpu_id = FIRST_GPU_ID, .type = SDMA, .percentage = 100};
    int kfd = open("/dev/kfd", O_RDWR);
    CHECK(ioctl(kfd, _IOWR('K', planted("unknown_ioctl") ? 0x7f : 0x02, CreateQueue), &queue) == 0);
    size_t in_page = queue.doorbell_offset % (4 * KIB);
    uint64_t *doorbells = mmap(NULL, 4 * KIB, PROT_WRITE, MAP_SHARED, kfd, queue.doorbell_offset - in_page);
    CHECK(doorbells != MAP_FAILED);
    memcpy(ring, words, size);
    __atomic_store_n(&doorbells[in_page / 8], size - (planted("early_doorbell") ? 4 : 0), __ATOMIC_RELEASE);
    while (__atomic_load_n(&pointers[1], __ATOMIC_ACQUIRE) != size) {}
}

void scenario_raw_dma_queue(void) {
    start();
    char *text = allocate_shared(KIB);
    memset(text, '.', 32);
    const uint32_t words[] = {
        // A nop, with a word to skip.
        planted("unknown_packet") ? 0xee : 1 << 16, 0xee,
        // A fill of two words, and one of three bytes.
        11 | 2u << 30, ADDRESS(text), 0x64636261, 4,
        11, ADDRESS(text + 9), 'x', 2,
        // Two rows of two bytes, from (1, 0) to (2, 1), with a pitch of four.
        1 | 4 << 8, ADDRESS(text + planted("misaligned_rect")), 1, 3 << 13, 0,
        ADDRESS(text + 16), 2 | 1 << 16, 3 << 13, 0, 1 | 1 << 16, 0,
    };
    run_packets(words, sizeof words);
    CHECK(memcmp(text, "abcdabcd.xxx..........bc..bc....", 32) == 0);
}
