/** @file
 * gpuproxy for C++17. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Each class is a counted reference to a handle of gpuproxy.h, whose comments hold here too. A copy is the same object,
 * and get() gives the handle for any C call. Sizes and offsets count elements. A failure throws gp::error. */

#ifndef GPUPROXY_HPP
#define GPUPROXY_HPP

#include "gpuproxy.h"

#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace gp {

class error : public std::runtime_error {
public:
    error(gp_status status, const std::string &message) : std::runtime_error(message), status_(status) {}
    gp_status status() const noexcept { return status_; }

private:
    gp_status status_;
};

/// Throws unless a C call worked.
inline void check(gp_status status) {
    if (status != GP_OK) throw error(status, gp_last_error());
}

/// Elements in the host's memory. Whatever takes one also takes a vector, an array or a std::span.
template <class T> class span {
public:
    using element_type = T;
    span(T *data, size_t size) noexcept : data_(data), size_(size) {}
    template <class Range, class = decltype(std::data(std::declval<Range &>()))>
    span(Range &all) noexcept : span(std::data(all), std::size(all)) {}
    T *data() const noexcept { return data_; }
    size_t size() const noexcept { return size_; }
    T *begin() const noexcept { return data_; }
    T *end() const noexcept { return data_ + size_; }
    T &operator[](size_t index) const noexcept { return data_[index]; }

private:
    T *data_;
    size_t size_;
};

/// A C string or a std::string, for the length of a call.
struct text {
    text(const char *start = nullptr) noexcept : letters(start) {}
    text(const std::string &owner) noexcept : letters(owner.c_str()) {}
    const char *letters;
};

/// @cond
namespace detail {

template <class Range>
using element = std::remove_cv_t<std::remove_pointer_t<decltype(std::data(std::declval<Range &>()))>>;

template <class T, class = void> inline constexpr bool is_range = false;
template <class T> inline constexpr bool is_range<T, std::void_t<element<T>>> = true;

/// Whether it only points to its elements, as a span does.
template <class T, class = void> inline constexpr bool is_view = false;
template <class T> inline constexpr bool is_view<T, std::void_t<typename T::element_type>> = true;

/// Keeps a parameter out of deduction, so that a 0 fills a buffer of floats.
template <class T> using same = typename std::common_type<T>::type;

template <class Range> uint64_t bytes_of(const Range &range) {
    static_assert(std::is_trivially_copyable_v<element<Range>>, "the elements must be trivially copyable");
    return std::size(range) * sizeof(element<Range>);
}

template <class Struct> Struct sized() {
    Struct zeroed{};
    zeroed.struct_size = sizeof zeroed;
    return zeroed;
}

template <class Info, class Subject> Info info_of(gp_status (*ask)(Subject, Info *), Subject subject) {
    auto info = sized<Info>();
    check(ask(subject, &info));
    return info;
}

[[noreturn]] inline void out_of_range(size_t count, size_t offset, size_t size) {
    throw error(GP_ERROR_OUT_OF_RANGE, std::to_string(count) + " elements from " + std::to_string(offset) +
                                           " on do not fit in " + std::to_string(size));
}

} // namespace detail
/// @endcond

template <class Object> class handle {
public:
    handle() noexcept = default;
    /// Adds a reference to a handle of the C API.
    explicit handle(Object *shared) noexcept : object_(shared) { gp_retain(object_); }
    handle(const handle &other) noexcept : handle(other.object_) {}
    handle(handle &&other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    handle &operator=(handle other) noexcept { return std::swap(object_, other.object_), *this; }
    ~handle() {
        if (object_) gp_release(object_);
    }
    Object *get() const noexcept { return object_; }
    explicit operator bool() const noexcept { return object_ != nullptr; }

protected:
    Object *object_ = nullptr;
};

class device : public handle<gp_device> {
public:
    using handle::handle;
    gp_device_info info() const { return detail::info_of(gp_device_get_info, get()); }

private:
    friend device open(const std::string &selector);
};

/// Without a selector, the device that GPUPROXY_BACKEND names, or the best one.
inline device open(const std::string &selector = "") {
    device opened;
    check(gp_device_open(selector.c_str(), &opened.object_));
    return opened;
}

/// Every device, unopened.
inline std::vector<gp_device_info> devices() {
    uint32_t count = 0;
    check(gp_device_count(&count));
    std::vector<gp_device_info> all;
    for (uint32_t index = 0; index < count; index++) all.push_back(detail::info_of(gp_device_describe, index));
    return all;
}

enum class memory : uint32_t { device = GP_MEMORY_DEVICE, host = GP_MEMORY_HOST, shared = GP_MEMORY_SHARED };

struct buffer_options {
    /// Names it in errors and traces.
    buffer_options(const char *name = nullptr) : label(name ? name : "") {}
    buffer_options(std::string name) : label(std::move(name)) {}
    buffer_options(memory where, text name = {}) : buffer_options(name.letters) { placement = where; }
    memory placement = memory::device;
    std::string label;
};

/// A host or shared buffer's elements. It keeps the buffer.
template <class T> class host_span : public span<T> {
public:
    host_span(const handle<gp_buffer> &owner, T *data, size_t size) : span<T>(data, size), owner_(owner) {}

private:
    handle<gp_buffer> owner_;
};

/// A buffer of T, or a part of one.
template <class T> class buffer : public handle<gp_buffer> {
    static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements must be trivially copyable");
    static_assert(!std::is_same_v<T, bool>, "a kernel's bool has 32 bits: use uint32_t");

public:
    using value_type = T;

    buffer() noexcept = default;
    explicit buffer(gp_buffer *shared) : handle(shared), size_(detail::info_of(gp_buffer_get_info, shared).size / sizeof(T)) {}
    /// Of zeros.
    buffer(const device &owner, size_t size, buffer_options options = {}) { create(owner, size, nullptr, options); }
    template <class Range, std::enable_if_t<detail::is_range<Range>, int> = 0>
    buffer(const device &owner, const Range &contents, buffer_options options = {}) {
        static_assert(std::is_same_v<detail::element<Range>, T>, "the contents must have the buffer's type of element");
        create(owner, std::size(contents), std::data(contents), options);
    }
    buffer(const device &owner, std::initializer_list<T> contents, buffer_options options = {}) {
        create(owner, contents.size(), contents.begin(), options);
    }

    size_t size() const noexcept { return get() ? size_ : 0; }
    uint64_t byte_offset() const noexcept { return offset_ * sizeof(T); }
    uint64_t byte_size() const noexcept { return size_ * sizeof(T); }

    /// The same memory, from an offset on. For a kernel, that is a multiple of the device's alignment.
    buffer sub(size_t offset, size_t count) const {
        if (offset > size_ || count > size_ - offset) detail::out_of_range(count, offset, size_);
        buffer part = *this;
        part.offset_ += offset, part.size_ = count;
        return part;
    }
    buffer sub(size_t offset) const { return sub(offset, offset < size_ ? size_ - offset : 0); }

    /// Of a host or shared buffer.
    host_span<T> host() const {
        void *start = nullptr;
        check(gp_buffer_host_pointer(get(), &start));
        return {*this, static_cast<T *>(start) + offset_, size_};
    }

private:
    void create(const device &owner, size_t size, const T *contents, const buffer_options &options) {
        if (size > UINT64_MAX / sizeof(T)) detail::out_of_range(size, 0, UINT64_MAX / sizeof(T));
        auto desc = detail::sized<gp_buffer_desc>();
        desc.placement = static_cast<uint32_t>(options.placement), desc.data = contents, desc.label = options.label.c_str();
        check(gp_buffer_create(owner.get(), size * sizeof(T), &desc, &object_));
        size_ = size;
    }

    size_t offset_ = 0, size_ = 0;
};

template <class Range> buffer(const device &, const Range &, buffer_options = {}) -> buffer<detail::element<Range>>;

inline constexpr gp_format rgba8{GP_CHANNELS_RGBA, GP_ENCODING_UNORM, 8};
inline constexpr gp_format rgba32f{GP_CHANNELS_RGBA, GP_ENCODING_FLOAT, 32};
inline constexpr gp_format r32f{GP_CHANNELS_R, GP_ENCODING_FLOAT, 32};

class image : public handle<gp_image> {
public:
    using handle::handle;
    image(const device &owner, const gp_image_desc &desc) { check(gp_image_create(owner.get(), &desc, &object_)); }
    /// In two dimensions.
    image(const device &owner, gp_format format, uint32_t width, uint32_t height)
        : image(owner, {sizeof(gp_image_desc), GP_IMAGE_2D, format, {width, height, 1}, nullptr, 0}) {}

    gp_image_info info() const { return detail::info_of(gp_image_get_info, get()); }
    uint64_t byte_size() const {
        const gp_image_info shape = info();
        return uint64_t{shape.texel_size} * shape.size[0] * shape.size[1] * shape.size[2];
    }
};

inline constexpr gp_sampler nearest{sizeof(gp_sampler), GP_FILTER_NEAREST, {0, 0, 0}, 0};
inline constexpr gp_sampler linear{sizeof(gp_sampler), GP_FILTER_LINEAR, {0, 0, 0}, 0};

/// A specialization constant or a WGSL override: {"tile", 16}, or by id {0, 2.5}.
class constant {
public:
    template <class Key, class Value> constant(const Key &key, Value value) {
        if constexpr (std::is_integral_v<Key>) plain_.id = static_cast<uint32_t>(key);
        else name_ = key;
        if constexpr (std::is_floating_point_v<Value>) plain_.kind = GP_TYPE_FLOAT, plain_.real = static_cast<double>(value);
        else plain_.kind = GP_TYPE_INT, plain_.integer = static_cast<int64_t>(value);
    }
    /// Its name points into this.
    operator gp_constant() const {
        gp_constant named = plain_;
        if (name_) named.name = name_->c_str();
        return named;
    }

private:
    gp_constant plain_{};
    std::optional<std::string> name_;
};

/// A count of workgroups on each axis.
struct grid {
    template <class X, class Y = int, class Z = int, std::enable_if_t<std::is_integral_v<X>, int> = 0>
    grid(X width, Y height = 1, Z depth = 1) : x(narrow(width)), y(narrow(height)), z(narrow(depth)) {}
    uint32_t x, y, z;

private:
    template <class Count> static uint32_t narrow(Count count) {
        static_assert(std::is_integral_v<Count>, "a count of groups is an integer");
        if (static_cast<uint64_t>(count) > UINT32_MAX) {
            throw error(GP_ERROR_OUT_OF_RANGE, "a grid cannot have " + std::to_string(count) + " groups on an axis");
        }
        return static_cast<uint32_t>(count);
    }
};

/// A module: code that kernels are made from.
class program : public handle<gp_module> {
public:
    using handle::handle;
    program(const device &owner, std::string_view path, const gp_module_desc &desc = {}) {
        check(gp_module_load(owner.get(), std::string(path).c_str(), &desc, &object_));
    }
    /// From SPIR-V words, as gpuproxy_add_kernel embeds them.
    template <class Words, std::enable_if_t<std::is_same_v<detail::element<Words>, uint32_t>, int> = 0>
    program(const device &owner, const Words &words, const gp_module_desc &desc = {}) {
        check(gp_module_create(owner.get(), std::data(words), detail::bytes_of(words), &desc, &object_));
    }
    static program wgsl(const device &owner, std::string_view source) { return of_text(owner, source, GP_FORMAT_WGSL); }
    static program opencl(const device &owner, std::string_view source) { return of_text(owner, source, GP_FORMAT_OPENCL_C); }

private:
    static program of_text(const device &owner, std::string_view source, uint32_t format) {
        program made;
        auto desc = detail::sized<gp_module_desc>();
        desc.format = format;
        check(gp_module_create(owner.get(), source.data(), source.size(), &desc, &made.object_));
        return made;
    }
};

class kernel : public handle<gp_kernel> {
public:
    using handle::handle;
    explicit kernel(const program &code, text entry = {}, const std::vector<constant> &constants = {}) {
        const std::vector<gp_constant> plain(constants.begin(), constants.end());
        auto desc = detail::sized<gp_kernel_desc>();
        desc.constants = plain.data(), desc.constant_count = plain.size();
        check(gp_kernel_create(code.get(), entry.letters, &desc, &object_));
    }
    /// From a path, or from SPIR-V words.
    template <class Code>
    kernel(const device &owner, const Code &code, text entry = {}, const std::vector<constant> &constants = {})
        : kernel(program(owner, code), entry, constants) {}

    gp_kernel_info info() const { return detail::info_of(gp_kernel_get_info, get()); }

    /// The least grid with this many invocations on each axis.
    grid cover(uint64_t width, uint64_t height = 1, uint64_t depth = 1) const {
        const gp_kernel_info own = info();
        const auto groups = [](uint64_t count, uint32_t each) { return each ? count / each + (count % each != 0) : count; };
        return {groups(width, own.workgroup_size[0]), groups(height, own.workgroup_size[1]), groups(depth, own.workgroup_size[2])};
    }
};

class event : public handle<gp_event> {
public:
    using handle::handle;
    /// One that signal() completes.
    static event on_host() {
        event made;
        check(gp_event_create(&made.object_));
        return made;
    }

    void signal(gp_status result = GP_OK) const { check(gp_event_signal(get(), result)); }
    void wait() const { check(gp_event_wait(get(), UINT64_MAX)); }
    /// False if it is not complete by then.
    bool wait_for(std::chrono::nanoseconds timeout) const {
        const gp_status status = gp_event_wait(get(), timeout.count() > 0 ? static_cast<uint64_t>(timeout.count()) : 0);
        if (status == GP_ERROR_TIMEOUT && info().stage != GP_STAGE_COMPLETE) return false;
        return wait(), true;
    }
    gp_event_info info() const { return detail::info_of(gp_event_get_info, get()); }
    /// Waits, and gives the device's time for a timed queue's commands since its previous event.
    std::chrono::nanoseconds elapsed() const {
        wait();
        const gp_event_info times = info();
        if (times.end_ns == 0) throw error(GP_ERROR_INVALID_VALUE, "the event has no times: it needs commands on a gp::queue::timed");
        return std::chrono::nanoseconds(times.end_ns - times.start_ns);
    }

    /// Calls `callback(gp_status)` once, on a thread of the library's. As from any thread, an exception ends the program.
    template <class Callback> void on_complete(Callback callback) const {
        auto owned = std::make_unique<Callback>(std::move(callback));
        const auto call = [](gp_status status, void *data) noexcept {
            (*std::unique_ptr<Callback>(static_cast<Callback *>(data)))(status);
        };
        check(gp_event_on_complete(get(), call, owned.get()));
        static_cast<void>(owned.release());
    }

private:
    friend class queue;
    friend class group;
};

/// @cond
namespace detail {

/// A kernel's bool has 32 bits.
template <class Member> using pushed_as = std::conditional_t<std::is_same_v<Member, bool>, uint32_t, const Member &>;

template <class... Members> constexpr size_t packed_size() {
    size_t size = 0;
    ((size = (size + alignof(Members) - 1) / alignof(Members) * alignof(Members) + sizeof(Members)), ...);
    return size;
}

template <size_t Size> struct pushed {
    unsigned char bytes[Size];
};

template <class... Members> auto pack(const Members &...members) {
    pushed<packed_size<Members...>()> block{};
    size_t at = 0;
    ((at = (at + alignof(Members) - 1) / alignof(Members) * alignof(Members),
      std::memcpy(block.bytes + at, &members, sizeof members), at += sizeof members),
     ...);
    return block;
}

/// It owns a temporary, and refers to anything else.
template <class Value> struct placed {
    uint32_t slot;
    Value value;
};

} // namespace detail
/// @endcond

/// The push constants: one struct, or its members in order.
template <class... Members> auto push(const Members &...members) {
    static_assert((std::is_trivially_copyable_v<Members> && ...), "push constants must be trivially copyable");
    static_assert(((!std::is_pointer_v<Members> && !detail::is_view<Members>) && ...), "push constants are values, not pointers or spans");
    return detail::pack(static_cast<detail::pushed_as<Members>>(members)...);
}

/// An argument at a slot of its own. Those after it count on from there.
template <class Value> detail::placed<Value> at(uint32_t slot, Value &&value) { return {slot, std::forward<Value>(value)}; }

/// For a combined image and sampler.
struct sampled {
    sampled(image from, gp_sampler by) : texels(std::move(from)), sampler(by) {}
    image texels;
    gp_sampler sampler;
};

/// For a native kernel's local pointer.
struct local {
    explicit local(uint64_t size) : bytes(size) {}
    uint64_t bytes;
};

/// @cond
namespace detail {

template <size_t Count> class arguments {
public:
    template <class... Values> explicit arguments(const Values &...values) { (add(values), ...); }
    const gp_arg *data() const { return list_; }
    size_t size() const { return size_; }

private:
    void put(uint32_t kind, const void *object, uint64_t offset = 0, uint64_t size = 0) { add(gp_arg{slot_++, kind, object, offset, size}); }
    void add(const gp_arg &raw) { list_[size_++] = raw; }
    void add(const image &texels) { put(GP_ARG_IMAGE, texels.get()); }
    void add(const gp_sampler &sampler) { put(GP_ARG_SAMPLER, &sampler); }
    void add(const sampled &both) { add(both.texels), slot_--, add(both.sampler); }
    void add(const local &room) { put(GP_ARG_LOCAL, nullptr, 0, room.bytes); }
    void add(std::nullptr_t) { put(GP_ARG_NULL, nullptr); }
    template <class T> void add(const buffer<T> &part) { put(GP_ARG_RANGE, part.get(), part.byte_offset(), part.byte_size()); }
    template <size_t Size> void add(const pushed<Size> &block) { add(gp_arg{GP_PUSH, GP_ARG_BYTES, block.bytes, 0, Size}); }
    template <class Value> void add(const placed<Value> &named) { slot_ = named.slot, add(named.value); }
    template <class Value> void add(const std::reference_wrapper<Value> &wrapped) { add(wrapped.get()); }
    template <class Value> void add(const Value &value) {
        static_assert(!std::is_same_v<Value, bool>, "a kernel's bool has 32 bits: use uint32_t");
        if constexpr (std::is_same_v<Value, gp_buffer *>) put(GP_ARG_BUFFER, value);
        else if constexpr (std::is_same_v<Value, gp_image *>) put(GP_ARG_IMAGE, value);
        else if constexpr (std::is_pointer_v<Value>) put(GP_ARG_POINTER, value);
        else if constexpr (is_range<Value>) put(GP_ARG_BYTES, std::data(value), 0, bytes_of(value));
        else put(GP_ARG_BYTES, &value, 0, bytes_of(span(&value, 1)));
    }

    gp_arg list_[2 * Count + 1];
    size_t size_ = 0;
    uint32_t slot_ = 0;
};

template <class... Values> arguments(const Values &...) -> arguments<sizeof...(Values)>;

/// The bytes of a host's range, which must fit the buffer.
template <class T, class Range> uint64_t fitting(const buffer<T> &part, const Range &range) {
    static_assert(std::is_same_v<element<Range>, T>, "the host's elements must have the buffer's type");
    if (std::size(range) > part.size()) out_of_range(std::size(range), 0, part.size());
    return bytes_of(range);
}

template <class Range> void check_texels(const image &whole, const Range &range) {
    if (bytes_of(range) == whole.byte_size()) return;
    throw error(GP_ERROR_OUT_OF_RANGE, "the image has " + std::to_string(whole.byte_size()) + " bytes, and the host's memory " +
                                           std::to_string(bytes_of(range)));
}

template <class Range> constexpr void check_lasting() {
    static_assert(std::is_lvalue_reference_v<Range> || is_view<Range>,
                  "an async transfer borrows its memory, so it takes no temporary but a span");
}

} // namespace detail
/// @endcond

/// What a queue and a graph's recorder both take.
class commands : public handle<gp_queue> {
public:
    /// Arguments take the slots 0, 1, 2 and so on; push() and a gp_arg take none of those. A plain value or a
    /// container is passed as its bytes, and a pointer is one from gp_malloc.
    template <class... Values> void launch(const kernel &code, grid groups, const Values &...values) const {
        const detail::arguments list(values...);
        check(gp_launch(get(), code.get(), groups.x, groups.y, groups.z, list.data(), list.size()));
    }
    /// With the grid that a buffer's first three elements hold by then.
    template <class... Values> void launch(const kernel &code, const buffer<uint32_t> &groups, const Values &...values) const {
        const detail::arguments list(values...);
        check(gp_launch_indirect(get(), code.get(), groups.get(), groups.sub(0, 3).byte_offset(), list.data(), list.size()));
    }

    /// To the buffer's first elements. The host's are free on return.
    template <class T, class Range = std::initializer_list<T>> void write(const buffer<T> &to, const Range &from) const {
        check(gp_write(get(), to.get(), to.byte_offset(), std::data(from), detail::fitting(to, from)));
    }
    template <class Range> void write(const image &to, const Range &from) const {
        detail::check_texels(to, from);
        check(gp_write_image(get(), to.get(), nullptr, std::data(from), nullptr));
    }
    /// These two borrow the host's elements until the command is complete.
    template <class T, class Range> void write_async(const buffer<T> &to, Range &&from) const {
        detail::check_lasting<Range>();
        check(gp_write_async(get(), to.get(), to.byte_offset(), std::data(from), detail::fitting(to, from)));
    }
    template <class T, class Range> void read_async(const buffer<T> &from, Range &&to) const {
        detail::check_lasting<Range>();
        check(gp_read_async(get(), from.get(), from.byte_offset(), std::data(to), detail::fitting(from, to)));
    }

    /// All of `from`, to the first elements of `to`.
    template <class T> void copy(const buffer<T> &to, const buffer<T> &from) const {
        if (from.size() > to.size()) detail::out_of_range(from.size(), 0, to.size());
        check(gp_copy(get(), to.get(), to.byte_offset(), from.get(), from.byte_offset(), from.byte_size()));
    }
    void copy(const image &to, const image &from) const { check(gp_copy_image(get(), to.get(), nullptr, from.get(), nullptr)); }
    template <class T> void fill(const buffer<T> &to, const detail::same<T> &value) const {
        check(gp_fill(get(), to.get(), to.byte_offset(), to.byte_size(), &value, sizeof value));
    }
    void fill(const image &to, const std::array<double, 4> &colour) const { check(gp_fill_image(get(), to.get(), nullptr, colour.data())); }
    /// Brings a buffer or an image to this device early.
    template <class Object> void migrate(const handle<Object> &object) const { check(gp_migrate(get(), object.get())); }
    void replay(const handle<gp_graph> &recorded) const { check(gp_replay(get(), recorded.get())); }

protected:
    using handle::handle;

private:
    friend class graph;
};

class graph : public handle<gp_graph> {
public:
    using handle::handle;
    explicit graph(const device &owner) { check(gp_graph_create(owner.get(), &object_)); }

    /// Adds what it is given to the graph, and runs nothing.
    commands recorder() const {
        commands made;
        check(gp_graph_recorder(get(), &made.object_));
        return made;
    }
    /// Changes arguments of the launch with that index, for later replays.
    template <class... Values> void update(uint32_t launch, const Values &...values) const {
        const detail::arguments list(values...);
        check(gp_graph_update(get(), launch, nullptr, list.data(), list.size()));
    }
};

enum class access : uint32_t { read = GP_MAP_READ, write = GP_MAP_WRITE, discard = GP_MAP_DISCARD };

/// A buffer's elements on the host, until this is destroyed. If unmapping fails, the queue's device is lost.
template <class T> class mapping {
public:
    mapping(const commands &queue, const buffer<T> &part, access mode) : queue_(queue), part_(part) {
        void *start = nullptr;
        check(gp_map(queue.get(), part.get(), part.byte_offset(), part.byte_size(), static_cast<uint32_t>(mode), &start));
        data_ = static_cast<T *>(start);
    }
    mapping(mapping &&) noexcept = default;
    ~mapping() {
        if (part_) gp_unmap(queue_.get(), part_.get(), data_);
    }

    T *data() const noexcept { return data_; }
    size_t size() const noexcept { return part_.size(); }
    T *begin() const noexcept { return data_; }
    T *end() const noexcept { return data_ + size(); }
    T &operator[](size_t index) const noexcept { return data_[index]; }

private:
    commands queue_;
    buffer<T> part_;
    T *data_;
};

class queue : public commands {
public:
    queue() noexcept = default;
    explicit queue(gp_queue *shared) noexcept : commands(shared) {}
    /// A higher priority runs first.
    explicit queue(const device &owner, int32_t priority = 0) : queue(gp_queue_create, owner, priority) {}
    /// One whose events have times.
    static queue timed(const device &owner, int32_t priority = 0) { return {gp_queue_create_timed, owner, priority}; }

    /// The buffer's first elements: as many as `to` has.
    template <class T, class Range> void read(const buffer<T> &from, Range &&to) const {
        check(gp_read(get(), from.get(), from.byte_offset(), std::data(to), detail::fitting(from, to)));
    }
    template <class T> std::vector<T> read(const buffer<T> &from) const {
        std::vector<T> to(from.size());
        read(from, to);
        return to;
    }
    template <class Range> void read(const image &from, Range &&to) const {
        detail::check_texels(from, to);
        check(gp_read_image(get(), from.get(), nullptr, std::data(to), nullptr));
    }
    template <class T> mapping<T> map(const buffer<T> &part, access mode = access::write) const { return {*this, part, mode}; }

    void finish() const { check(gp_queue_finish(get())); }
    event record() const {
        event made;
        check(gp_queue_record(get(), &made.object_));
        return made;
    }
    /// Later commands wait; the caller does not.
    void wait(const event &earlier) const { check(gp_queue_wait(get(), earlier.get())); }
    void suspend() const { check(gp_queue_suspend(get())); }
    void resume() const { check(gp_queue_resume(get())); }
    /// A share or a deadline of zero is none.
    void schedule(int32_t priority, uint32_t share = 0, std::chrono::nanoseconds deadline = {}) const {
        auto terms = detail::sized<gp_schedule>();
        terms.priority = priority, terms.share = share;
        terms.deadline_ns = deadline.count() < 0 ? 1 : static_cast<uint64_t>(deadline.count());
        check(gp_queue_set_schedule(get(), &terms));
    }

    /// Calls `function()` in the queue's order, and records an event after it. An exception fails the queue: with its
    /// status if it is a gp::error, and otherwise with 1. Its message is not kept.
    template <class Function> event call(Function function) const {
        // Whoever takes the function from here frees it: a failed queue never calls it.
        using slot = std::atomic<Function *>;
        static constexpr auto take = [](void *from) { return std::unique_ptr<Function>(static_cast<slot *>(from)->exchange(nullptr)); };
        const auto run = [](void *data) noexcept -> gp_status {
            try {
                if (const auto taken = take(data)) static_cast<void>((*taken)());
                return GP_OK;
            } catch (const error &failure) {
                return failure.status();
            } catch (...) {
                return 1;
            }
        };
        auto owned = std::make_unique<slot>(nullptr);
        slot *const queued = owned.get();
        *queued = new Function(std::move(function));
        try {
            check(gp_call(get(), run, queued));
            static_cast<void>(owned.release());
            event after = record();
            after.on_complete([queued](gp_status) { take(queued), delete queued; });
            return after;
        } catch (...) {
            take(queued);
            throw;
        }
    }

    /// Of its row in a trace.
    void trace_name(text name) const { check(gp_trace_name(get(), name.letters)); }
    /// Of its later commands there.
    void trace_label(text label) const { check(gp_trace_label(get(), label.letters)); }

private:
    queue(decltype(gp_queue_create) *create, const device &owner, int32_t priority) {
        const gp_queue_desc desc{sizeof desc, priority};
        check(create(owner.get(), &desc, &object_));
    }
};

/// Tasks on any queues, which are waited for as a whole.
class group : public handle<gp_group> {
public:
    using handle::handle;
    static group unordered() { return with(0); }
    /// Each task starts when those before it are complete.
    static group ordered() { return with(GP_GROUP_ORDERED); }

    /// The task is all that `enqueue()` gives to the queue.
    template <class Enqueue> void add(const queue &runner, Enqueue &&enqueue) const {
        check(gp_group_begin(get(), runner.get()));
        try {
            enqueue();
        } catch (...) {
            gp_group_end(get(), runner.get());
            throw;
        }
        check(gp_group_end(get(), runner.get()));
    }
    void add(const event &task) const { check(gp_group_add(get(), task.get())); }
    event record() const {
        event made;
        check(gp_group_record(get(), &made.object_));
        return made;
    }
    void finish() const { check(gp_group_finish(get())); }

private:
    static group with(uint64_t flags) {
        group made;
        check(gp_group_create(flags, &made.object_));
        return made;
    }
};

} // namespace gp

#endif
