/* Sharpens a PNG photo. */
#include "check.h"
#include "sharpen.spv.h"
#include <png.h>

enum { GROUP = 16 };

int main(int argc, char **argv) {
    if (argc != 3) return fprintf(stderr, "usage: %s PHOTO.png RESULT.png\n", argv[0]), 2;
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, argv[1])) return fprintf(stderr, "%s: %s\n", argv[1], png.message), 1;
    png.format = PNG_FORMAT_RGBA;
    void *pixels = malloc((size_t)png.width * png.height * 4);
    if (!png_image_finish_read(&png, NULL, pixels, 0, NULL)) return free(pixels), fprintf(stderr, "%s: %s\n", argv[1], png.message), 1;

    gp_device *device;
    gp_queue *queue;
    gp_module *module;
    gp_kernel *kernel;
    gp_image *photo, *sharpened;
    const gp_image_desc shape = {.kind = GP_IMAGE_2D, .format = {GP_CHANNELS_RGBA, GP_ENCODING_UNORM, 8}, .size = {png.width, png.height}};
    check(gp_device_open(NULL, &device));
    check(gp_queue_create(device, NULL, &queue));
    check(gp_module_create(device, sharpen_spv, sizeof sharpen_spv, NULL, &module));
    check(gp_kernel_create(module, NULL, NULL, &kernel));
    check(gp_image_create(device, &shape, &photo));
    check(gp_image_create(device, &shape, &sharpened));

    const gp_sampler smooth = {.filter = GP_FILTER_LINEAR, .address = {GP_ADDRESS_CLAMP_TO_EDGE}};
    const gp_arg args[] = {gp_arg_image(0, photo), gp_arg_sampler(0, &smooth), gp_arg_image(1, sharpened)};
    check(gp_write_image(queue, photo, NULL, pixels, NULL));
    check(gp_launch(queue, kernel, (png.width + GROUP - 1) / GROUP, (png.height + GROUP - 1) / GROUP, 1, args, 3));
    check(gp_read_image(queue, sharpened, NULL, pixels, NULL));

    void *handles[] = {sharpened, photo, kernel, module, queue, device};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) gp_release(handles[i]);
    const int saved = png_image_write_to_file(&png, argv[2], 0, pixels, 0, NULL);
    free(pixels);
    if (!saved) return fprintf(stderr, "%s: %s\n", argv[2], png.message), 1;
    printf("Sharpened %u x %u pixels. Saved as %s\n", png.width, png.height, argv[2]);
    return 0;
}
