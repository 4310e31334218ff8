// Start-up, settings, child processes and sleeping.
#include "rocr.h"
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void round_trip(void) {
    uint8_t *host = allocate_shared(8 * KIB), *device = allocate(gpus[0], 4 * KIB);
    scribble(host, 4 * KIB);
    await(upload(device, host, 4 * KIB));
    await(download(host + 4 * KIB, device, 4 * KIB));
    CHECK(memcmp(host, host + 4 * KIB, 4 * KIB) == 0);
}

void scenario_describe(void) {
    start();
    printf("%u GPUs", gpu_count);
    for (unsigned i = 0; i < gpu_count; i++) {
        char name[64];
        size_t size;
        OK(hsa_agent_get_info(gpus[i].agent, HSA_AGENT_INFO_NAME, name));
        OK(hsa_amd_memory_pool_get_info(gpus[i].pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size));
        printf(", %s %zu MiB", name, size / MIB);
        if (pool_access(cpu, gpus[i]) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED) printf(" host");
        if (gpu_count == 2 && pool_access(gpus[1 - i], gpus[i]) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
            printf(" peer");
    }
}

void scenario_no_threads(void) {
    CHECK(close(open("/dev/kfd", O_RDWR)) == 0);
    DIR *threads = opendir("/proc/self/task");
    int entries = 0;
    while (readdir(threads)) entries++;
    closedir(threads);
    CHECK(entries == 3); // With "." and "..".
}

static void await_child(void) {
    int status;
    CHECK(wait(&status) > 0 && status == 0);
}

void scenario_children(void) {
    CHECK(open("/dev/kfd", O_RDWR) >= 0);
    bool is_child = fork() == 0;
    start();
    allocate(gpus[0], 5 * GIB); // Only one would fit in a GPU that they shared.
    round_trip();
    if (is_child) return;
    await_child();
    if (fork() == 0) {
        CHECK(count("allocations") == 0);
        execl("/proc/self/exe", "scenarios", "linear_copies", NULL);
        _exit(1);
    }
    await_child();
    round_trip();
}

void scenario_sleeping(void) {
    start();
    round_trip();
    new_queue();
    hsa_signal_t gate = new_signal(1);
    hsa_signal_t gated = copy(allocate(gpus[0], KIB), gpus[0], allocate_shared(KIB), cpu, KIB, &gate);
    usleep(200 * 1000);
    double busy = seconds(CLOCK_PROCESS_CPUTIME_ID), begin = seconds(CLOCK_MONOTONIC);
    uint64_t waits = count("event_waits");
    for (int i = 0; i < 10; i++) CHECK(stays_pending(gated));
    CHECK(count("event_waits") > waits);
    // ROCr itself spins for the first and last part of each wait.
    CHECK(seconds(CLOCK_PROCESS_CPUTIME_ID) - busy < 0.2 * (seconds(CLOCK_MONOTONIC) - begin));
    hsa_signal_store_screlease(gate, 0);
    await(gated);
}

void scenario_signal_pool(void) {
    start();
    OK(hsa_signal_destroy(new_signal(0)));
    uint64_t events = count("events_created"), ioctls = count("ioctls");
    new_signal(0);
    CHECK(count("events_created") == events && count("ioctls") == ioctls);
    // The pool is now empty, so a new signal shows.
    OK(hsa_signal_destroy(new_signal(0)));
    CHECK(count("events_created") == events + 1 && count("ioctls") > ioctls);
}
