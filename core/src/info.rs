//! What a device is and what it can do.

use crate::hal::GRANULE;
use crate::{Result, ensure};
use gpuproxy_spirv::{BindingKind, Capability, IMAGE_CAPABILITIES, Interface, Program};
use serde::{Deserialize, Serialize};

/// In order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum DeviceKind {
    DiscreteGpu,
    IntegratedGpu,
    Other,
    Cpu,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeviceInfo {
    pub name: String,
    pub driver: String,
    pub kind: DeviceKind,
    /// The PCI vendor id, where there is one.
    pub vendor_id: u32,
    pub limits: Limits,
    /// The newest SPIR-V that it takes: major and minor.
    pub spirv_version: (u8, u8),
    pub capabilities: Vec<Capability>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Limits {
    pub memory_size: u64,
    /// Larger buffers are made of several allocations.
    pub max_allocation: u64,
    pub max_storage_range: u64,
    pub max_uniform_range: u64,
    /// Of the offset of a range given to a kernel. A power of two, at most 256.
    pub storage_alignment: u32,
    pub uniform_alignment: u32,
    /// The same for a native kernel, where it can be larger.
    pub native_alignment: u32,
    pub max_storage_bindings: u32,
    pub max_uniform_bindings: u32,
    pub max_push_size: u32,
    pub max_shared_memory: u32,
    pub max_workgroup_size: [u32; 3],
    pub max_workgroup_invocations: u32,
    /// Of one dispatch. A portable kernel's grid is split to fit.
    pub max_groups: [u32; 3],
    pub subgroup_size: u32,
    /// Its multiprocessors, or a CPU's threads. A guess where the driver does not say.
    pub compute_units: u32,
}

impl Limits {
    /// The most of a buffer that one allocation holds.
    #[inline]
    pub fn segment_size(&self) -> u64 {
        self.max_allocation & !(GRANULE - 1)
    }
}

bitflags::bitflags! {
    /// The optional abilities that programs choose kernels by.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u64 {
        const INT8 = 1 << 0;
        const INT16 = 1 << 1;
        const INT64 = 1 << 2;
        const FLOAT16 = 1 << 3;
        const FLOAT64 = 1 << 4;
        const STORAGE8 = 1 << 5;
        const STORAGE16 = 1 << 6;
        const SUBGROUPS = 1 << 7;
        const INT64_ATOMICS = 1 << 8;
        const FLOAT_ATOMICS = 1 << 9;
        const MEMORY_MODEL = 1 << 10;
        const COOPERATIVE_MATRIX = 1 << 11;
        const INTEGER_DOT_PRODUCT = 1 << 12;
    }
}

impl DeviceInfo {
    pub fn has_nvidias_own_driver(&self) -> bool {
        const NVIDIA: u32 = 0x10de;
        self.vendor_id == NVIDIA && !self.driver.contains("Mesa")
    }

    pub fn features(&self) -> Features {
        let feature = |capability: &Capability| match capability {
            Capability::Int8 => Features::INT8,
            Capability::Int16 => Features::INT16,
            Capability::Int64 => Features::INT64,
            Capability::Float16 => Features::FLOAT16,
            Capability::Float64 => Features::FLOAT64,
            Capability::StorageBuffer8BitAccess => Features::STORAGE8,
            Capability::StorageBuffer16BitAccess => Features::STORAGE16,
            Capability::GroupNonUniformArithmetic => Features::SUBGROUPS,
            Capability::Int64Atomics => Features::INT64_ATOMICS,
            Capability::AtomicFloat32AddEXT => Features::FLOAT_ATOMICS,
            Capability::VulkanMemoryModel => Features::MEMORY_MODEL,
            Capability::CooperativeMatrixKHR => Features::COOPERATIVE_MATRIX,
            Capability::DotProduct => Features::INTEGER_DOT_PRODUCT,
            _ => Features::empty(),
        };
        self.capabilities.iter().map(feature).collect()
    }

    /// Whether the device can run `program`, and if not, what it lacks.
    pub fn check(&self, program: &Program) -> Result<()> {
        let (device, limits, interface) = (&self.name, &self.limits, program.interface());
        let entry = &interface.entry;
        // Images can always be kept in buffers.
        let waived = if interface.textures().next().is_some() { IMAGE_CAPABILITIES } else { &[] };
        let is_lacking = |it: &Capability| !self.capabilities.contains(it) && !waived.contains(it);
        let lacking: Vec<_> = program.capabilities().filter(is_lacking).collect();
        ensure!(
            lacking.is_empty(),
            Unsupported,
            "kernel {entry:?} needs {lacking:?}, which {device} lacks"
        );
        let ((major, minor), (newest_major, newest_minor)) =
            (program.version(), self.spirv_version);
        ensure!(
            major == 1 && program.version() <= self.spirv_version,
            Unsupported,
            "the module is SPIR-V {major}.{minor}; {device} takes 1.0 to {newest_major}.{newest_minor}"
        );

        self.check_workgroup(interface, interface.workgroup_size)?;
        let descriptors = |kind| {
            let of_kind = interface.bindings.iter().filter(|binding| binding.kind == kind);
            of_kind.map(|binding| u64::from(binding.count.unwrap_or(1))).sum()
        };
        self.check_shared_memory(entry, interface.shared_memory)?;
        self.check_limits(
            entry,
            &[
                (interface.push.size, limits.max_push_size, "bytes of push constants"),
                (descriptors(BindingKind::Storage), limits.max_storage_bindings, "storage buffers"),
                (descriptors(BindingKind::Uniform), limits.max_uniform_bindings, "uniform buffers"),
            ],
        )
    }

    pub fn check_shared_memory(&self, entry: &str, bytes: u64) -> Result<()> {
        self.check_limits(
            entry,
            &[(bytes, self.limits.max_shared_memory, "bytes of shared memory")],
        )
    }

    /// A size that a caller asks of a native kernel, when making it or at launch.
    pub(crate) fn check_asked_workgroup(
        &self,
        interface: &Interface,
        asked: [u32; 3],
    ) -> Result<()> {
        let (entry, fixed) = (&interface.entry, interface.workgroup_size);
        ensure!(
            fixed == [0; 3] || fixed == asked,
            InvalidValue,
            "kernel {entry:?} fixes its workgroup size at {fixed:?}, so it cannot be {asked:?}"
        );
        ensure!(!asked.contains(&0), InvalidValue, "the workgroup size {asked:?} is empty");
        self.check_workgroup(interface, asked)
    }

    fn check_workgroup(&self, interface: &Interface, size: [u32; 3]) -> Result<()> {
        let ([width, height, depth], most) = (size.map(u64::from), self.limits.max_workgroup_size);
        let most_in_all =
            interface.max_invocations.unwrap_or(self.limits.max_workgroup_invocations);
        self.check_limits(
            &interface.entry,
            &[
                (width, most[0], "as its workgroup's width"),
                (height, most[1], "as its workgroup's height"),
                (depth, most[2], "as its workgroup's depth"),
                ((width * height).saturating_mul(depth), most_in_all, "invocations a workgroup"),
            ],
        )
    }

    fn check_limits(&self, entry: &str, needs: &[(u64, u32, &str)]) -> Result<()> {
        for &(needed, limit, what) in needs {
            ensure!(
                needed <= limit.into(),
                Limit,
                "kernel {entry:?} needs {needed} {what}; the limit of {} is {limit}",
                self.name
            );
        }
        Ok(())
    }
}
