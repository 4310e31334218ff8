// The library's own kernels. They work in 16-byte units of a window, which is a binding widened to the
// device's alignment, and change only the bytes from `first` up to `end` in it.

struct Params {
    first: u32,
    end: u32,
    // copy: the source's units ahead of the destination's, wrapping; its further bytes ahead; its last unit.
    // fill: the unit to repeat.
    // fill_from_table: the units in the table, which is `src`.
    value0: u32,
    value1: u32,
    value2: u32,
    value3: u32,
}

var<immediate> params: Params;

@group(0) @binding(0) var<storage, read_write> dst: array<vec4<u32>>;
// The same range as `dst`.
@group(0) @binding(1) var<storage, read_write> dst_words: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read> src: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read> src_words: array<u32>;

const THREADS = 256u;
// A group that stores only once is too short to keep the memory busy.
const FILL_STEPS = 4u;

// Atomic where partial, so that another thread can write the word's other bytes at the same time.
fn store_word(index: u32, value: u32, first: u32, end: u32) {
    let start = index * 4u;
    if start >= first && start + 4u <= end {
        atomicStore(&dst_words[index], value);
    } else if start + 4u > first && start < end {
        let skipped = max(first, start) - start;
        let dropped = start + 4u - min(end, start + 4u);
        let mask = (0xffffffffu << (skipped * 8u)) & (0xffffffffu >> (dropped * 8u));
        atomicXor(&dst_words[index], (atomicLoad(&dst_words[index]) ^ value) & mask);
    }
}

fn store_unit(index: u32, value: vec4<u32>) {
    if index * 16u >= params.first && index * 16u + 16u <= params.end {
        dst[index] = value;
    } else if index * 16u < params.end {
        for (var word = 0u; word < 4u; word++) {
            let pair = select(value.xy, value.zw, word >= 2u);
            store_word(index * 4u + word, select(pair.x, pair.y, (word & 1u) != 0u), params.first, params.end);
        }
    }
}

// The 16 bytes that start `bytes` into `low` and run on into `high`.
fn shifted(low: vec4<u32>, high: vec4<u32>, bytes: u32) -> vec4<u32> {
    let by_two = (bytes & 8u) != 0u;
    let by_one = (bytes & 4u) != 0u;
    let front = select(low, vec4(low.zw, high.xy), by_two);
    let back = select(high.xy, high.zw, by_two);
    let words = select(front, vec4(front.yzw, back.x), by_one);
    let next = vec4(words.yzw, select(back.x, back.y, by_one));
    let bits = (bytes & 3u) * 8u;
    // In two steps, because a shift by 32 is undefined.
    return (words >> vec4(bits)) | ((next << vec4(31u - bits)) << vec4(1u));
}

@compute @workgroup_size(THREADS)
fn copy(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = params.first / 16u + id.x;
    let source = index + params.value0;
    // A unit outside the source's window supplies only bytes that are not stored.
    var value = src[min(source, params.value2)];
    if params.value1 != 0u {
        value = shifted(value, src[min(source + 1u, params.value2)], params.value1);
    }
    store_unit(index, value);
}

fn fill_index(group: u32, step: u32, thread: u32) -> u32 {
    return params.first / 16u + (group * FILL_STEPS + step) * THREADS + thread;
}

@compute @workgroup_size(THREADS)
fn fill(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    for (var step = 0u; step < FILL_STEPS; step++) {
        store_unit(fill_index(group.x, step, thread), vec4(params.value0, params.value1, params.value2, params.value3));
    }
}

@compute @workgroup_size(THREADS)
fn fill_from_table(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    for (var step = 0u; step < FILL_STEPS; step++) {
        let index = fill_index(group.x, step, thread);
        store_unit(index, src[index % params.value0]);
    }
}

const SCATTER_THREADS = 64u;

// A group for each entry of the table that starts at word `value0` of the source. An entry is a destination
// offset, a size, and a source offset that is equal to the destination's modulo 4. `first` is where the
// destination's window starts.
@compute @workgroup_size(SCATTER_THREADS)
fn scatter(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let entry = params.value0 + group.x * 4u;
    let first = src_words[entry] - params.first;
    let end = first + src_words[entry + 1u];
    let ahead = src_words[entry + 2u] / 4u - first / 4u;
    for (var word = first / 4u + thread; word * 4u < end; word += SCATTER_THREADS) {
        store_word(word, src_words[word + ahead], first, end);
    }
}

// Offsets are from the start of each side's window.
struct RectParams {
    dst_first: u32,
    dst_row_pitch: u32,
    dst_slice_pitch: u32,
    src_first: u32,
    src_row_pitch: u32,
    src_slice_pitch: u32,
    width: u32,
    height: u32,
    // The most words of the destination that a row touches, and that for all rows.
    row_words: u32,
    words: u32,
    last_src_word: u32,
}

var<immediate> rect: RectParams;

const RECT_STEPS = 4u;

// Which word of the destination this is, what it gets, and the first byte of its row.
fn rect_word(index: u32) -> vec3<u32> {
    let row = index / rect.row_words;
    let slice = row / rect.height;
    let first = rect.dst_first + (row - slice * rect.height) * rect.dst_row_pitch + slice * rect.dst_slice_pitch;
    let source = rect.src_first + (row - slice * rect.height) * rect.src_row_pitch + slice * rect.src_slice_pitch;
    let word = first / 4u + index - row * rect.row_words;
    // One word further on, so that a start before the window does not wrap.
    let start = source + 4u + word * 4u - first;
    var value = src_words[min(start / 4u - 1u, rect.last_src_word)];
    if start % 4u != 0u {
        value = (value >> (start % 4u * 8u)) | (src_words[min(start / 4u, rect.last_src_word)] << (32u - start % 4u * 8u));
    }
    return vec3(word, value, first);
}

fn store_rect_word(index: u32, word: vec3<u32>) {
    if index < rect.words {
        store_word(word.x, word.y, word.z, word.z + rect.width);
    }
}

@compute @workgroup_size(THREADS)
fn copy_rect(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group.x * RECT_STEPS * THREADS + thread + vec4(0u, 1u, 2u, 3u) * THREADS;
    // Every load before any store, so that they wait for the memory together.
    let words = array(rect_word(index.x), rect_word(index.y), rect_word(index.z), rect_word(index.w));
    store_rect_word(index.x, words[0]);
    store_rect_word(index.y, words[1]);
    store_rect_word(index.z, words[2]);
    store_rect_word(index.w, words[3]);
}
