//! `gpuproxy run`.

use crate::folder::Folder;
use serde_json::json;
use std::io::Cursor;

fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!(
        "{:117}\n",
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}")
    );
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
}

fn words(values: impl IntoIterator<Item = u32>) -> Vec<u8> {
    values.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn arrays_of_either_order_and_endianness_go_in_and_come_out() {
    let (folder, mut random) = (Folder::with(&["mix.spv"]), fastrand::Rng::with_seed(2));
    for _ in 0..4 {
        let [depth, height, width] = [(); 3].map(|()| random.u32(1..12));
        let (shape, count) = (format!("{depth}, {height}, {width}"), depth * height * width);
        let by_columns = (0..count)
            .map(|at| (at % depth * height + at / depth % height) * width + at / (depth * height));
        folder
            .write("Source.NPY", npy(">u4", true, &shape, &words(by_columns.map(u32::swap_bytes))));
        folder.write("target.npy", npy("<u4", false, &shape, &words(0..count)));
        let report = folder.json("run mix.spv -i Source.NPY -i target.npy --push 10 --repeat 3 -o mixed.npy -o source=kept.bin");
        let file = folder.read("mixed.npy");
        let mixed = npyz::NpyFile::new(&file[..]).unwrap();
        assert_eq!(mixed.shape(), [depth, height, width].map(u64::from));
        assert_eq!(mixed.into_vec::<u32>().unwrap(), Vec::from_iter((0..count).map(|at| 11 * at)));
        assert_eq!(folder.read("kept.bin"), words(0..count));
        assert_eq!(report["groups"], json!([count.div_ceil(64), 1, 1]));
        assert!(report["runs"][0]["kernel_ms"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn sets_arrays_of_bindings_values_entries_and_constants_are_given_by_name() {
    let folder = Folder::with(&["sets.spv", "two_entries.wgsl"]);
    folder.write("one=raw", words([1, 2, 3, 4]));
    let terms = "-i terms=one=raw -i 11.2=one=raw -i ./one=raw";
    folder
        .ends_with(0, &format!("run sets.spv {terms} --values 2,5,6,7,8 --push 1,1,0 -o 0.7=sums"));
    assert_eq!(folder.read("sums"), words([229, 452, 675, 898]));
    folder.assert_says(
        0,
        "run two_entries.wgsl -e add -c 7=5 -c width=2 --shape u32:6 --threads 3",
        &["2 x 1 x 1", "5, 5, 5, 5, 0, 0"],
    );
}

#[test]
fn pictures_go_to_images_and_to_buffers() {
    let (folder, mut file) = (Folder::with(&["scale.wgsl", "double.spv"]), Vec::new());
    png::Encoder::new(&mut file, 3, 1)
        .write_header()
        .unwrap()
        .write_image_data(&[10, 20, 30])
        .unwrap();
    folder.write("grey.png", file);
    let pixels = |name| {
        let mut reader = png::Decoder::new(Cursor::new(folder.read(name))).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        (reader.next_frame(&mut pixels).unwrap().height, pixels)
    };
    folder.ends_with(0, "run scale.wgsl -i grey.png --nearest --shape u8:2x6x4 -o large.png");
    assert_eq!(
        pixels("large.png"),
        (2, [10, 10, 20, 20, 30, 30].map(|grey| [grey, grey, grey, 255]).concat().repeat(2))
    );
    folder.ends_with(0, "run double.spv -i grey.png -o bright.png");
    assert_eq!(
        pixels("bright.png"),
        (1, [20, 40, 60].map(|grey| [grey, grey, grey, 254]).concat())
    );
}

#[test]
fn the_kernels_own_types_decide_what_numbers_mean_and_what_an_element_is() {
    let folder = Folder::with(&[]);
    folder.write("paint.wgsl", "struct Terms { count: i32, tint: vec3f, turn: mat2x2f }
        @group(0) @binding(0) var<uniform> terms: Terms;
        @group(0) @binding(1) var<storage, read_write> pixels: array<vec4f>;
        @compute @workgroup_size(2, 2) fn main(@builtin(global_invocation_id) id: vec3u) {
            pixels[id.y * 6 + id.x] += vec4f(f32(terms.count), terms.tint.z, terms.turn[1][0], 1); }");
    folder.assert_says(0, "inspect paint.wgsl", &["i32, 7 f32", "[4 f32]"]);
    folder.assert_says(
        0,
        "run paint.wgsl --values -1,2,3,4,5,6,7,8 --shape f32:4x6x4 -o painted",
        &["3 x 2 x 1"],
    );
    assert_eq!(folder.read("painted"), words([-1.0, 4.0, 7.0, 1.0].map(f32::to_bits)).repeat(24));
    folder.assert_says(
        0,
        "run paint.wgsl -v 1,0,0,0,0,0,0,0 -v 1=1,2,3,4 -g 1",
        &["f32:4", "2.0, 2.0, 3.0, 5.0"],
    );
    folder.assert_says(2, "run paint.wgsl -v 1,2 -s f32:4", &["too few numbers for i32, 7 f32"]);
}

#[test]
fn outputs_and_structs_of_mixed_types_have_the_kernels_layout() {
    let folder = Folder::with(&[]);
    folder.write("negate.wgsl", "struct Point { at: vec2f, id: u32 }
        @group(0) @binding(0) var<storage> given: array<u32>;
        @group(0) @binding(1) var<storage, read_write> negated: array<i32>;
        @group(0) @binding(2) var<storage, read_write> points: array<Point>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { negated[id.x] = -i32(given[id.x]); }
        @compute @workgroup_size(1) fn number(@builtin(global_invocation_id) id: vec3u) { points[id.x].id = id.x; }");
    folder.assert_says(0, "run negate.wgsl -e main -v given=1,2", &["i32:2", "-1, -2"]);
    folder.assert_says(0, "run negate.wgsl -e main -v given=1,2 -s u8:16", &["Ran 4 x 1 x 1"]);
    folder.assert_says(2, "run negate.wgsl -e main -v given=1 --push 1", &["no push constants"]);
    for (name, element, shape, size) in
        [("packed", "<f4", "2, 3", 24), ("wide", "<f8", "2, 2", 32), ("padded", "<f4", "2, 4", 32)]
    {
        folder.write(&format!("{name}.npy"), npy(element, false, shape, &vec![0; size]));
    }
    folder.assert_says(2, "run negate.wgsl -e number -i points=packed.npy", &["must be 4 long"]);
    folder.assert_says(2, "run negate.wgsl -e number -i points=wide.npy", &["holds f64"]);
    folder.assert_says(0, "run negate.wgsl -e number -i points=padded.npy", &["Ran 2 x 1 x 1"]);
    folder.write("raw", [0; 48]);
    folder.assert_says(0, "run negate.wgsl -e number -i points=raw", &["Ran 3 x 1 x 1"]);
    folder.assert_says(0, "run negate.wgsl -e number -v points=1,2,3,4,5,6", &["Ran 2 x 1 x 1"]);
}

#[test]
fn a_comparison_shows_where_devices_differ() {
    let folder = Folder::with(&["double.spv"]);
    folder.assert_says(
        0,
        "run double.spv --values 0=1,2,3,4 --compare",
        &["opencl:0", "Every device that can run it agrees"],
    );
    // Lavapipe and PoCL have subgroups of different sizes.
    folder.write("lanes.wgsl", "\u{feff}@group(0) @binding(0) var<storage, read_write> lanes: array<u32>;\r
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) at: u32, @builtin(subgroup_size) size: u32) {\r
            lanes[at] = select(7, size, at >= 35); }\r\n");
    let line = "run lanes.wgsl --shape u32:8x8 --compare";
    let difference = &folder.json(line)["differences"][0];
    assert_eq!([&difference["differing"], &difference["first_at"]], [&json!(29), &json!([4, 3])]);
    folder.assert_says(1, line, &["Not every device agrees"]);
    folder.ends_with(0, &format!("{line} --tolerance 64"));
}

#[test]
fn bad_input_is_named_and_no_file_is_touched() {
    let folder = Folder::with(&["mix.spv", "two_entries.wgsl", "scale.wgsl"]);
    folder.write("good.npy", npy("<u4", false, "2,", &[0; 8]));
    folder.write("wide.npy", npy("<f8", false, "1,", &[0; 8]));
    folder.write("real.npy", npy("<f4", false, "1,", &[0; 4]));
    folder.write("short.npy", npy("<u4", false, "3,", &[0; 8]));
    folder.write("vast.npy", npy("<u4", false, "1099511627776, 1024", &[]));
    folder.write("text.npy", npy("<U2", false, "1,", &[0; 8]));
    ["fake.png", "fake.npy", "kernel.comp", "kept.png"]
        .into_iter()
        .for_each(|name| folder.write(name, "kept"));
    for (arguments, mention) in [
        ("mix.spv -p 1", "--input 0=FILE"),
        ("mix.spv -i good.npy", "--push"),
        ("mix.spv -i good.npy -p 1,2", "too many numbers for u32"),
        ("mix.spv -i good.npy -p 0.5", "\"0.5\" is not a number of type u32"),
        ("mix.spv -i 9=good.npy", "no binding \"9\", but binding 0 (Source), binding 1 (Target)"),
        ("mix.spv -i 0=good.npy -i 0=good.npy", "twice"),
        ("mix.spv -i good.npy -i good.npy -i good.npy", "no binding is left"),
        ("mix.spv -i absent.npy", "absent.npy"),
        ("mix.spv -i wide.npy", "--shape 0=f64:1"),
        ("mix.spv -i short.npy", "8 bytes of data"),
        ("mix.spv -i vast.npy", "limit"),
        ("mix.spv -i text.npy", "not integers"),
        ("mix.spv -i fake.npy", "fake.npy"),
        ("mix.spv -i real.npy", "holds f32, but binding 0 (Source) holds [u32]"),
        ("mix.spv -i good.npy -p 1 -o out.JPG", "formats are"),
        ("mix.spv -i fake.png", "fake.png"),
        ("mix.spv -i good.npy -s 0=u32:3", "8 bytes"),
        ("mix.spv -i good.npy -s f32", "such as"),
        ("mix.spv -i good.npy -p 1 -o kept.png", "no picture"),
        ("mix.spv -i good.npy -p 1 -d nothing", "no backend"),
        ("scale.wgsl -i good.npy", "2 axes"),
        ("two_entries.wgsl", "square"),
        ("two_entries.wgsl -e add", "--shape"),
        ("kernel.comp", "glslc"),
        ("fake.png", "SPIR-V"),
    ] {
        folder.assert_says(2, &format!("run {arguments}"), &[mention]);
    }
    assert_eq!(folder.read("kept.png"), b"kept");
}

#[test]
fn a_file_whose_numbers_would_be_misread_is_refused() {
    let folder = Folder::with(&["double.spv"]);
    folder.write(
        "move.wgsl",
        "@group(0) @binding(0) var<storage, read_write> points: array<vec3u>;
         @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { points[id.x] += vec3u(10); }",
    );
    folder.write("packed.npy", npy("<u4", false, "2, 3", &words(1..7)));
    folder.assert_says(2, "run move.wgsl -i packed.npy", &["room for 4"]);
    folder.write("padded.npy", npy("<u4", false, "2, 4", &words([1, 2, 3, 0, 4, 5, 6, 0])));
    for given in ["-i padded.npy", "--values points=1,2,3,4,5,6"] {
        folder.ends_with(0, &format!("run move.wgsl {given} -o moved.bin"));
        assert_eq!(folder.read("moved.bin"), words([11, 12, 13, 0, 14, 15, 16, 0]));
    }
    folder.write("narrow.npy", npy("<u2", false, "4,", &words(0..2)));
    folder.assert_says(2, "run double.spv -i narrow.npy", &["holds u16"]);
}
