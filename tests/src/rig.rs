//! An open device with a queue, and short ways to do what most tests do.

use crate::disguise::{Disguise, Driver, Probe};
use bytemuck::Pod;
use gpuproxy::{
    Arg, Backends, Buffer, BufferDesc, Device, Kernel, KernelDesc, Module, ModuleDesc,
    ModuleFormat, Placement, Queue, QueueDesc, Result, Schedule, hal,
};
use gpuproxy_hsa::Hsa;
use gpuproxy_opencl::OpenCl;
use gpuproxy_vulkan::Vulkan;
use std::sync::{Arc, LazyLock, OnceLock};

/// By name, as [`code`] takes it.
pub const KERNELS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

/// A file of `kernels/`: SPIR-V by the source's stem, anything else by its whole name.
pub fn code(name: &str) -> &'static [u8] {
    KERNELS.iter().find(|(known, _)| *known == name).unwrap_or_else(|| panic!("no kernel {name}")).1
}

pub struct Rig {
    pub device: Device,
    pub queue: Queue,
    /// Only a disguised device has one that counts.
    pub probe: Arc<Probe>,
}

const DISGUISES: [Disguise; 3] = [Disguise::LargeBar, Disguise::NoBar, Disguise::Cramped];

/// A new queue on the device in a disguise. Tests share the device, since opening is slow.
pub fn shared_rig(disguise: Disguise) -> Rig {
    static DISGUISED: [OnceLock<Rig>; 3] = [const { OnceLock::new() }; 3];
    let rig = DISGUISED[disguise as usize].get_or_init(|| Rig::disguised(disguise));
    Rig::on(rig.device.clone(), rig.probe.clone())
}

/// The disguise that the whole suite runs in, if any.
fn suite_disguise() -> Option<Disguise> {
    let name = std::env::var("GPUPROXY_TEST_DISGUISE").ok()?;
    let named =
        DISGUISES.into_iter().find(|it| format!("{it:?}").eq_ignore_ascii_case(name.trim()));
    Some(named.unwrap_or_else(|| panic!("{name:?} is not one of {DISGUISES:?}")))
}

/// Whether the suite runs through a server.
pub fn is_remote() -> bool {
    let selector = std::env::var("GPUPROXY_BACKEND").unwrap_or_default();
    selector.starts_with("unix:") || selector.starts_with("remote:")
}

/// Runs `test` on the device as it is, and in each disguise. A server's device has none.
pub fn each_rig(test: impl Fn(&Rig)) {
    test(&Rig::open());
    for disguise in DISGUISES.into_iter().filter(|_| !is_remote()) {
        println!("disguised as {disguise:?}");
        test(&shared_rig(disguise));
    }
}

impl Rig {
    /// A new queue on the device that `GPUPROXY_BACKEND` selects. With no driver the test fails.
    pub fn open() -> Self {
        static SHARED: LazyLock<Rig> = LazyLock::new(Rig::unshared);
        Self::on(SHARED.device.clone(), Arc::default())
    }

    /// As [`Self::open`], with the device opened for this test alone. `GPUPROXY_TEST_DISGUISE` disguises both.
    pub fn unshared() -> Self {
        suite_disguise().map_or_else(Self::undisguised, Self::disguised)
    }

    /// For a test of what the driver itself has.
    pub fn undisguised() -> Self {
        Self::on(gpuproxy::open(None).unwrap(), Arc::default())
    }

    /// Whatever `GPUPROXY_BACKEND` says.
    pub fn selected(selector: &str) -> Self {
        Self::on(gpuproxy::open(Some(selector)).unwrap(), Arc::default())
    }

    /// For this test alone.
    pub fn disguised(disguise: Disguise) -> Self {
        let adapter = gpuproxy::backends().select(None).unwrap();
        static VULKAN: LazyLock<[Vulkan; 2]> =
            LazyLock::new(|| [Vulkan::default(), Vulkan::with_rare_paths()]);
        static OPENCL: LazyLock<[OpenCl; 2]> =
            LazyLock::new(|| [OpenCl::default(), OpenCl::by_the_standard_alone()]);
        static HSA: LazyLock<[Hsa; 2]> = LazyLock::new(|| [Hsa::default(), Hsa::in_waves_of_64()]);
        let inner: &'static dyn hal::Driver = match (adapter.backend(), disguise) {
            ("vulkan", Disguise::NoBar) => &VULKAN[1],
            ("vulkan", _) => &VULKAN[0],
            ("opencl", Disguise::NoBar) => &OPENCL[1],
            ("opencl", _) => &OPENCL[0],
            ("hsa", Disguise::NoBar) => &HSA[1],
            ("hsa", _) => &HSA[0],
            (other, _) => panic!("the suite cannot disguise {other}"),
        };
        let probe = Arc::<Probe>::default();
        let backends = Backends(vec![Arc::new(Driver { inner, disguise, probe: probe.clone() })]);
        Self::on(
            backends.select(adapter.selector().rsplit(['#', '/']).next()).unwrap().open().unwrap(),
            probe,
        )
    }

    fn on(device: Device, probe: Arc<Probe>) -> Self {
        Self { queue: device.create_queue(&Default::default()).unwrap(), device, probe }
    }

    pub fn new_queue(&self) -> Queue {
        self.device.create_queue(&Default::default()).unwrap()
    }

    pub fn scheduled_queue(&self, schedule: Schedule) -> Queue {
        self.device.create_queue(&QueueDesc { schedule, timed: false }).unwrap()
    }

    pub fn zeros(&self, size: usize) -> Buffer {
        self.placed(size, Placement::Device)
    }

    pub fn placed(&self, size: usize, placement: Placement) -> Buffer {
        self.device
            .create_buffer(size as u64, &BufferDesc { placement, ..Default::default() })
            .unwrap()
    }

    pub fn buffer<T: Pod>(&self, values: &[T]) -> Buffer {
        let data = bytemuck::cast_slice(values);
        self.device
            .create_buffer(data.len() as u64, &BufferDesc { data, ..Default::default() })
            .unwrap()
    }

    pub fn read<T: Pod>(&self, buffer: &Buffer) -> Vec<T> {
        let mut values = vec![T::zeroed(); buffer.size() as usize / size_of::<T>()];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        bytes.fill(0xee);
        self.queue.read(buffer, 0, bytes).unwrap();
        values
    }

    /// Names the first byte that differs, since buffers are too long to print.
    #[track_caller]
    pub fn assert_holds(&self, buffer: &Buffer, expected: &[u8]) {
        let actual = self.read::<u8>(buffer);
        if actual != expected {
            let at = actual
                .iter()
                .zip(expected)
                .position(|(actual, expected)| actual != expected)
                .expect("sizes differ");
            panic!("byte {at} of {buffer} is {:#x}, not {:#x}", actual[at], expected[at]);
        }
    }

    pub fn module(&self, name: &str) -> Result<Module> {
        let format = if name.ends_with(".wgsl") { ModuleFormat::Wgsl } else { ModuleFormat::Spirv };
        self.device.create_module(code(name), &ModuleDesc::of_format(format))
    }

    pub fn try_kernel(&self, name: &str) -> Result<Kernel> {
        self.module(name)?.create_kernel(None, &KernelDesc::default())
    }

    pub fn kernel(&self, name: &str) -> Kernel {
        self.try_kernel(name).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Runs a kernel that checks itself through `check.glsl`, and returns how many checks it made.
    pub fn run_checks(&self, name: &str, groups: u32) -> u32 {
        let report = self.zeros(4096);
        self.run(&self.kernel(name), groups, &[&report]);
        let report = self.read::<[u32; 4]>(&report);
        let ([_, made, failed, _], failures) = (report[0], &report[1..]);
        let describe = |[line, found, expected, at]: &[u32; 4]| {
            format!("line {line}: {found:#x}, not {expected:#x}, in invocation {at}")
        };
        let failures: Vec<_> =
            failures.iter().take(failed.min(20) as usize).map(describe).collect();
        assert!(failed == 0, "{name} on {}: {failures:#?}", self.device.info().name);
        made
    }

    /// Launches `groups` groups with these buffers at bindings 0, 1 and so on.
    pub fn run(&self, kernel: &Kernel, groups: u32, buffers: &[&Buffer]) {
        let args: Vec<_> =
            (0..).zip(buffers).map(|(slot, buffer)| Arg::buffer(slot, buffer)).collect();
        self.queue.launch(kernel, [groups, 1, 1], &args).unwrap();
    }
}
