/* A client whose header had shorter structs. Each ends where its page does, so that a byte too many is a crash. */
#define _DEFAULT_SOURCE
#include "../../examples/check.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Of a struct that stops before `field`. */
#define SHORT(type, field, ...) ((type *)shortened(&(type){.struct_size = offsetof(type, field), __VA_ARGS__}, offsetof(type, field)))

static void *shortened(const void *whole, size_t size) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE)) abort();
    return memcpy(pages + page - size, whole, size);
}

int main(void) {
    static const char source[] = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;"
                                 "@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= 2; }";
    uint32_t words[] = {1, 2, 3, 4};
    gp_device *device;
    gp_queue *queue;
    gp_module *module;
    gp_kernel *kernel;
    gp_buffer *buffer;
    gp_image *image;
    check(gp_device_open(NULL, &device));
    check(gp_queue_create(device, SHORT(gp_queue_desc, priority, .priority = 9), &queue));
    check(gp_queue_set_schedule(queue, SHORT(gp_schedule, deadline_ns, .priority = 1, .share = 99999)));
    check(gp_module_create(device, source, sizeof source, SHORT(gp_module_desc, flags, .format = GP_FORMAT_WGSL), &module));
    check(gp_kernel_create(module, NULL, SHORT(gp_kernel_desc, constants, .workgroup_size = {4}), &kernel));
    check(gp_buffer_create(device, sizeof words, SHORT(gp_buffer_desc, label, .data = words), &buffer));
    check(gp_image_create(device, SHORT(gp_image_desc, buffer, .kind = GP_IMAGE_2D, .format = {GP_CHANNELS_R, GP_ENCODING_UINT, 8}, .size = {3, 2}), &image));
    check(gp_launch(queue, kernel, 1, 1, 1, (gp_arg[]){gp_arg_buffer(0, buffer)}, 1));
    check(gp_read(queue, buffer, 0, words, sizeof words));

    gp_device_info *info = SHORT(gp_device_info, name, .kind = 0);
    gp_binding_info *binding = SHORT(gp_binding_info, name, .kind = 0);
    check(gp_device_get_info(device, info));
    check(gp_kernel_get_binding(kernel, 0, binding));
    const int is_right = words[3] == 8 && info->kind != 0 && strstr(info->selector, info->backend) && binding->kind == GP_BINDING_STORAGE;
    void *handles[] = {image, buffer, kernel, module, queue, device};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) gp_release(handles[i]);
    return !is_right;
}
