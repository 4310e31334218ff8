/* Loads and unloads the library again and again, each time with work in flight, on threads that end after that. */
#include <dlfcn.h>
#include <gpuproxy.h>
#include <pthread.h>
#include <stdio.h>

#define CALL(name, ...) (*(__typeof__(name) **)&(void *){dlsym(library, #name)})(__VA_ARGS__)

static void *use(void *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library) return dlerror();
    gp_device *device = NULL;
    gp_queue *queue = NULL;
    gp_buffer *buffer = NULL;
    /* This leaves the thread a message to free. */
    gp_status status = CALL(gp_queue_finish, NULL) != GP_ERROR_NULL_HANDLE;
    if (!status) status = CALL(gp_device_open, NULL, &device);
    if (!status) status = CALL(gp_queue_create, device, NULL, &queue);
    if (!status) status = CALL(gp_buffer_create, device, 1 << 18, NULL, &buffer);
    for (int round = 0; round < 10 && !status; round++) status = CALL(gp_fill, queue, buffer, 0, 1 << 18, &round, sizeof round);
    if (status) fprintf(stderr, "%s\n", CALL(gp_last_error, ));
    void *handles[] = {buffer, queue, device};
    for (int i = 0; i < 3; i++) CALL(gp_release, handles[i]);
    return dlclose(library) || status ? "it failed" : NULL;
}

int main(int argc, char **argv) {
    void *failure = argc == 2 ? NULL : "usage: unload LIBRARY";
    for (int round = 0; round < 10 && !failure; round++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, use, argv[1]) || pthread_join(thread, &failure)) return 1;
    }
    if (failure) fprintf(stderr, "%s\n", (char *)failure);
    return failure != NULL;
}
