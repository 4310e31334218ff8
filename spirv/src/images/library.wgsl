// Images as rows of texels in buffers. `library.rs` adds what is particular to one kernel's images: `sizes`,
// `layout_of`, `state_of`, and the functions that reach their words.
//
// A texel travels as the bits of four floats or integers. An array's layers are the axis after its last.

const UNORM = 0u;
const SNORM = 1u;
const UINT = 2u;
const SINT = 3u;
const FLOAT = 4u;
const SRGB = 5u;

const BORDER = 1u;
const REPEAT = 2u;
const MIRRORED_REPEAT = 3u;
const MIRROR_ONCE = 4u;

// A sampler's bits. Each axis's address mode is in the lowest three groups of four.
const LINEAR = 0x1000u;
const UNNORMALIZED = 0x2000u;

struct Layout {
    // For red, green, blue and alpha: the lowest bit in a texel, and the bits. None where it is left out.
    shifts: vec4u,
    widths: vec4u,
    encoding: u32,
    texel_size: u32,
    dimensions: u32,
    // Green and blue repeat red, and are not stored.
    is_grey: bool,
}

fn ones(widths: vec4u) -> vec4u {
    return select(vec4(0xffffffffu) >> ((32u - widths) & vec4(31u)), vec4(0u), widths == vec4(0u));
}

fn decode(form: Layout, words: vec4u) -> vec4u {
    let word = form.shifts / 32u;
    let most = ones(form.widths);
    let field = (vec4(words[word.x], words[word.y], words[word.z], words[word.w]) >> (form.shifts & vec4(31u))) & most;
    let spare = (32u - form.widths) & vec4(31u);
    let signed = bitcast<vec4i>(field << spare) >> spare;
    let absent = form.widths == vec4(0u);
    if form.encoding == UINT || form.encoding == SINT {
        return select(select(field, bitcast<vec4u>(signed), form.encoding == SINT), vec4(0u, 0u, 0u, 1u), absent);
    }
    var colour = bitcast<vec4f>(field);
    if form.encoding == UNORM || form.encoding == SRGB {
        colour = vec4f(field) * (1.0 / vec4f(max(most, vec4(1u))));
    } else if form.encoding == SNORM {
        colour = max(vec4f(signed) * (1.0 / vec4f(max(most >> vec4(1u), vec4(1u)))), vec4(-1.0));
    } else if any(form.widths == vec4(16u)) {
        colour = vec4(unpack2x16float(field.x).x, unpack2x16float(field.y).x, unpack2x16float(field.z).x, unpack2x16float(field.w).x);
    }
    if form.encoding == SRGB {
        let coded = colour.rgb;
        colour = vec4(select(pow((coded + 0.055) / 1.055, vec3(2.4)), coded / 12.92, coded <= vec3(0.04045)), colour.a);
    }
    return select(bitcast<vec4u>(colour), bitcast<vec4u>(vec4(0.0, 0.0, 0.0, 1.0)), absent);
}

// `value` times `most`, where a float may not hold `most` itself.
fn scaled(value: vec4f, most: vec4u) -> vec4u {
    return select(vec4u(round(value * vec4f(most))), most, value >= vec4(1.0));
}

fn encode(form: Layout, texel: vec4u) -> vec4u {
    let most = ones(form.widths);
    let most_signed = most >> vec4(1u);
    let is_nan = (texel & vec4(0x7fffffffu)) > vec4(0x7f800000u);
    var colour = bitcast<vec4f>(select(texel, vec4(0u), is_nan));
    var field = texel;
    if form.encoding == SRGB {
        let light = saturate(colour.rgb);
        colour = vec4(select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3(0.0031308)), colour.a);
    }
    if form.encoding == UNORM || form.encoding == SRGB {
        field = scaled(saturate(colour), most);
    } else if form.encoding == SNORM {
        let size = scaled(saturate(abs(colour)), most_signed);
        field = select(size, 0u - size, colour < vec4(0.0));
    } else if form.encoding == UINT {
        field = min(texel, most);
    } else if form.encoding == SINT {
        field = bitcast<vec4u>(min(max(bitcast<vec4i>(texel), bitcast<vec4i>(~most_signed)), bitcast<vec4i>(most_signed)));
    } else if any(form.widths == vec4(16u)) {
        let value = bitcast<vec4f>(texel);
        field = vec4(pack2x16float(value.xx), pack2x16float(value.yy), pack2x16float(value.zz), pack2x16float(value.ww));
    }
    let placed = select((field & most) << (form.shifts & vec4(31u)), vec4(0u), vec4(false, form.is_grey, form.is_grey, false));
    let word = form.shifts / 32u;
    return in_word(placed.x, word.x) | in_word(placed.y, word.y) | in_word(placed.z, word.z) | in_word(placed.w, word.w);
}

fn in_word(bits: u32, word: u32) -> vec4u {
    return select(vec4(0u), vec4(bits), vec4(word) == vec4(0u, 1u, 2u, 3u));
}

fn is_inside(image: u32, at: vec3u) -> bool {
    return all(at < sizes[image].xyz);
}

fn index_of(image: u32, at: vec3u) -> u32 {
    return (at.z * sizes[image].y + at.y) * sizes[image].x + at.x;
}

// Texels narrower than a word share one.
fn shift_of(form: Layout, index: u32) -> u32 {
    return index * form.texel_size % 4u * 8u;
}

fn texel_at(image: u32, at: vec3u) -> vec4u {
    let form = layout_of(image);
    // Loaded whether or not it is inside, so that a sample's loads wait for the memory together.
    let index = select(0u, index_of(image, at), is_inside(image, at));
    let words = load_words(image, index) >> vec4(shift_of(form, index));
    return decode(form, select(vec4(0u), words, is_inside(image, at)));
}

fn wrapped_axis(at: i32, size: u32, mode: u32) -> u32 {
    let mirrored = u32(select(at, -1 - at, at < 0));
    if mode == BORDER {
        return u32(at);
    } else if mode == REPEAT {
        return select(mirrored % size, size - 1u - mirrored % size, at < 0);
    } else if mode == MIRRORED_REPEAT {
        return select(mirrored % size, size - 1u - mirrored % size, (mirrored / size & 1u) != 0u);
    }
    return min(select(u32(max(at, 0)), mirrored, mode == MIRROR_ONCE), size - 1u);
}

// The two texels on each axis that a sample lies between, and how far towards the second.
struct Footprint {
    low: vec3u,
    high: vec3u,
    weight: vec3f,
}

fn footprint(image: u32, state: u32, coordinate: vec4u, offset: vec4u, between: bool) -> Footprint {
    let size = sizes[image].xyz;
    let is_spatial = vec3(0u, 1u, 2u) < vec3(layout_of(image).dimensions);
    let given = bitcast<vec3f>(coordinate.xyz);
    let place = select(given * vec3f(size), given, (state & UNNORMALIZED) != 0u) - select(0.0, 0.5, between);
    let low = vec3i(select(round(given), floor(place), is_spatial)) + bitcast<vec3i>(offset.xyz);
    let high = low + vec3i(is_spatial);
    let modes = select(vec3(0u), (vec3(state) >> vec3(0u, 4u, 8u)) & vec3(15u), is_spatial);
    return Footprint(
        vec3(wrapped_axis(low.x, size.x, modes.x), wrapped_axis(low.y, size.y, modes.y), wrapped_axis(low.z, size.z, modes.z)),
        vec3(wrapped_axis(high.x, size.x, modes.x), wrapped_axis(high.y, size.y, modes.y), wrapped_axis(high.z, size.z, modes.z)),
        place - floor(place),
    );
}

fn along_row(image: u32, around: Footprint, y: u32, z: u32) -> vec4f {
    let low = bitcast<vec4f>(texel_at(image, vec3(around.low.x, y, z)));
    return mix(low, bitcast<vec4f>(texel_at(image, vec3(around.high.x, y, z))), around.weight.x);
}

fn across_slice(image: u32, around: Footprint, z: u32) -> vec4f {
    let low = along_row(image, around, around.low.y, z);
    if layout_of(image).dimensions < 2u {
        return low;
    }
    return mix(low, along_row(image, around, around.high.y, z), around.weight.y);
}

// What the kernel calls. All have one signature, with zeros for what an instruction leaves out. The first two
// parameters are the pair that `soften.rs` describes.

fn image_element(image: u32, partner: u32, coordinate: vec4u, offset: vec4u, values: vec4u, opcode: u32) -> vec4u {
    return vec4(image + min(coordinate.x, partner - image));
}

fn image_load(image: u32, partner: u32, coordinate: vec4u, offset: vec4u, values: vec4u, opcode: u32) -> vec4u {
    // Another level is outside the image.
    return texel_at(image, select(vec3(0xffffffffu), coordinate.xyz + offset.xyz, values.x == 0u));
}

fn image_store(image: u32, partner: u32, coordinate: vec4u, offset: vec4u, values: vec4u, opcode: u32) -> vec4u {
    if is_inside(image, coordinate.xyz) {
        let form = layout_of(image);
        let index = index_of(image, coordinate.xyz);
        let shift = shift_of(form, index);
        store_words(image, index, encode(form, values) << vec4(shift), ones(vec4(min(form.texel_size, 4u) * 8u)).x << shift);
    }
    return values;
}

fn image_sample(image: u32, partner: u32, coordinate: vec4u, offset: vec4u, values: vec4u, opcode: u32) -> vec4u {
    let state = state_of(partner);
    let around = footprint(image, state, coordinate, offset, (state & LINEAR) != 0u);
    if (state & LINEAR) == 0u {
        return texel_at(image, around.low);
    }
    var colour = across_slice(image, around, around.low.z);
    if layout_of(image).dimensions == 3u {
        colour = mix(colour, across_slice(image, around, around.high.z), around.weight.z);
    }
    return bitcast<vec4u>(colour);
}

fn image_gather(image: u32, partner: u32, coordinate: vec4u, offset: vec4u, values: vec4u, opcode: u32) -> vec4u {
    let around = footprint(image, state_of(partner), coordinate, offset, true);
    return vec4(
        texel_at(image, vec3(around.low.x, around.high.yz))[values.x],
        texel_at(image, around.high)[values.x],
        texel_at(image, vec3(around.high.x, around.low.yz))[values.x],
        texel_at(image, around.low)[values.x],
    );
}

fn image_size(image: u32, partner: u32, coordinate: vec4u, offset: vec4u, values: vec4u, opcode: u32) -> vec4u {
    return sizes[image];
}

fn image_levels(image: u32, partner: u32, coordinate: vec4u, offset: vec4u, values: vec4u, opcode: u32) -> vec4u {
    return vec4(1u);
}

// SPIR-V's opcodes.
const LOAD = 227u;
const COMPARE_EXCHANGE = 230u;
const INCREMENT = 232u;
const DECREMENT = 233u;
const ADD = 234u;
const SUBTRACT = 235u;
const SIGNED_MIN = 236u;
const MIN = 237u;
const SIGNED_MAX = 238u;
const MAX = 239u;
const AND = 240u;
const OR = 241u;
const XOR = 242u;

fn combined(opcode: u32, old: u32, value: u32, comparator: u32) -> u32 {
    if opcode == COMPARE_EXCHANGE { return select(old, value, old == comparator); }
    if opcode == SIGNED_MIN { return u32(min(i32(old), i32(value))); }
    if opcode == SIGNED_MAX { return u32(max(i32(old), i32(value))); }
    if opcode == MIN { return min(old, value); }
    if opcode == MAX { return max(old, value); }
    if opcode == AND { return old & value; }
    if opcode == OR { return old | value; }
    if opcode == XOR { return old ^ value; }
    return value;
}

fn image_atomic(image: u32, partner: u32, coordinate: vec4u, offset: vec4u, values: vec4u, opcode: u32) -> vec4u {
    if !is_inside(image, coordinate.xyz) {
        return vec4(0u);
    }
    let index = index_of(image, coordinate.xyz);
    if opcode == LOAD || (opcode >= INCREMENT && opcode <= SUBTRACT) {
        let step = select(values.x, 1u, opcode == INCREMENT || opcode == DECREMENT);
        return vec4(add_to_word(image, index, select(step, 0u - step, opcode == DECREMENT || opcode == SUBTRACT)));
    }
    var old = 0u;
    loop {
        let found = exchange_word(image, index, old, combined(opcode, old, values.x, values.y));
        if found == old {
            break;
        }
        old = found;
    }
    return vec4(old);
}
