use std::path::Path;
use std::{env, fs};

#[test]
fn the_committed_header_is_the_generated_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/c/mod.rs"))
        .generate()
        .unwrap();
    let mut generated = Vec::new();
    bindings.write(&mut generated);
    // Rust's heading for a caller's duties reads oddly in C.
    let generated = String::from_utf8(generated).unwrap().replace(" * # Safety\n", "");
    let header = root.join("../include/gpuproxy.h");
    if env::var_os("GPUPROXY_WRITE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(
        fs::read_to_string(header).unwrap() == generated,
        "include/gpuproxy.h is out of date: run `make header`"
    );
}
