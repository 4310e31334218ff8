/* Releases its handles in the order of their making while work is queued, some of it held by the scheduler, and exits at once.
 * With an argument, it releases nothing. */
#include <gpuproxy.h>
#include <stdio.h>

int main(int argc, char **argv) {
    (void)argv;
    const uint64_t size = 1 << 20;
    gp_device *device = NULL;
    gp_queue *queue = NULL, *background = NULL;
    gp_buffer *buffer = NULL;
    gp_status status = gp_device_open(NULL, &device);
    if (!status) status = gp_queue_create(device, NULL, &queue);
    if (!status) status = gp_queue_create(device, &(gp_queue_desc){.priority = -1}, &background);
    if (!status) status = gp_buffer_create(device, size, NULL, &buffer);
    for (int round = 0; round < 100 && !status; round++)
        status = gp_fill(round % 2 ? queue : background, buffer, 0, size, &round, sizeof round);
    if (status) return fprintf(stderr, "%s: %s\n", gp_status_name(status), gp_last_error()), 1;
    if (argc > 1) return 0;
    gp_release(device);
    gp_release(background);
    gp_release(queue);
    gp_release(buffer);
    return 0;
}
