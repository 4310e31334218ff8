// scenarios NAME [BUG]: runs scenario_NAME, which is correct unless a bug is planted in it.
#include "rocr.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static const char *planted_bug = "";

void check(bool holds, const char *condition, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
        _exit(1);
    }
}

bool planted(const char *bug) { return strcmp(bug, planted_bug) == 0; }

static void *find(const char *name) {
    void *function = dlsym(RTLD_DEFAULT, name);
    CHECK(function != NULL);
    return function;
}

uint64_t count(const char *name) { return ((uint64_t(*)(const char *))find("hsa_model_count"))(name); }

void inject(const char *what, uint64_t after) {
    ((void (*)(const char *, uint64_t))find("hsa_model_inject"))(what, after);
}

double seconds(int clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    CHECK(argc >= 2);
    if (argc > 2) planted_bug = argv[2];
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm(25);
    char name[64];
    snprintf(name, sizeof name, "scenario_%s", argv[1]);
    ((void (*)(void))find(name))();
    // ROCr is left running, with its queues.
    return 0;
}
