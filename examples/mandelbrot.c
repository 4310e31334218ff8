/* Renders a part of the Mandelbrot set on the GPU, shows it in the terminal and saves it as a PNG. */
#include "check.h"
#include <png.h>
#include <unistd.h>

enum { WIDTH = 1920, HEIGHT = 1080, GROUP = 16, PREVIEW_STEP = 24 };

static uint8_t pixels[HEIGHT][WIDTH][4];

/* Two pixels a character: its upper half in the foreground colour, its lower in the background's. */
static void preview(void) {
    for (int y = 0; y + PREVIEW_STEP < HEIGHT; y += 2 * PREVIEW_STEP) {
        for (int x = 0; x < WIDTH; x += PREVIEW_STEP) {
            const uint8_t *top = pixels[y][x], *bottom = pixels[y + PREVIEW_STEP][x];
            printf("\033[38;2;%d;%d;%d;48;2;%d;%d;%dm▀", top[0], top[1], top[2], bottom[0], bottom[1], bottom[2]);
        }
        puts("\033[0m");
    }
}

int main(int argc, char **argv) {
    if (argc != 3) return fprintf(stderr, "usage: %s KERNEL.spv PICTURE.png\n", argv[0]), 2;
    gp_device *device;
    gp_queue *queue;
    gp_module *module;
    gp_kernel *kernel;
    gp_buffer *picture;
    gp_device_info info = {.struct_size = sizeof info};
    check(gp_device_open(NULL, &device));
    check(gp_device_get_info(device, &info));
    check(gp_queue_create(device, NULL, &queue));
    check(gp_module_load(device, argv[1], NULL, &module));
    check(gp_kernel_create(module, NULL, NULL, &kernel));
    check(gp_buffer_create(device, sizeof pixels, NULL, &picture));

    const struct { uint32_t size[2]; float centre[2], step; } view = {{WIDTH, HEIGHT}, {-0.7453f, 0.1127f}, 6e-6f};
    const gp_arg args[] = {gp_arg_buffer(0, picture), gp_arg_bytes(GP_PUSH, &view, sizeof view)};
    const uint64_t start = gp_clock();
    check(gp_launch(queue, kernel, (WIDTH + GROUP - 1) / GROUP, (HEIGHT + GROUP - 1) / GROUP, 1, args, 2));
    check(gp_read(queue, picture, 0, pixels, sizeof pixels));
    const double elapsed = (double)(gp_clock() - start) / 1e6;

    void *handles[] = {picture, kernel, module, queue, device};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) gp_release(handles[i]);

    png_image png = {.version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGBA};
    if (!png_image_write_to_file(&png, argv[2], 0, pixels, 0, NULL)) return fprintf(stderr, "%s: %s\n", argv[2], png.message), 1;
    if (isatty(STDOUT_FILENO)) preview();
    printf("Rendered %d x %d pixels in %.1f ms on %s, %s. Saved as %s\n", WIDTH, HEIGHT, elapsed, info.selector, info.name, argv[2]);
    return 0;
}
