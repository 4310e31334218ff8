// What cpp.rs calls: each operation of the sweep, as a program would write it with gpuproxy.hpp.
#include <gpuproxy.hpp>

using bytes = gp::buffer<uint8_t>;

struct launch {
    gp::kernel kernel;
    gp::grid groups;
    std::vector<const bytes *> buffers;
};

struct peer {
    gp::device device;
    gp::queue queue{device};
    std::vector<launch> launches{};
};

// Each returns false after an exception, whose message is gp_last_error().
#define CALL(name, parameters, ...) \
    extern "C" bool cpp_##name parameters try { return __VA_ARGS__, true; } catch (const gp::error &) { return false; }

CALL(open, (gp_device *device, peer **out), *out = new peer{gp::device(device)})
CALL(close, (peer *self), delete self)
CALL(create, (peer *self, size_t size, bytes **out), *out = new bytes(self->device, size))
CALL(release, (peer *, bytes *buffer), delete buffer)
CALL(pinned, (peer *self, size_t size, uint8_t **out), *out = (new bytes(self->device, size, gp::memory::host))->host().data())
CALL(write, (peer *self, bytes *to, size_t offset, const uint8_t *from, size_t size), self->queue.write(to->sub(offset), gp::span(from, size)))
CALL(read, (peer *self, bytes *from, size_t offset, uint8_t *to, size_t size), self->queue.read(from->sub(offset), gp::span(to, size)))
CALL(start_write, (peer *self, bytes *to, size_t offset, const uint8_t *from, size_t size), self->queue.write_async(to->sub(offset), gp::span(from, size)))
CALL(start_read, (peer *self, bytes *from, size_t offset, uint8_t *to, size_t size), self->queue.read_async(from->sub(offset), gp::span(to, size)))
CALL(copy, (peer *self, bytes *to, size_t to_offset, bytes *from, size_t offset, size_t size), self->queue.copy(to->sub(to_offset), from->sub(offset, size)))
CALL(fill, (peer *self, bytes *to, size_t size, uint8_t value), self->queue.fill(to->sub(0, size), value))
CALL(map, (peer *self, bytes *buffer, size_t size, void (*visit)(void *, uint8_t *, size_t), void *data),
     visit(data, self->queue.map(buffer->sub(0, size)).data(), size))
CALL(create_image, (peer *self, uint32_t width, uint32_t height, gp::image **out), *out = new gp::image(self->device, gp::rgba8, width, height))
CALL(write_image, (peer *self, gp::image *to, const uint8_t *from, size_t size), self->queue.write(*to, gp::span(from, size)))
CALL(read_image, (peer *self, gp::image *from, uint8_t *to, size_t size), self->queue.read(*from, gp::span(to, size)))
CALL(finish, (peer *self), self->queue.finish())

// The header leaves rects to the C calls.
CALL(write_rect, (peer *self, bytes *to, const uint8_t *from, const gp_layout *layout, const uint64_t *extent),
     gp::check(gp_write_rect(self->queue.get(), to->get(), layout, from, layout, extent)))
CALL(read_rect, (peer *self, bytes *from, uint8_t *to, const gp_layout *layout, const uint64_t *extent),
     gp::check(gp_read_rect(self->queue.get(), from->get(), layout, to, layout, extent)))

CALL(prepare, (peer *self, gp_kernel *kernel, uint32_t x, uint32_t y, const bytes **buffers, size_t count, size_t *out),
     *out = self->launches.size(), self->launches.push_back({gp::kernel(kernel), {x, y}, {buffers, buffers + count}}))

static void launch_each(const peer &self, gp::span<const size_t> numbers) {
    for (size_t number : numbers) {
        const auto &[kernel, groups, buffers] = self.launches[number];
        if (buffers.size() == 1) self.queue.launch(kernel, groups, *buffers[0]);
        else self.queue.launch(kernel, groups, *buffers[0], *buffers[1]);
    }
}

CALL(launch, (peer *self, const size_t *numbers, size_t count), launch_each(*self, {numbers, count}))
