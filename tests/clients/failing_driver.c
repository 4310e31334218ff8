/* Stands between the library and its driver or libc, and fails calls. Linked with the static library and --wrap. */
#include "failing_driver.h"
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

/* No call that can fail takes more, or any but integers and pointers. */
#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l
typedef uintptr_t word;
typedef word (*function)(PARAMETERS);

enum { MOST_FUNCTIONS = 256, VK_NO_MEMORY = -1, CL_NO_MEMORY = -6, HSA_NO_MEMORY = 0x1008, NEVER = 0 };

static const struct rule {
    const char *prefix;
    int32_t failure;
    /* Which parameter, from 1, takes the status of a call that returns a handle. */
    int status_parameter;
    /* To the count of live objects. */
    int change;
} rules[] = {
    {"pthread_create", EAGAIN, 0, 0}, {"mmap", -1, 0, 0},

    {"vkAllocateMemory", VK_NO_MEMORY, 0, 1}, {"vkFreeMemory", NEVER, 0, -1},
    {"vkCreate", VK_NO_MEMORY, 0, 1}, {"vkDestroy", NEVER, 0, -1},
    {"vkAllocate", VK_NO_MEMORY, 0, 0}, {"vkBind", VK_NO_MEMORY, 0, 0}, {"vkMapMemory", VK_NO_MEMORY, 0, 0},
    {"vkBeginCommandBuffer", VK_NO_MEMORY, 0, 0}, {"vkEndCommandBuffer", VK_NO_MEMORY, 0, 0}, {"vkReset", VK_NO_MEMORY, 0, 0},
    {"vkQueueSubmit", VK_NO_MEMORY, 0, 0}, {"vkWaitForFences", VK_NO_MEMORY, 0, 0}, {"vkGetFenceStatus", VK_NO_MEMORY, 0, 0},
    {"vkGetQueryPoolResults", VK_NO_MEMORY, 0, 0}, {"vkGetPipelineCacheData", VK_NO_MEMORY, 0, 0},

    {"clCreateContext", CL_NO_MEMORY, 6, 1}, {"clCreateCommandQueue", CL_NO_MEMORY, 4, 1}, {"clCreateBufferWithProperties", CL_NO_MEMORY, 6, 1},
    {"clCreateBuffer", CL_NO_MEMORY, 5, 1}, {"clCreateSubBuffer", CL_NO_MEMORY, 5, 1}, {"clCreateImage", CL_NO_MEMORY, 6, 1},
    {"clCreateSampler", CL_NO_MEMORY, 5, 1}, {"clCreateProgramWithSource", CL_NO_MEMORY, 5, 1}, {"clCreateProgramWithBinary", CL_NO_MEMORY, 7, 1},
    {"clCreateKernelsInProgram", CL_NO_MEMORY, 0, 0}, {"clCreateKernel", CL_NO_MEMORY, 3, 1}, {"clEnqueueMapBuffer", CL_NO_MEMORY, 10, 0},
    {"clReleaseEvent", NEVER, 0, 0}, {"clRetainEvent", NEVER, 0, 0}, {"clRelease", NEVER, 0, -1}, {"clRetain", NEVER, 0, 1},
    {"clEnqueue", CL_NO_MEMORY, 0, 0}, {"clBuildProgram", CL_NO_MEMORY, 0, 0}, {"clSet", CL_NO_MEMORY, 0, 0}, {"clFlush", CL_NO_MEMORY, 0, 0},
    {"clWaitForEvents", CL_NO_MEMORY, 0, 0}, {"clGetEvent", CL_NO_MEMORY, 0, 0}, {"clGetProgram", CL_NO_MEMORY, 0, 0}, {"clGetKernel", CL_NO_MEMORY, 0, 0},

    {"hsa_queue_create", HSA_NO_MEMORY, 0, 1}, {"hsa_queue_destroy", NEVER, 0, -1}, {"hsa_signal_create", HSA_NO_MEMORY, 0, 1},
    {"hsa_amd_signal_create", HSA_NO_MEMORY, 0, 1}, {"hsa_signal_destroy", NEVER, 0, -1}, {"hsa_amd_memory_pool_allocate", HSA_NO_MEMORY, 0, 1},
    {"hsa_amd_memory_pool_free", NEVER, 0, -1}, {"hsa_amd_memory_lock", HSA_NO_MEMORY, 0, 1}, {"hsa_amd_memory_unlock", NEVER, 0, -1},
    {"hsa_executable_create", HSA_NO_MEMORY, 0, 1}, {"hsa_executable_destroy", NEVER, 0, -1}, {"hsa_code_object_reader_create", HSA_NO_MEMORY, 0, 1},
    {"hsa_code_object_reader_destroy", NEVER, 0, -1}, {"hsa_executable_", HSA_NO_MEMORY, 0, 0}, {"hsa_amd_agents_allow_access", HSA_NO_MEMORY, 0, 0},
    {"hsa_amd_memory_async_copy", HSA_NO_MEMORY, 0, 0}, {"hsa_amd_profiling_", HSA_NO_MEMORY, 0, 0}, {"hsa_amd_queue_set_priority", HSA_NO_MEMORY, 0, 0},
};

static struct {
    char name[64];
    function real;
    const struct rule *rule;
    atomic_long calls;
} known[MOST_FUNCTIONS];
static atomic_int known_count, victim = -1;
static atomic_long doomed_call, live_objects;

static word intercept(int index, PARAMETERS) {
    const struct rule *rule = known[index].rule;
    const word given[] = {0, ARGUMENTS};
    if (++known[index].calls == doomed_call && index == victim) {
        errno = ENOMEM;
        if (rule->status_parameter == 0) return (word)rule->failure;
        if (given[rule->status_parameter]) *(int32_t *)given[rule->status_parameter] = rule->failure;
        return 0;
    }
    const word result = known[index].real(ARGUMENTS);
    const int has_worked = rule->failure == NEVER || (rule->status_parameter ? result != 0 : (int32_t)result == 0);
    const word object = rule->prefix[0] == 'v' && strcmp(known[index].name, "vkDestroyDevice") ? b : a;
    if (has_worked && (rule->change > 0 || object)) live_objects += rule->change;
    return result;
}

#define SIXTEEN(X, high) X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7) \
    X(high##8) X(high##9) X(high##a) X(high##b) X(high##c) X(high##d) X(high##e) X(high##f)
#define EACH(X) SIXTEEN(X, 0x0) SIXTEEN(X, 0x1) SIXTEEN(X, 0x2) SIXTEEN(X, 0x3) SIXTEEN(X, 0x4) SIXTEEN(X, 0x5) SIXTEEN(X, 0x6) SIXTEEN(X, 0x7) \
    SIXTEEN(X, 0x8) SIXTEEN(X, 0x9) SIXTEEN(X, 0xa) SIXTEEN(X, 0xb) SIXTEEN(X, 0xc) SIXTEEN(X, 0xd) SIXTEEN(X, 0xe) SIXTEEN(X, 0xf)
#define DEFINE(index) static word stand_in_##index(PARAMETERS) { return intercept(index, ARGUMENTS); }
#define NAME(index) stand_in_##index,
EACH(DEFINE)
static const function stand_ins[MOST_FUNCTIONS] = {EACH(NAME)};

static function wrap(const char *name, function real);

static function real_instance_lookup, real_device_lookup;
static word look_up_in_instance(PARAMETERS) { return (word)wrap((const char *)b, (function)real_instance_lookup(ARGUMENTS)); }
static word look_up_in_device(PARAMETERS) { return (word)wrap((const char *)b, (function)real_device_lookup(ARGUMENTS)); }

static function wrap(const char *name, function real) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!real) return NULL;
    if (!strcmp(name, "vkGetInstanceProcAddr")) return real_instance_lookup = real, look_up_in_instance;
    if (!strcmp(name, "vkGetDeviceProcAddr")) return real_device_lookup = real, look_up_in_device;
    const struct rule *rule = rules, *end = rules + sizeof rules / sizeof *rules;
    while (rule < end && strncmp(name, rule->prefix, strlen(rule->prefix))) rule++;
    if (rule == end) return real;
    pthread_mutex_lock(&lock);
    int index = 0;
    while (index < known_count && strcmp(known[index].name, name)) index++;
    if (index == MOST_FUNCTIONS) __builtin_trap();
    if (index == known_count) strncpy(known[index].name, name, sizeof known->name - 1), known[index].rule = rule, known[index].real = real, known_count++;
    pthread_mutex_unlock(&lock);
    return stand_ins[index];
}

function __real_dlsym(void *library, const char *name);
function __wrap_dlsym(void *library, const char *name) { return wrap(name, __real_dlsym(library, name)); }

word __real_pthread_create(PARAMETERS), __real_mmap64(PARAMETERS);
word __wrap_pthread_create(PARAMETERS) { return wrap("pthread_create", __real_pthread_create)(ARGUMENTS); }
word __wrap_mmap64(PARAMETERS) { return wrap("mmap", __real_mmap64)(ARGUMENTS); }

static atomic_size_t least_refused = SIZE_MAX, most_refused;
static int is_refused(size_t size) { return least_refused <= size && size <= most_refused; }
void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
int __real_posix_memalign(void **, size_t, size_t);
void *__wrap_malloc(size_t size) { return is_refused(size) ? NULL : __real_malloc(size); }
void *__wrap_calloc(size_t count, size_t size) { return is_refused(count * size) ? NULL : __real_calloc(count, size); }
void *__wrap_realloc(void *old, size_t size) { return is_refused(size) ? NULL : __real_realloc(old, size); }
int __wrap_posix_memalign(void **out, size_t alignment, size_t size) { return is_refused(size) ? ENOMEM : __real_posix_memalign(out, alignment, size); }
void host_refuse(size_t least, size_t most) { least_refused = least; most_refused = most; }

int driver_functions(void) { return known_count; }
const char *driver_function_name(int index) { return known[index].name; }
long driver_calls_that_can_fail(int index) { return known[index].rule->failure == NEVER ? 0 : known[index].calls; }
long driver_live_objects(void) { return live_objects; }

void driver_fail(int index, long call) {
    for (int each = 0; each < known_count; each++) known[each].calls = 0;
    victim = index;
    doomed_call = call;
}
