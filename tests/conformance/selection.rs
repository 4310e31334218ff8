//! Choosing a device, and the settings in the environment.

use crate::assert_fails;
use gpuproxy::executor::Executor;
use gpuproxy::{Adapter, Backend, Backends, DeviceInfo, DeviceKind, ErrorKind, Result, backends};
use gpuproxy_tests::{Rig, is_own_process, rerun};
use std::sync::Arc;

/// Its selector's server, if it has one, and the rest.
fn split(adapter: &Adapter) -> (String, String) {
    let mut server = adapter.selector();
    let device = server.split_off(server.rfind(adapter.backend()).unwrap());
    (server, device)
}

#[test]
fn selectors_work_as_people_type_them() {
    let chosen = backends().select(None).unwrap();
    let (selector, name, (server, device)) = (chosen.selector(), &chosen.info.name, split(&chosen));
    let backend = format!("{server}{}", chosen.backend());
    for typed in [
        selector.clone(),
        format!("\u{feff} {server}{} \r\n", device.to_uppercase().replace(':', " : ")),
        format!("\"{backend}:{}\"", name[1..].to_uppercase()),
    ] {
        assert_eq!(backends().select(Some(&typed)).unwrap().selector(), selector, "{typed:?}");
    }
    assert_fails(
        backends().select(Some(&format!("{server}metal:0"))),
        ErrorKind::NoDevice,
        &["metal", &selector, name],
    );
    assert_fails(
        backends().select(Some(&format!("{backend}:99"))),
        ErrorKind::NoDevice,
        &["99", name],
    );
    assert_fails(
        backends().select(Some(&format!("{backend}:Voodoo"))),
        ErrorKind::NoDevice,
        &["Voodoo", name],
    );
}

/// What a process with these variables selects, or its error.
fn selection_with(variables: &[(&str, &str)]) -> String {
    String::from_utf8(rerun(variables).stdout).unwrap()
}

#[test]
fn the_environment_chooses_the_device_and_never_falls_back() {
    if is_own_process() {
        return println!("{:?}", backends().select(None).map(|adapter| adapter.selector()));
    }
    let chosen = backends().select(None).unwrap();
    let (backend, name) = (
        split(&chosen).0 + &chosen.backend().to_uppercase() + "\r",
        chosen.info.name.to_lowercase(),
    );
    let selected = format!("Ok({:?})", chosen.selector());
    assert!(
        selection_with(&[("GPUPROXY_BACKEND", &backend), ("GPUPROXY_DEVICE", &name)])
            .contains(&selected)
    );
    assert!(
        selection_with(&[("GPUPROXY_BACKEND", ""), ("GPUPROXY_DEVICE", &name)]).contains("Ok(")
    );
    assert!(
        selection_with(&[("GPUPROXY_BACKEND", "vulcan")])
            .contains("NoDevice: no backend is named \"vulcan\"")
    );
    assert!(
        selection_with(&[("GPUPROXY_DEVICE", "Voodoo")])
            .contains("NoDevice: no device matches \"Voodoo\"")
    );

    let no_drivers = [
        ("GPUPROXY_BACKEND", chosen.backend()),
        ("VK_DRIVER_FILES", "/nonexistent"),
        ("VK_ICD_FILENAMES", "/nonexistent"),
        ("OCL_ICD_VENDORS", "/nonexistent"),
        ("OCL_ICD_FILENAMES", "/nonexistent"),
        ("ROCR_VISIBLE_DEVICES", ""),
        ("HSA_MODEL_GPUS", "0"),
    ];
    let refusal = selection_with(&no_drivers);
    assert!(refusal.contains("NoDriver") && refusal.contains("Install"), "{refusal}");
}

/// Lists this machine's device as others.
struct Listing(&'static str, Vec<(DeviceKind, u32, &'static str)>);

impl Backend for Listing {
    fn name(&self) -> &'static str {
        self.0
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let real = backends().select(None)?.info;
        let listed = |&(kind, vendor_id, driver): &(_, _, &str)| DeviceInfo {
            kind,
            vendor_id,
            driver: driver.into(),
            ..real.clone()
        };
        Ok(self.1.iter().map(listed).collect())
    }

    fn open(&self, _: usize) -> Result<Arc<dyn Executor>> {
        unreachable!("selecting opens nothing")
    }
}

#[test]
fn local_ranks_take_turns_over_the_best_devices() {
    if is_own_process() {
        let gpu = |vendor, driver| (DeviceKind::DiscreteGpu, vendor, driver);
        let (cpu, integrated) = ((DeviceKind::Cpu, 9, "c"), (DeviceKind::IntegratedGpu, 1, "a"));
        let machine = Backends(vec![
            Arc::new(Listing("first", vec![cpu])),
            Arc::new(Listing(
                "second",
                vec![integrated, gpu(1, "a"), gpu(1, "b"), gpu(1, "a"), cpu, gpu(2, "d")],
            )),
            Arc::new(Listing("third", vec![gpu(1, "a"), gpu(1, "a")])),
        ]);
        let select = |selector| machine.select(Some(selector)).map(|it| it.selector());
        return println!("{:?}", [":rank", "third: RANK\r"].map(select));
    }
    let with = |open_mpi, mpich, slurm| {
        selection_with(&[
            ("OMPI_COMM_WORLD_LOCAL_RANK", open_mpi),
            ("MPI_LOCALRANKID", mpich),
            ("SLURM_LOCALID", slurm),
        ])
    };
    for (printed, [second, third]) in [
        (with("", "", ""), [1, 0]),
        (with("1", "", "0"), [3, 1]),
        (with("", " 2\r", "0"), [5, 0]),
        (with("", "", "3"), [1, 1]),
    ] {
        let expected = format!(r#"[Ok("second:{second}"), Ok("third:{third}")]"#);
        assert!(printed.contains(&expected), "{expected} is not in {printed}");
    }
    assert!(with("", "", "-1").contains(r#"SLURM_LOCALID is "-1", which is not a rank"#));
}

#[test]
fn the_library_logs_only_when_asked() {
    if is_own_process() {
        let rig = Rig::open();
        return rig.assert_holds(&rig.buffer(&[1_u8]), &[1]);
    }
    let here = ("GPUPROXY_BACKEND", backends().select(None).unwrap().backend());
    let log = |level| String::from_utf8(rerun(&[("GPUPROXY_LOG", level), here]).stderr).unwrap();
    assert!(!log("").contains("gpuproxy") && !log("OFF").contains("gpuproxy"));
    assert!(log("1").contains("opened") && !log("1").contains("path="));
    assert!(log(" Trace\r").contains("path="));
}

/// The loader skips a layer that it cannot find, which would make a run prove less than it claims.
#[test]
fn the_validation_layer_is_loaded_exactly_when_asked_for() {
    let rig = Rig::selected(backends().select(None).unwrap().backend());
    let asked =
        std::env::var("VK_INSTANCE_LAYERS").is_ok_and(|layers| layers.contains("validation"));
    let loaded = std::fs::read_to_string("/proc/self/maps")
        .unwrap()
        .contains("libVkLayer_khronos_validation");
    assert_eq!(loaded, asked, "on {}", rig.device.info().name);
}

#[test]
fn an_opencl_platform_with_no_device_is_skipped() {
    if is_own_process() {
        let chosen = backends().select(Some("opencl")).map(|adapter| adapter.info.driver.clone());
        return assert!(
            match &chosen {
                Ok(driver) => !driver.contains("Portable Computing Language"),
                Err(error) => error.to_string().contains("OpenCL platforms has a device"),
            },
            "{chosen:?}"
        );
    }
    rerun(&[("POCL_DEVICES", "nonexistent")]);
}
