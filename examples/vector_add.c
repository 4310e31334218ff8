#include <gpuproxy.h>
#include <stdio.h>
#define TRY(call) if (call) return fprintf(stderr, "%s\n", gp_last_error()), 1

int main(void) {
    float a[] = {1, 2, 3, 4}, b[] = {10, 20, 30, 40};
    gp_device *device; gp_queue *queue; gp_module *module; gp_kernel *kernel; gp_buffer *x, *y;
    TRY(gp_device_open(NULL, &device));
    TRY(gp_queue_create(device, NULL, &queue));
    TRY(gp_module_load(device, "vector_add.spv", NULL, &module));
    TRY(gp_kernel_create(module, NULL, NULL, &kernel));
    TRY(gp_buffer_create(device, sizeof a, &(gp_buffer_desc){.data = a}, &x));
    TRY(gp_buffer_create(device, sizeof b, &(gp_buffer_desc){.data = b}, &y));
    TRY(gp_launch(queue, kernel, 1, 1, 1, (gp_arg[]){gp_arg_buffer(0, x), gp_arg_buffer(1, y)}, 2));
    TRY(gp_read(queue, y, 0, b, sizeof b));
    printf("%g %g %g %g\n", b[0], b[1], b[2], b[3]);
    void *handles[] = {x, y, kernel, module, queue, device};
    for (int i = 0; i < 6; i++) gp_release(handles[i]);
}
