/* Shares an image with OpenGL, with no window: each draws a half of it, and both then see the whole. */
#include "check.h"
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
/* Needs the types of the one above. */
#include <GLES2/gl2ext.h>
#include <string.h>

#define EXTENSION(type, name) const type name = (type)eglGetProcAddress(#name)

enum { WIDTH = 640, HEIGHT = 480, MAX_DEVICES = 16 };

static uint8_t seen_by_opengl[HEIGHT][WIDTH][4], seen_by_gpuproxy[HEIGHT][WIDTH][4];

/* Makes a context current on the device that has this UUID, since only that one can import the memory. */
static EGLDisplay start_opengl(const uint8_t uuid[16]) {
    EXTENSION(PFNEGLQUERYDEVICESEXTPROC, eglQueryDevicesEXT);
    EXTENSION(PFNGLGETUNSIGNEDBYTEI_VEXTPROC, glGetUnsignedBytei_vEXT);
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (eglQueryDevicesEXT) eglQueryDevicesEXT(MAX_DEVICES, devices, &count);
    for (EGLint index = 0; index < count; index++) {
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[index], NULL);
        if (!eglInitialize(display, NULL, NULL)) continue;
        const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
        uint8_t its_uuid[16] = {0};
        if (eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, EGL_NO_CONFIG_KHR, NULL, version))) {
            glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, its_uuid);
            if (memcmp(uuid, its_uuid, sizeof its_uuid) == 0) return display;
        }
        eglTerminate(display);
    }
    fputs("OpenGL cannot import this device's memory\n", stderr);
    exit(1);
}

/* OpenGL takes the descriptor, and closes it. */
static void draw_into(const gp_shared_memory *shared) {
    EXTENSION(PFNGLCREATEMEMORYOBJECTSEXTPROC, glCreateMemoryObjectsEXT);
    EXTENSION(PFNGLMEMORYOBJECTPARAMETERIVEXTPROC, glMemoryObjectParameterivEXT);
    EXTENSION(PFNGLIMPORTMEMORYFDEXTPROC, glImportMemoryFdEXT);
    EXTENSION(PFNGLTEXSTORAGEMEM2DEXTPROC, glTexStorageMem2DEXT);
    const GLint dedicated = (shared->flags & GP_SHARED_DEDICATED) != 0;
    GLuint memory, texture, framebuffer;
    glCreateMemoryObjectsEXT(1, &memory);
    glMemoryObjectParameterivEXT(memory, GL_DEDICATED_MEMORY_OBJECT_EXT, &dedicated);
    glImportMemoryFdEXT(memory, shared->size, GL_HANDLE_TYPE_OPAQUE_FD_EXT, shared->fd);
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorageMem2DEXT(GL_TEXTURE_2D, 1, GL_RGBA8, WIDTH, HEIGHT, memory, 0);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
}

int main(void) {
    gp_device *device;
    gp_queue *queue;
    gp_image *image;
    gp_native native = {.struct_size = sizeof native};
    gp_shared_memory shared = {.struct_size = sizeof shared};
    const gp_image_desc shape = {
        .kind = GP_IMAGE_2D, .format = {GP_CHANNELS_RGBA, GP_ENCODING_UNORM, 8}, .size = {WIDTH, HEIGHT}, .flags = GP_EXPORTABLE};
    check(gp_device_open(NULL, &device));
    check(gp_get_native(device, &native));
    check(gp_queue_create(device, NULL, &queue));
    check(gp_image_create(device, &shape, &image));
    check(gp_export_memory(image, &shared));
    EGLDisplay display = start_opengl(native.uuid);
    draw_into(&shared);

    check(gp_fill_image(queue, image, &(gp_area){.extent = {WIDTH / 2, HEIGHT, 1}}, (double[]){1, 0, 0, 1}));
    check(gp_release_external(queue, image));
    check(gp_queue_finish(queue));

    glEnable(GL_SCISSOR_TEST);
    glScissor(WIDTH / 2, 0, WIDTH / 2, HEIGHT);
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, seen_by_opengl);
    glFinish();

    check(gp_acquire_external(queue, image));
    check(gp_read_image(queue, image, NULL, seen_by_gpuproxy, NULL));
    const uint8_t *left = seen_by_gpuproxy[HEIGHT - 1][0], *right = seen_by_gpuproxy[HEIGHT - 1][WIDTH - 1];
    const int agree = memcmp(seen_by_opengl, seen_by_gpuproxy, sizeof seen_by_opengl) == 0;
    printf("left %d %d %d, right %d %d %d; %s %s\n", left[0], left[1], left[2], right[0], right[1], right[2],
           agree ? "the same on" : "different on", (const char *)glGetString(GL_RENDERER));

    eglTerminate(display);
    void *handles[] = {image, queue, device};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) gp_release(handles[i]);
    return !agree;
}
