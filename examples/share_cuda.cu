// Shares a buffer with CUDA. A semaphore passes it there and back, so the host waits only for the result.
#include "check.h"
#include <cstring>
#include <unistd.h>
#include <vector>

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    exit(1);
}

__global__ void add_index(uint32_t *values) {
    const uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
    values[index] += index;
}

// Only the same GPU can import the memory.
static void select_cuda_device(const uint8_t uuid[16]) {
    for (int index = 0;; index++) {
        cudaDeviceProp properties;
        check(cudaGetDeviceProperties(&properties, index));
        if (memcmp(properties.uuid.bytes, uuid, 16) == 0) return check(cudaSetDevice(index));
    }
}

int main() {
    const uint32_t count = 1 << 24, start = 7;
    const uint64_t size = count * sizeof start;
    gp_device *device;
    gp_queue *queue;
    gp_buffer *buffer;
    gp_native native = {};
    gp_shared_memory shared = {};
    gp_buffer_desc exportable = {};
    exportable.flags = GP_EXPORTABLE;
    check(gp_device_open(NULL, &device));
    check(gp_get_native(device, &native));
    check(gp_queue_create(device, NULL, &queue));
    check(gp_buffer_create(device, size, &exportable, &buffer));
    check(gp_export_memory(buffer, &shared));
    select_cuda_device(native.uuid);

    // CUDA takes each descriptor, and closes it.
    cudaExternalMemory_t memory;
    cudaExternalMemoryHandleDesc memory_handle = {};
    memory_handle.type = cudaExternalMemoryHandleTypeOpaqueFd;
    memory_handle.handle.fd = shared.fd;
    memory_handle.size = shared.size;
    memory_handle.flags = shared.flags & GP_SHARED_DEDICATED ? cudaExternalMemoryDedicated : 0;
    cudaExternalMemoryBufferDesc whole = {};
    whole.size = size;
    uint32_t *values;
    check(cudaImportExternalMemory(&memory, &memory_handle));
    check(cudaExternalMemoryGetMappedBuffer((void **)&values, memory, &whole));

    gp_event *filled, *added;
    int semaphore_fd;
    check(gp_fill(queue, buffer, 0, size, &start, sizeof start));
    check(gp_release_external(queue, buffer));
    check(gp_queue_record(queue, &filled));
    check(gp_event_export(filled, GP_EVENT_FD_SEMAPHORE, &semaphore_fd));

    cudaExternalSemaphore_t semaphore;
    cudaExternalSemaphoreHandleDesc semaphore_handle = {};
    semaphore_handle.type = cudaExternalSemaphoreHandleTypeOpaqueFd;
    semaphore_handle.handle.fd = dup(semaphore_fd);
    const cudaExternalSemaphoreWaitParams wait = {};
    const cudaExternalSemaphoreSignalParams signal = {};
    check(cudaImportExternalSemaphore(&semaphore, &semaphore_handle));
    check(cudaWaitExternalSemaphoresAsync(&semaphore, &wait, 1));
    add_index<<<count / 256, 256>>>(values);
    check(cudaSignalExternalSemaphoresAsync(&semaphore, &signal, 1));

    std::vector<uint32_t> result(count);
    check(gp_event_import(device, GP_EVENT_FD_SEMAPHORE, semaphore_fd, &added));
    check(gp_queue_wait(queue, added));
    check(gp_acquire_external(queue, buffer));
    check(gp_read(queue, buffer, 0, result.data(), size));

    uint32_t right = 0;
    for (uint32_t index = 0; index < count; index++) right += result[index] == start + index;
    printf("%u of %u values are right\n", right, count);

    close(semaphore_fd);
    check(cudaFree(values));
    check(cudaDestroyExternalSemaphore(semaphore));
    check(cudaDestroyExternalMemory(memory));
    void *handles[] = {added, filled, buffer, queue, device};
    for (void *handle : handles) gp_release(handle);
    return right != count;
}
