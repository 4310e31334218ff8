/** @file
 * gpuproxy: runs one SPIR-V kernel on any GPU. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * A function that can fail returns a gp_status, and writes its outputs only on GP_OK.
 * Every handle can be used from any thread, and is freed by gp_release.
 * Option and info structs start with their own size, and only ever grow. Zero-initialise them: NULL, or a
 * zero field, is the default. A struct_size of zero stands for the struct as it was first published. */

#ifndef GPUPROXY_H
#define GPUPROXY_H

/* Generated from capi/src by `make header`. */

#include <stddef.h>
#include <stdint.h>

/// The slot of a binding outside descriptor set 0.
#define GP_SLOT(set, binding) ((uint32_t)(set) << 16 | (binding))

/// The device's own memory: the fastest for kernels.
#define GP_MEMORY_DEVICE 0

/// Pinned host memory. Transfers from and to its host pointer run at the link's full speed.
#define GP_MEMORY_HOST 1

/// Device memory that the host can address, or host memory where there is none. Host reads may be very slow.
#define GP_MEMORY_SHARED 2

#define GP_DEVICE_DISCRETE_GPU 1

#define GP_DEVICE_INTEGRATED_GPU 2

#define GP_DEVICE_CPU 3

#define GP_DEVICE_OTHER 4

#define GP_FEATURE_INT8 (1 << 0)

#define GP_FEATURE_INT16 (1 << 1)

#define GP_FEATURE_INT64 (1 << 2)

#define GP_FEATURE_FLOAT16 (1 << 3)

#define GP_FEATURE_FLOAT64 (1 << 4)

/// 8-bit values in storage buffers.
#define GP_FEATURE_STORAGE8 (1 << 5)

/// 16-bit values in storage buffers.
#define GP_FEATURE_STORAGE16 (1 << 6)

/// Subgroup arithmetic.
#define GP_FEATURE_SUBGROUPS (1 << 7)

#define GP_FEATURE_INT64_ATOMICS (1 << 8)

/// Atomic addition of 32-bit floats.
#define GP_FEATURE_FLOAT_ATOMICS (1 << 9)

/// The Vulkan memory model.
#define GP_FEATURE_MEMORY_MODEL (1 << 10)

#define GP_FEATURE_COOPERATIVE_MATRIX (1 << 11)

#define GP_FEATURE_INTEGER_DOT_PRODUCT (1 << 12)

/// Some of the event's commands are held on the host, or the host has not signalled it.
#define GP_STAGE_QUEUED 0

/// All of them have gone to their device.
#define GP_STAGE_SUBMITTED 1

#define GP_STAGE_COMPLETE 2

/// Each task starts when those that were begun or added before it are complete.
#define GP_GROUP_ORDERED (1 << 0)

#define GP_IMAGE_1D 1

/// A buffer's bytes, as texels.
#define GP_IMAGE_1D_BUFFER 2

#define GP_IMAGE_1D_ARRAY 3

#define GP_IMAGE_2D 4

#define GP_IMAGE_2D_ARRAY 5

#define GP_IMAGE_3D 6

#define GP_CHANNELS_R 1

#define GP_CHANNELS_RG 2

#define GP_CHANNELS_RGBA 3

/// With 8 bits.
#define GP_CHANNELS_BGRA 4

#define GP_CHANNELS_ALPHA 5

#define GP_CHANNELS_LUMINANCE 6

/// 16-bit unorm or 32-bit float.
#define GP_CHANNELS_DEPTH 7

/// Unorm, packed in 16 bits with blue lowest.
#define GP_CHANNELS_RGB565 8

/// Unorm or unsigned, packed in 32 bits with red lowest.
#define GP_CHANNELS_RGB10A2 9

#define GP_ENCODING_UNORM 1

#define GP_ENCODING_SNORM 2

#define GP_ENCODING_UINT 3

#define GP_ENCODING_SINT 4

/// With 16 or 32 bits.
#define GP_ENCODING_FLOAT 5

/// For 8-bit RGBA and BGRA.
#define GP_ENCODING_SRGB 6

/// Also a native kernel's global pointer.
#define GP_BINDING_STORAGE 1

/// Also a native kernel's constant pointer.
#define GP_BINDING_UNIFORM 2

/// Only native kernels have this and the next two.
#define GP_BINDING_LOCAL 3

#define GP_BINDING_VALUE 4

/// A native kernel's image, sampler or pipe, which cannot be passed.
#define GP_BINDING_OPAQUE 5

#define GP_BINDING_STORAGE_IMAGE 6

#define GP_BINDING_SAMPLED_IMAGE 7

#define GP_BINDING_SAMPLER 8

/// A sampled image with a sampler of its own, such as GLSL's sampler2D.
#define GP_BINDING_COMBINED_IMAGE 9

#define GP_ACCESS_READ (1 << 0)

#define GP_ACCESS_WRITE (1 << 1)

/// The slot of the push-constant block.
#define GP_PUSH UINT32_MAX

/// For a native kernel: one to three uint32_t, as bytes. With no size here, in the kernel or in its
/// gp_kernel_desc, the grid counts work-items and the driver groups them.
#define GP_WORKGROUP_SIZE (UINT32_MAX - 1)

/// For a native kernel: one to three uint64_t, as bytes, that are added to its global ids.
#define GP_GLOBAL_OFFSET (UINT32_MAX - 2)

#define GP_ARG_BUFFER 1

#define GP_ARG_RANGE 2

#define GP_ARG_BYTES 3

#define GP_ARG_LOCAL 4

#define GP_ARG_NULL 5

#define GP_ARG_POINTER 6

#define GP_ARG_IMAGE 7

#define GP_ARG_SAMPLER 8

#define GP_MAP_READ 1

/// For reading too.
#define GP_MAP_WRITE 2

/// For writing, with undefined contents to start with.
#define GP_MAP_DISCARD 3

/// SPIR-V of either flavour, an AMD code object, or what the extension of a loaded file says.
#define GP_FORMAT_DEFAULT 0

/// Vulkan-flavour SPIR-V, as GLSL, HLSL and Slang compile to.
#define GP_FORMAT_SPIRV 1

#define GP_FORMAT_WGSL 2

/// For the opencl and hsa backends. This and the rest are native: not portable, and without bounds checks.
#define GP_FORMAT_OPENCL_C 3

/// From gp_module_get_binary on the opencl backend, for the same kind of device.
#define GP_FORMAT_OPENCL_BINARY 4

/// OpenCL-flavour SPIR-V, where the driver takes it.
#define GP_FORMAT_KERNEL_SPIRV 5

/// For the hsa backend: of version 4 to 6, as its gp_module_get_binary gives.
#define GP_FORMAT_CODE_OBJECT 6

/// Lets kernels skip bounds checks. An access outside a binding is then undefined behaviour.
#define GP_MODULE_UNCHECKED (1 << 0)

/// Compiles OpenCL C to an object for gp_module_link, with no kernels of its own.
#define GP_MODULE_COMPILE_ONLY (1 << 1)

#define GP_TYPE_BOOL 1

#define GP_TYPE_INT 2

#define GP_TYPE_UINT 3

#define GP_TYPE_FLOAT 4

/// The id of a WGSL override that has none.
#define GP_NO_ID UINT32_MAX

#define GP_FILTER_NEAREST 0

/// Not for images of integers.
#define GP_FILTER_LINEAR 1

#define GP_ADDRESS_CLAMP_TO_EDGE 1

/// Zeros lie past the edge, with an alpha of 1 where the format has none.
#define GP_ADDRESS_BORDER 2

#define GP_ADDRESS_REPEAT 3

#define GP_ADDRESS_MIRRORED_REPEAT 4

/// Mirrored once, about zero, and then clamped to the edge.
#define GP_ADDRESS_MIRROR_ONCE 5

/// For the flags of gp_buffer_desc and gp_image_desc: it gets device memory of its own, for gp_export_memory.
#define GP_EXPORTABLE (1 << 0)

/// The memory was allocated for one buffer or image alone. All of gpuproxy's exports are.
#define GP_SHARED_DEDICATED (1 << 0)

/// It holds an image in the device's own layout. Otherwise it holds bytes, or an image's rows with no gaps.
#define GP_SHARED_TILED (1 << 1)

/// Readable once the event is complete, as a sync file or an eventfd becomes; a hang-up with nothing to read is a
/// failure. Works on every backend, and between any two.
#define GP_EVENT_FD_POLLABLE 1

/// A binary semaphore in the driver's opaque form, for which only the device waits.
#define GP_EVENT_FD_SEMAPHORE 2

/// (word & mask) == (value & mask)
#define GP_WAIT_EQUAL 0

/// (word & mask) >= (value & mask), unsigned
#define GP_WAIT_AT_LEAST 1

/// (word & value & mask) != 0
#define GP_WAIT_AND 2

/// (~(word | value) & mask) != 0
#define GP_WAIT_NOR 3

typedef struct gp_buffer gp_buffer;

/// An open device. It closes, after its work is done, when it and all made from it have been released.
typedef struct gp_device gp_device;

/// A point in a queue, or a completion that the host gives.
typedef struct gp_event gp_event;

/// Commands that are recorded once and replayed many times.
typedef struct gp_graph gp_graph;

/// Tasks on any queues and devices, which are waited for and depended on as a whole.
typedef struct gp_group gp_group;

typedef struct gp_image gp_image;

/// An entry point of a module, specialized and built.
typedef struct gp_kernel gp_kernel;

/// Code that kernels are made from.
typedef struct gp_module gp_module;

/// Commands take effect in the order given to their queue, and start without a flush or a poll.
typedef struct gp_queue gp_queue;

/// GP_OK, a negative GP_ERROR_*, or whatever gp_event_signal was given or a host function returned.
typedef int32_t gp_status;

typedef struct gp_buffer_desc {
  uint32_t struct_size;
  /// A GP_MEMORY_*.
  uint32_t placement;
  /// The initial contents, as many bytes as the buffer has.
  const void *data;
  /// Names the buffer in error messages.
  const char *label;
  /// GP_EXPORTABLE, or 0.
  uint64_t flags;
} gp_buffer_desc;

typedef struct gp_buffer_info {
  uint32_t struct_size;
  /// A GP_MEMORY_*.
  uint32_t placement;
  uint64_t size;
} gp_buffer_info;

typedef struct gp_device_info {
  uint32_t struct_size;
  /// A GP_DEVICE_*.
  uint32_t kind;
  /// Opens exactly this device.
  char selector[256];
  char backend[32];
  char name[256];
  char driver[256];
  /// GP_FEATURE_* bits.
  uint64_t features;
  uint64_t memory_size;
  /// The largest range that one storage binding can have; a buffer can be larger.
  uint64_t max_storage_range;
  uint64_t max_uniform_range;
  /// What the offset of a storage binding's range must be a multiple of. At most 256.
  uint32_t storage_alignment;
  uint32_t uniform_alignment;
  uint32_t max_storage_bindings;
  uint32_t max_uniform_bindings;
  uint32_t max_push_size;
  uint32_t max_shared_memory;
  uint32_t max_workgroup_size[3];
  uint32_t max_workgroup_invocations;
  uint32_t subgroup_size;
  /// The PCI vendor id, where there is one.
  uint32_t vendor_id;
  /// As storage_alignment, for a native kernel. It can be larger than 256.
  uint32_t native_alignment;
  /// Its multiprocessors, or a CPU's threads. A guess where the driver does not say.
  uint32_t compute_units;
  /// A device buffer can be larger, but no range given to a kernel can cross a multiple of this.
  uint64_t max_allocation;
} gp_device_info;

typedef struct gp_event_info {
  uint32_t struct_size;
  /// A GP_STAGE_*.
  uint32_t stage;
  /// What gp_event_wait would return at once.
  gp_status status;
  uint32_t reserved;
  /// Of the commands that a timed queue was given between its previous event and this one, on gp_clock: when the
  /// first was queued, left the queue and was reached by the device, and when the last ended. All are 0 unless
  /// there were such commands, and the status is GP_OK.
  uint64_t queued_ns;
  uint64_t submitted_ns;
  uint64_t start_ns;
  uint64_t end_ns;
} gp_event_info;

/// After a failure, gp_last_error has its cause.
typedef void (*gp_event_callback)(gp_status status, void *data);

/// An argument, made by one of the gp_arg_* functions. It names its slot: a binding in set 0,
/// GP_SLOT(set, binding), GP_PUSH, or the parameter's index in a native kernel.
/// Order is free, except that an array of bindings takes its slot once
/// for each element, in order. A slot that the kernel uses and the caller left out is an error; one that
/// the kernel does not use is ignored.
typedef struct gp_arg {
  uint32_t slot;
  /// A GP_ARG_*.
  uint32_t kind;
  const void *object;
  uint64_t offset;
  uint64_t size;
} gp_arg;

typedef struct gp_format {
  /// A GP_CHANNELS_*.
  uint32_t channels;
  /// A GP_ENCODING_*.
  uint32_t encoding;
  /// Of each channel: 8, 16 or 32, or 0 for the packed ones.
  uint32_t bits;
} gp_format;

typedef struct gp_image_desc {
  uint32_t struct_size;
  /// A GP_IMAGE_*.
  uint32_t kind;
  struct gp_format format;
  /// In texels. An array's layers are the axis after its last. A zero after the first axis is 1.
  uint32_t size[3];
  /// For GP_IMAGE_1D_BUFFER, the gp_buffer whose first bytes are the texels; if NULL, it gets its own.
  const void *buffer;
  /// GP_EXPORTABLE, or 0.
  uint64_t flags;
} gp_image_desc;

typedef struct gp_image_info {
  uint32_t struct_size;
  uint32_t kind;
  struct gp_format format;
  uint32_t size[3];
  /// In bytes.
  uint32_t texel_size;
  /// 1 if it is in the device's own layout. Any other image is kept in a buffer, and works the same.
  uint32_t is_hardware;
} gp_image_info;

/// A box of texels; NULL is the whole image. The other side of a transfer has a gp_layout, in which a row is
/// the box's width in bytes. Transfers keep the texels' bits exactly.
typedef struct gp_area {
  uint32_t origin[3];
  uint32_t extent[3];
} gp_area;

/// Where a rect lies in a buffer or in host memory. NULL is all zeros: at the start, with no gaps.
/// A rect's extent is the bytes of a row, the rows of a slice and the slices; with a zero among them nothing
/// is done. Any origin and pitch works, and the bytes between rows are never touched.
typedef struct gp_layout {
  /// In bytes, rows and slices.
  uint64_t origin[3];
  /// Zero stands for the bytes of a row.
  uint64_t row_pitch;
  /// Zero stands for the row pitch times the rows of a slice.
  uint64_t slice_pitch;
} gp_layout;

/// A value for a specialization constant, made by one of the gp_constant_* functions. It is converted to
/// the type that the kernel declares, or refused if it does not fit. An id that the module lacks is
/// ignored, since optimisers drop unused constants; a name that it lacks is an error.
typedef struct gp_constant {
  /// If NULL, the id is used.
  const char *name;
  uint32_t id;
  /// GP_TYPE_INT or GP_TYPE_FLOAT: which of the next two holds the value.
  uint32_t kind;
  int64_t integer;
  double real;
} gp_constant;

typedef struct gp_kernel_desc {
  uint32_t struct_size;
  /// Sets a native kernel's size, or the constants that a portable one sizes its workgroups by. An axis that
  /// the kernel fixes must agree. All zeros keeps the kernel's own size, and otherwise a zero is 1.
  /// For WGSL, set the override constant instead.
  uint32_t workgroup_size[3];
  const struct gp_constant *constants;
  size_t constant_count;
} gp_kernel_desc;

typedef struct gp_kernel_info {
  uint32_t struct_size;
  /// Zeros for a native kernel that has none yet.
  uint32_t workgroup_size[3];
  /// Of the bindings that the kernel uses, or a native kernel's parameters.
  uint32_t binding_count;
  /// In bytes; zero if it reads no push constants.
  uint32_t push_size;
  /// In bytes, for one workgroup.
  uint64_t shared_memory;
} gp_kernel_info;

typedef struct gp_binding_info {
  uint32_t struct_size;
  uint32_t slot;
  /// The least that can be bound: the block's bytes, without its runtime array. For a value, its size, or 0
  /// if the driver does not tell.
  uint64_t min_size;
  /// A GP_BINDING_*.
  uint32_t kind;
  /// GP_ACCESS_* bits.
  uint32_t access;
  /// 1, the length of an array of bindings, or 0 where the launch decides the length.
  uint32_t count;
  /// Empty where the module carries no names.
  char name[256];
  /// The GP_IMAGE_* that it takes, or 0.
  uint32_t image_kind;
} gp_binding_info;

/// How a kernel's samples read an image. It is no handle: give it to gp_arg_sampler as it is.
typedef struct gp_sampler {
  uint32_t struct_size;
  /// A GP_FILTER_*.
  uint32_t filter;
  /// A GP_ADDRESS_* for each axis. Zero takes the mode of the axis before, and clamps the first to its edge.
  uint32_t address[3];
  /// Unless 0, coordinates count texels, where otherwise they go from 0 to 1.
  uint32_t unnormalized;
} gp_sampler;

/// A file that OpenCL C can include.
typedef struct gp_header {
  const char *name;
  const char *text;
} gp_header;

typedef struct gp_module_desc {
  uint32_t struct_size;
  /// A GP_FORMAT_*.
  uint32_t format;
  /// GP_MODULE_* bits.
  uint64_t flags;
  /// For a native format: options for the driver's compiler.
  const char *options;
  const struct gp_header *headers;
  size_t header_count;
} gp_module_desc;

typedef struct gp_module_info {
  uint32_t struct_size;
  /// Of compute entry points.
  uint32_t entry_count;
  /// Of specialization constants, or WGSL overrides.
  uint32_t constant_count;
} gp_module_info;

typedef struct gp_entry_info {
  uint32_t struct_size;
  char name[256];
} gp_entry_info;

typedef struct gp_constant_info {
  uint32_t struct_size;
  uint32_t id;
  /// A GP_TYPE_*.
  uint32_t kind;
  uint32_t bits;
  /// Empty where the module carries no names.
  char name[256];
} gp_constant_info;

typedef struct gp_pointer_info {
  uint32_t struct_size;
  /// A GP_MEMORY_*.
  uint32_t placement;
  /// What gp_malloc gave or gp_host_register was given, or NULL for the host's ordinary memory.
  void *base;
  /// Of the whole allocation.
  uint64_t size;
} gp_pointer_info;

typedef struct gp_queue_desc {
  uint32_t struct_size;
  /// Higher runs first. See gp_schedule.
  int32_t priority;
} gp_queue_desc;

/// Higher priorities go first. Within a priority the earliest deadline does, and the rest divide the device's time.
typedef struct gp_schedule {
  uint32_t struct_size;
  int32_t priority;
  /// From this call, or 0 for none. It holds until it is set again, even once it has passed.
  uint64_t deadline_ns;
  /// The queue's weight, up to 10000. 0 asks for none, and counts as 100 beside a queue that does ask.
  uint32_t share;
  uint32_t reserved;
} gp_schedule;

/// Memory as an opaque file descriptor, which Vulkan, CUDA, OpenGL and OpenCL import on the same device.
typedef struct gp_shared_memory {
  uint32_t struct_size;
  /// Always the caller's to close, or to pass to an API that does.
  int32_t fd;
  /// Of the whole allocation, which may be more than the buffer's or the image's.
  uint64_t size;
  /// GP_SHARED_* bits.
  uint64_t flags;
} gp_shared_memory;

/// The driver's own objects, as their bits. Zero where the backend or the handle has none.
typedef struct gp_native {
  uint32_t struct_size;
  /// Of Vulkan.
  uint32_t queue_family;
  /// A VkInstance or a cl_platform_id.
  uint64_t platform;
  /// A VkPhysicalDevice, a cl_device_id or an hsa_agent_t.
  uint64_t device;
  /// A VkDevice or a cl_context.
  uint64_t context;
  /// A VkQueue, VkBuffer or VkImage; a cl_command_queue or cl_mem; an hsa_queue_t or a device address.
  uint64_t object;
  /// Where a buffer starts in that object, which other buffers may share.
  uint64_t offset;
  /// Names the device to other APIs.
  uint8_t uuid[16];
} gp_native;

/// Anything but GP_OK fails its queue, with that status.
typedef gp_status (*gp_host_function)(void *data);

#define GP_OK 0

/// A parameter has a value that makes no sense, such as a NULL pointer.
#define GP_ERROR_INVALID_VALUE -1

/// A handle is NULL.
#define GP_ERROR_NULL_HANDLE -2

/// A handle has been released, or never was one.
#define GP_ERROR_RELEASED_HANDLE -3

/// A handle is of another type.
#define GP_ERROR_WRONG_HANDLE_TYPE -4

/// A kernel, a module or a graph belongs to another open device, or an object is handed over on one.
#define GP_ERROR_WRONG_DEVICE -5

/// A range runs past its buffer's end, or an index past its list's.
#define GP_ERROR_OUT_OF_RANGE -6

/// The kernel uses a slot that the launch left out.
#define GP_ERROR_MISSING_ARGUMENT -7

/// An argument is not of the size that the kernel declares.
#define GP_ERROR_ARGUMENT_SIZE -8

/// The code is damaged, cut short or not in the stated format.
#define GP_ERROR_INVALID_MODULE -9

/// The module has no compute entry point.
#define GP_ERROR_NOT_COMPUTE -10

/// The driver could not build the kernel.
#define GP_ERROR_BUILD_FAILED -11

/// No entry point or constant has that name.
#define GP_ERROR_NOT_FOUND -12

/// The device or the library lacks a feature that is needed.
#define GP_ERROR_UNSUPPORTED -13

/// A limit of the device or the library is exceeded; the message names it.
#define GP_ERROR_LIMIT -14

/// The device or the host has no room.
#define GP_ERROR_OUT_OF_MEMORY -15

/// No driver with a usable device is installed; the message says what to install.
#define GP_ERROR_NO_DRIVER -16

/// No backend or device matches the selector; the message lists those that exist.
#define GP_ERROR_NO_DEVICE -17

/// A file, a pipe or a descriptor cannot be read, written or made.
#define GP_ERROR_IO -18

/// The event is not complete yet.
#define GP_ERROR_TIMEOUT -19

/// The device has failed. Release its objects; it can then be opened again.
#define GP_ERROR_DEVICE_LOST -20

/// What was waited for has been released: a host event unsignalled, a task unended, or a buffer.
#define GP_ERROR_ABANDONED -21

/// This process was forked after its parent loaded a driver.
#define GP_ERROR_FORKED -22

/// A fault in gpuproxy or the driver.
#define GP_ERROR_INTERNAL -23

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/// The buffer reads as zeros, unless it is given data. Its size may be zero.
gp_status gp_buffer_create(struct gp_device *device, uint64_t size, const struct gp_buffer_desc *desc, struct gp_buffer **out);

gp_status gp_buffer_get_info(struct gp_buffer *buffer, struct gp_buffer_info *out);

/// Where the host sees a host or shared buffer, until the buffer is released. The host and unfinished
/// commands must not touch the same bytes, unless both only read.
gp_status gp_buffer_host_pointer(struct gp_buffer *buffer, void **out);

/// How many devices there are, over every backend that has a driver. It may be zero.
gp_status gp_device_count(uint32_t *out);

/// Describes a device without opening it. The index is below gp_device_count.
gp_status gp_device_describe(uint32_t index, struct gp_device_info *out);

/// The selector is a backend, alone or with an index or a part of a device's name, in any letter case:
/// "vulkan", "opencl:1", "vulkan:H100". NULL takes GPUPROXY_BACKEND and GPUPROXY_DEVICE, else the best
/// device present, a GPU before a CPU. A name that matches nothing is an error, never another device.
/// "vulkan:rank", or ":rank" for any backend, gives each process of an MPI or Slurm job its own device.
/// "remote://host:port" and "unix:path" are the devices of a `gpuproxy serve`.
gp_status gp_device_open(const char *selector, struct gp_device **out);

gp_status gp_device_get_info(struct gp_device *device, struct gp_device_info *out);

/// An event that the host completes. Releasing it unsignalled fails its waiters with GP_ERROR_ABANDONED.
gp_status gp_event_create(struct gp_event **out);

/// Completes a host event, once. Anything but GP_OK fails what waits on it, with that status.
gp_status gp_event_signal(struct gp_event *event, gp_status result);

/// Returns the event's status, or GP_ERROR_TIMEOUT. A timeout of 0 only asks, and UINT64_MAX has no limit.
gp_status gp_event_wait(struct gp_event *event, uint64_t timeout_ns);

/// Waits until all are complete, even after a failure. Returns the status of the first in the list that failed.
gp_status gp_event_wait_all(struct gp_event *const *events, size_t count, uint64_t timeout_ns);

/// Gives the index of the first in the list that is complete, and returns GP_OK even if that one failed.
gp_status gp_event_wait_any(struct gp_event *const *events, size_t count, uint64_t timeout_ns, size_t *index);

/// Does not wait.
gp_status gp_event_get_info(struct gp_event *event, struct gp_event_info *out);

/// CLOCK_MONOTONIC, in nanoseconds.
uint64_t gp_clock(void);

/// Calls back exactly once, when the event is complete or has failed, on a thread of the library's. The callback
/// may block and use the library. Callbacks have no order among themselves.
gp_status gp_event_on_complete(struct gp_event *event, gp_event_callback callback, void *data);

/// An empty graph. It keeps whatever its commands use, until it is released.
gp_status gp_graph_create(struct gp_device *device, struct gp_graph **out);

/// A queue that adds its commands to the graph, and runs none. It refuses calls that wait, events, maps and
/// hand-overs. gp_write keeps its bytes as they are now; an async transfer borrows its memory in every replay.
gp_status gp_graph_recorder(struct gp_graph *graph, struct gp_queue **out);

/// Changes a launch for later replays. index counts the launches that the recorder was given, from 0. groups is NULL
/// or three counts. The slots that args do not name keep their arguments.
gp_status gp_graph_update(struct gp_graph *graph, uint32_t index, const uint32_t *groups, const struct gp_arg *args, size_t count);

/// Queues the graph's commands as they are now, on a queue of its device.
gp_status gp_replay(struct gp_queue *queue, struct gp_graph *graph);

/// flags is GP_GROUP_ORDERED, or 0. Releasing a group fails the tasks that were never ended.
gp_status gp_group_create(uint64_t flags, struct gp_group **out);

/// Starts a task: all that the queue, of any device, is given until gp_group_end.
gp_status gp_group_begin(struct gp_group *group, struct gp_queue *queue);

gp_status gp_group_end(struct gp_group *group, struct gp_queue *queue);

/// Makes any event a task.
gp_status gp_group_add(struct gp_group *group, struct gp_event *event);

/// An event that is complete when every task so far is, and fails if any does.
gp_status gp_group_record(struct gp_group *group, struct gp_event **out);

/// Waits for every task so far. After a failure has been reported here, the group starts afresh.
gp_status gp_group_finish(struct gp_group *group);

/// This thread's last failure: what was wrong, with the values. Valid until its next failure; never NULL.
const char *gp_last_error(void);

/// Adds a reference to any handle.
void gp_retain(void *handle);

/// Drops a reference to any handle, or does nothing for NULL. Handles can be released in any order, and
/// queued work keeps what it needs. For a handle that is no longer live, it only sets gp_last_error.
void gp_release(void *handle);

/// Every kind and format works on every device. The image reads as zeros.
gp_status gp_image_create(struct gp_device *device, const struct gp_image_desc *desc, struct gp_image **out);

/// Describes the image that gp_image_create would make, or fails as that would for its kind, format or size.
gp_status gp_image_query(struct gp_device *device, const struct gp_image_desc *desc, struct gp_image_info *out);

/// The same bits, in another format whose texels are of the same size.
gp_status gp_image_view(struct gp_image *image, struct gp_format format, struct gp_image **out);

gp_status gp_image_get_info(struct gp_image *image, struct gp_image_info *out);

/// As gp_write.
gp_status gp_write_image(struct gp_queue *queue, struct gp_image *image, const struct gp_area *area, const void *src, const struct gp_layout *src_layout);

/// As gp_write_async.
gp_status gp_write_image_async(struct gp_queue *queue, struct gp_image *image, const struct gp_area *area, const void *src, const struct gp_layout *src_layout);

/// On return dst is filled.
gp_status gp_read_image(struct gp_queue *queue, struct gp_image *image, const struct gp_area *area, void *dst, const struct gp_layout *dst_layout);

/// As gp_read_async.
gp_status gp_read_image_async(struct gp_queue *queue, struct gp_image *image, const struct gp_area *area, void *dst, const struct gp_layout *dst_layout);

/// The colour is four numbers: linear red, green, blue and alpha. It is converted to the image's format, and
/// clamped to its range. Luminance and depth take the red.
gp_status gp_fill_image(struct gp_queue *queue, struct gp_image *image, const struct gp_area *area, const double *colour);

/// Between images of any kinds whose texels are of one size; they may overlap. dst_origin is three numbers,
/// or NULL for zeros.
gp_status gp_copy_image(struct gp_queue *queue, struct gp_image *dst, const uint32_t *dst_origin, struct gp_image *src, const struct gp_area *src_area);

gp_status gp_copy_buffer_to_image(struct gp_queue *queue, struct gp_image *dst, const struct gp_area *dst_area, struct gp_buffer *src, const struct gp_layout *src_layout);

gp_status gp_copy_image_to_buffer(struct gp_queue *queue, struct gp_buffer *dst, const struct gp_layout *dst_layout, struct gp_image *src, const struct gp_area *src_area);

/// Also for a boolean, as 0 or 1, and for a 64-bit unsigned value, as its bits.
struct gp_constant gp_constant_int(uint32_t id, int64_t value);

struct gp_constant gp_constant_float(uint32_t id, double value);

struct gp_constant gp_constant_named_int(const char *name, int64_t value);

struct gp_constant gp_constant_named_float(const char *name, double value);

/// The entry may be NULL where the module has only one.
gp_status gp_kernel_create(struct gp_module *module, const char *entry, const struct gp_kernel_desc *desc, struct gp_kernel **out);

gp_status gp_kernel_get_info(struct gp_kernel *kernel, struct gp_kernel_info *out);

/// The bindings are in order of slot.
gp_status gp_kernel_get_binding(struct gp_kernel *kernel, uint32_t index, struct gp_binding_info *out);

struct gp_arg gp_arg_buffer(uint32_t slot, struct gp_buffer *buffer);

/// The offset is a multiple of the device's alignment for the argument.
struct gp_arg gp_arg_range(uint32_t slot, struct gp_buffer *buffer, uint64_t offset, uint64_t size);

/// Memory from gp_malloc or gp_host_register, from the pointer to the end of its allocation. The pointer's distance
/// from the start, or a registered one's address, is a multiple of the device's alignment for the argument.
struct gp_arg gp_arg_pointer(uint32_t slot, const void *pointer);

/// Of the kind that the kernel declares, and of floats, signed or unsigned integers as it declares. The image's
/// own format decides how texels are converted, whatever format the kernel names.
struct gp_arg gp_arg_image(uint32_t slot, struct gp_image *image);

/// NULL takes the nearest texel, clamped to the edge. A combined image and sampler takes one of each at its slot;
/// an array of those takes one sampler, or one for each.
struct gp_arg gp_arg_sampler(uint32_t slot, const struct gp_sampler *sampler);

/// Push constants, a block that the kernel only reads, or a by-value parameter. At most 256 KiB in one launch.
struct gp_arg gp_arg_bytes(uint32_t slot, const void *data, uint64_t size);

/// For a native kernel's local pointer: this many bytes for each workgroup.
struct gp_arg gp_arg_local(uint32_t slot, uint64_t size);

/// For a native kernel's global or constant pointer.
struct gp_arg gp_arg_null(uint32_t slot);

/// Runs a grid of workgroups, of any size; an empty one does nothing. The arguments are copied before the
/// call returns. It waits only if the queue is thousands of commands ahead of the device.
gp_status gp_launch(struct gp_queue *queue, struct gp_kernel *kernel, uint32_t groups_x, uint32_t groups_y, uint32_t groups_z, const struct gp_arg *args, size_t count);

/// As gp_launch, with the three uint32_t counts of groups that grid holds at the offset when the launch's turn comes.
/// The host reads them, so it costs a round trip to the device, which the caller does not wait for.
gp_status gp_launch_indirect(struct gp_queue *queue, struct gp_kernel *kernel, struct gp_buffer *grid, uint64_t offset, const struct gp_arg *args, size_t count);

/// Waits for the queue, and gives the host a range until gp_unmap or the buffer's release: the memory itself
/// where the host can use it well, and otherwise a copy. Until then no command may write to the range, nor
/// use it at all unless the mode is GP_MAP_READ.
gp_status gp_map(struct gp_queue *queue, struct gp_buffer *buffer, uint64_t offset, uint64_t size, uint32_t mode, void **out);

/// Later commands of the queue see what the host wrote.
gp_status gp_unmap(struct gp_queue *queue, struct gp_buffer *buffer, void *address);

/// As gp_map. The address is that of the area's first texel, and the layout gets the pitches.
gp_status gp_map_image(struct gp_queue *queue, struct gp_image *image, const struct gp_area *area, uint32_t mode, void **out, struct gp_layout *layout);

gp_status gp_unmap_image(struct gp_queue *queue, struct gp_image *image, void *address);

/// A buffer or an image can be used on any open device's queue, and moves there by itself if it is stale. This
/// brings it ahead of the commands that need it.
gp_status gp_migrate(struct gp_queue *queue, void *object);

/// From now on, only as many of the buffer's first bytes move between devices as the uint64_t at that offset of counter
/// says at the time, and the rest are then undefined. counter may be the buffer itself; NULL has all of it move again.
gp_status gp_buffer_set_content_size(struct gp_buffer *buffer, struct gp_buffer *counter, uint64_t offset);

/// How many bytes of a buffer or an image have moved between devices so far.
gp_status gp_get_migrated_bytes(void *object, uint64_t *out);

/// The code is copied, and can be at any alignment. Text may include its terminating NUL. At most 64 MiB.
/// If native code does not build, gp_last_error has the compiler's log.
gp_status gp_module_create(struct gp_device *device, const void *code, size_t size, const struct gp_module_desc *desc, struct gp_module **out);

/// As gp_module_create, from a file. One whose name ends in .wgsl or .cl is WGSL or OpenCL C by default,
/// and the latter can include files from its own folder.
gp_status gp_module_load(struct gp_device *device, const char *path, const struct gp_module_desc *desc, struct gp_module **out);

gp_status gp_module_get_info(struct gp_module *module, struct gp_module_info *out);

gp_status gp_module_get_entry(struct gp_module *module, uint32_t index, struct gp_entry_info *out);

gp_status gp_module_get_constant(struct gp_module *module, uint32_t index, struct gp_constant_info *out);

/// Joins modules that were made with GP_MODULE_COMPILE_ONLY. The options, for the linker, may be NULL.
gp_status gp_module_link(struct gp_device *device, struct gp_module *const *objects, size_t count, const char *options, struct gp_module **out);

/// A native module as the driver's own binary. With a NULL dst, it only gives the size.
gp_status gp_module_get_binary(struct gp_module *module, void *dst, size_t capacity, size_t *size);

/// What the driver's compiler said of a module that built. The size includes the terminating NUL. With a NULL
/// dst, it only gives the size.
gp_status gp_module_get_log(struct gp_module *module, char *dst, size_t capacity, size_t *size);

/// Zeroed memory in a GP_MEMORY_* placement, until gp_free. Any pointer can be offset and passed back; the host
/// can also use it, unless it is in GP_MEMORY_DEVICE. It keeps its device open.
gp_status gp_malloc(struct gp_device *device, uint64_t size, uint32_t placement, void **out);

/// Does nothing for NULL. It does not wait: the device's queued commands keep what they use.
gp_status gp_free(void *pointer);

/// Pins the host's own writable memory, at any alignment. Transfers from and to it then run at the link's full
/// speed, and gp_arg_pointer takes it. Unregister it before it is freed or unmapped.
gp_status gp_host_register(struct gp_device *device, void *pointer, uint64_t size);

/// Waits for the queued launches that take the memory, and for the transfers that the device has started. On
/// return nothing pins it, and later transfers take it as ordinary memory. It is refused while a graph takes the memory.
gp_status gp_host_unregister(void *pointer);

/// Describes the allocation that a pointer is into. The host's ordinary memory is GP_MEMORY_HOST, with no base.
gp_status gp_pointer_get_info(const void *pointer, struct gp_pointer_info *out);

/// A new handle to the whole allocation that a pointer is into, for fills, rects and every other buffer call.
/// Registered memory has none.
gp_status gp_pointer_get_buffer(const void *pointer, struct gp_buffer **out);

/// A new handle to the device whose allocation a pointer is into.
gp_status gp_pointer_get_device(const void *pointer, struct gp_device **out);

/// Copies between any of the host's memory and gp_malloc's, as memmove does. On return this and all earlier
/// commands of the queue are complete.
gp_status gp_memcpy(struct gp_queue *queue, void *dst, const void *src, uint64_t size);

/// As gp_memcpy, but returns at once, and borrows the host's memory until the command is complete.
gp_status gp_memcpy_async(struct gp_queue *queue, void *dst, const void *src, uint64_t size);

/// Queues are cheap: they share a few hardware queues. Releasing one resumes it, and what it holds still runs.
gp_status gp_queue_create(struct gp_device *device, const struct gp_queue_desc *desc, struct gp_queue **out);

/// A queue whose events have times, in gp_event_get_info. That costs each of its commands a submission of its own.
gp_status gp_queue_create_timed(struct gp_device *device, const struct gp_queue_desc *desc, struct gp_queue **out);

/// Waits for all that is queued. If the queue has failed, this reports it, and the queue then runs
/// commands again.
gp_status gp_queue_finish(struct gp_queue *queue);

/// An event that is done when all that is queued so far is done.
gp_status gp_queue_record(struct gp_queue *queue, struct gp_event **out);

/// Later commands wait for the event, which can be of any queue or device; the caller does not.
/// If the event fails, so does the queue, with the same status: its commands are dropped and its events
/// fail, until gp_queue_finish has reported it.
gp_status gp_queue_wait(struct gp_queue *queue, struct gp_event *event);

/// Holds the commands that have not gone to the device yet, until gp_queue_resume.
gp_status gp_queue_suspend(struct gp_queue *queue);

gp_status gp_queue_resume(struct gp_queue *queue);

/// As gp_write. The extent is three numbers.
gp_status gp_write_rect(struct gp_queue *queue, struct gp_buffer *buffer, const struct gp_layout *layout, const void *src, const struct gp_layout *src_layout, const uint64_t *extent);

/// As gp_write_async.
gp_status gp_write_rect_async(struct gp_queue *queue, struct gp_buffer *buffer, const struct gp_layout *layout, const void *src, const struct gp_layout *src_layout, const uint64_t *extent);

/// As gp_read.
gp_status gp_read_rect(struct gp_queue *queue, struct gp_buffer *buffer, const struct gp_layout *layout, void *dst, const struct gp_layout *dst_layout, const uint64_t *extent);

/// As gp_read_async.
gp_status gp_read_rect_async(struct gp_queue *queue, struct gp_buffer *buffer, const struct gp_layout *layout, void *dst, const struct gp_layout *dst_layout, const uint64_t *extent);

/// Where the two overlap, it is as if all of the source were read first.
gp_status gp_copy_rect(struct gp_queue *queue, struct gp_buffer *dst, const struct gp_layout *dst_layout, struct gp_buffer *src, const struct gp_layout *src_layout, const uint64_t *extent);

/// As gp_fill, with the pattern starting again at each row.
gp_status gp_fill_rect(struct gp_queue *queue, struct gp_buffer *buffer, const struct gp_layout *layout, const uint64_t *extent, const void *pattern, size_t pattern_size);

/// Replaces all of a queue's terms, its priority too, for what it still holds as well.
gp_status gp_queue_set_schedule(struct gp_queue *queue, const struct gp_schedule *schedule);

/// From now on, the device's queues are scheduled with those of every process of this user that has joined under the
/// same name on the same hardware. NULL is the name "1". GPUPROXY_SCHEDULE=name does the same for every device.
gp_status gp_device_join_schedule(struct gp_device *device, const char *schedule_name);

/// A new descriptor for a buffer or an image that was made GP_EXPORTABLE. The memory lasts while anything has it.
gp_status gp_export_memory(void *object, struct gp_shared_memory *out);

/// The memory has at least size bytes, rounded up to 512; if it is dedicated, size is the exported buffer's. The
/// buffer starts in outside use.
gp_status gp_buffer_import(struct gp_device *device, uint64_t size, const struct gp_shared_memory *memory, struct gp_buffer **out);

/// The kind, format and size are those of the exported image. The image starts in outside use.
gp_status gp_image_import(struct gp_device *device, const struct gp_image_desc *desc, const struct gp_shared_memory *memory, struct gp_image **out);

/// Gives a buffer or an image to outside use, which may start once this command is complete. Until it is
/// acquired, commands on it are refused. A Vulkan image is in the general layout.
gp_status gp_release_external(struct gp_queue *queue, void *object);

/// Takes a buffer or an image back. Its outside use has finished, or the queue waits for an event of it first.
gp_status gp_acquire_external(struct gp_queue *queue, void *object);

/// A new descriptor of a GP_EVENT_FD_* kind, for the caller to close. A semaphore needs an event of a queue, and
/// the call then waits while that queue holds commands from before it.
gp_status gp_event_export(struct gp_event *event, uint32_t kind, int32_t *out);

/// The descriptor stays the caller's. Only a semaphore needs the device; its signal must have been submitted
/// already, and this uses that signal up.
gp_status gp_event_import(struct gp_device *device, uint32_t kind, int32_t fd, struct gp_event **out);

/// What a device, queue, buffer or image is to its driver, for as long as the handle lives. An image that is kept
/// in a buffer gives that buffer. A VkQueue may be used only while the device is idle and no other call runs.
gp_status gp_get_native(void *handle, struct gp_native *out);

/// The name of a status, such as "GP_ERROR_TIMEOUT". Never NULL.
const char *gp_status_name(gp_status status);

/// The library's version, as "major.minor.patch".
const char *gp_version(void);

/// Calls the function on a thread of the library's, after the queue's earlier commands and before its later ones.
/// It may block and use the library, but not wait for this queue. A queue that has failed does not call it.
gp_status gp_call(struct gp_queue *queue, gp_host_function function, void *data);

/// Writes an aligned word of 32 or 64 bits once all earlier commands are complete. The host never sees half of it.
gp_status gp_write_value(struct gp_queue *queue, struct gp_buffer *buffer, uint64_t offset, uint32_t bits, uint64_t value);

/// Once all earlier commands are complete, holds later ones until an aligned word of 32 or 64 bits meets a GP_WAIT_*
/// condition. The host watches the word, so the device stays free; a value that is there only briefly may be missed.
/// If the buffer is released, and no other command has it, the queue fails with GP_ERROR_ABANDONED.
gp_status gp_wait_value(struct gp_queue *queue, struct gp_buffer *buffer, uint64_t offset, uint32_t bits, uint32_t condition, uint64_t value, uint64_t mask);

/// Names the queue's row in the trace that GPUPROXY_TRACE asks for. Without one, it does nothing.
gp_status gp_trace_name(struct gp_queue *queue, const char *name);

/// Names the queue's later commands in that trace, until the next label. After NULL they have their own names again.
gp_status gp_trace_label(struct gp_queue *queue, const char *label);

/// Writes the bytes as they are now; src is free on return.
gp_status gp_write(struct gp_queue *queue, struct gp_buffer *buffer, uint64_t offset, const void *src, uint64_t size);

/// On return dst is filled, and all earlier commands of the queue are complete.
gp_status gp_read(struct gp_queue *queue, struct gp_buffer *buffer, uint64_t offset, void *dst, uint64_t size);

/// Returns at once, and borrows src until the command is complete.
gp_status gp_write_async(struct gp_queue *queue, struct gp_buffer *buffer, uint64_t offset, const void *src, uint64_t size);

/// Returns at once, and borrows dst until the command is complete, as gp_queue_finish or an event tells.
gp_status gp_read_async(struct gp_queue *queue, struct gp_buffer *buffer, uint64_t offset, void *dst, uint64_t size);

/// Ranges that overlap in one buffer behave as with memmove.
gp_status gp_copy(struct gp_queue *queue, struct gp_buffer *dst, uint64_t dst_offset, struct gp_buffer *src, uint64_t src_offset, uint64_t size);

/// Repeats a pattern of 1 to 128 bytes from the offset on. The last repeat may be cut short.
gp_status gp_fill(struct gp_queue *queue, struct gp_buffer *buffer, uint64_t offset, uint64_t size, const void *pattern, size_t pattern_size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GPUPROXY_H */
