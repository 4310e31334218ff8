//! The disk cache, across processes.

use crate::native::{answer, takes_opencl, trusted};
use gpuproxy::DeviceKind;
use gpuproxy_tests::{Rig, is_own_process, rerun};
use std::fs;
use std::path::{Path, PathBuf};

fn entries(folder: &Path) -> Vec<PathBuf> {
    let shards = fs::read_dir(folder.join("gpuproxy")).into_iter().flatten();
    shards
        .flat_map(|shard| fs::read_dir(shard.unwrap().path()).unwrap())
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[test]
fn a_kernel_is_built_once_and_a_bad_cache_costs_only_time() {
    let rig = Rig::open();
    if is_own_process() {
        let data = rig.buffer(&[1_u32, 2, 3, 4]);
        rig.run(&rig.kernel("double"), 1, &[&data]);
        return assert_eq!(rig.read::<u32>(&data), [2, 4, 6, 8]);
    }
    let (home, drivers_own) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let loads_from = |folder: &Path, mib| {
        let [folder, drivers_own] = [folder, drivers_own.path()].map(|path| path.to_str().unwrap());
        let variables = [
            // A server's cache and log are its own.
            ("GPUPROXY_BACKEND", rig.device.adapter().backend()),
            ("XDG_CACHE_HOME", folder),
            ("POCL_CACHE_DIR", drivers_own),
            ("GPUPROXY_CACHE_MIB", mib),
            ("GPUPROXY_LOG", "debug"),
        ];
        String::from_utf8(rerun(&variables).stderr).unwrap().contains("from the cache")
    };
    assert!(!loads_from(home.path(), " Off\r") && entries(home.path()).is_empty());
    assert!(!loads_from(home.path(), ""));
    // lavapipe compiles at the first launch, and has nothing to keep.
    let keeps =
        rig.device.adapter().backend() != "vulkan" || rig.device.info().kind != DeviceKind::Cpu;
    assert_eq!(loads_from(home.path(), ""), keeps);

    for entry in entries(home.path()) {
        let mut bytes = fs::read(&entry).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(entry, bytes).unwrap();
    }
    assert_eq!([loads_from(home.path(), ""), loads_from(home.path(), "")], [false, keeps]);
    assert!(!loads_from(Path::new("/dev/null"), ""));
}

#[test]
fn a_changed_header_is_noticed() {
    let (rig, folder) =
        (Rig::open(), tempfile::Builder::new().prefix("my kernels").tempdir().unwrap());
    if !takes_opencl(&rig) {
        return;
    }
    let main = folder.path().join("main.CL");
    fs::write(&main, "#include \"outer.h\"\n__kernel void k(__global int *out) { *out = VALUE; }")
        .unwrap();
    fs::write(folder.path().join("outer.h"), "#include \"inner.h\"").unwrap();
    for value in [1, 2, 1] {
        fs::write(folder.path().join("inner.h"), format!("#define VALUE {value}")).unwrap();
        assert_eq!(
            answer(
                &rig,
                &rig.device.load_module(&main, &trusted(None, Default::default())).unwrap()
            ),
            value
        );
    }
}
