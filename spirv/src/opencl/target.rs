//! The kinds of compiler that a translation can be for.

use super::survey::Survey;
use crate::Program;
use rspirv::spirv::Capability::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Any OpenCL 1.2 compiler. A subgroup is one invocation.
    Portable,
    /// As `Portable`, but never through the driver's barriers, which PoCL miscompiles. A subgroup is 32.
    Cpu,
    /// With inline PTX, for compute capability 3.0 or later.
    Nvidia,
    /// For clang with ROCm's device libraries and no OpenCL header.
    Amd { wave_size: u32 },
}

/// Of a subgroup whose invocations take turns.
pub(super) const TURN_TAKING_LANES: u32 = 32;

impl Target {
    pub fn subgroup_size(self) -> u32 {
        match self {
            Self::Portable => 1,
            Self::Cpu => TURN_TAKING_LANES,
            Self::Nvidia => 32,
            Self::Amd { wave_size } => wave_size,
        }
    }

    /// What can be translated. `Float64` and the 64-bit atomics also need the device's own support.
    pub fn capabilities(self) -> impl Iterator<Item = Capability> {
        [
            Matrix,
            Shader,
            DeviceGroup,
            Int8,
            Int16,
            Int64,
            Float16,
            Float64,
            Int64Atomics,
            ShaderNonUniform,
            UniformBufferArrayDynamicIndexing,
            StorageBufferArrayDynamicIndexing,
            UniformBufferArrayNonUniformIndexing,
            StorageBufferArrayNonUniformIndexing,
            StorageBuffer16BitAccess,
            UniformAndStorageBuffer16BitAccess,
            StoragePushConstant16,
            StorageBuffer8BitAccess,
            UniformAndStorageBuffer8BitAccess,
            StoragePushConstant8,
            VariablePointersStorageBuffer,
            VulkanMemoryModel,
            VulkanMemoryModelDeviceScope,
            SignedZeroInfNanPreserve,
            RoundingModeRTE,
            DenormPreserve,
            ExpectAssumeKHR,
            GroupNonUniform,
            GroupNonUniformVote,
            GroupNonUniformArithmetic,
            GroupNonUniformBallot,
            GroupNonUniformShuffle,
            GroupNonUniformShuffleRelative,
            GroupNonUniformClustered,
            GroupNonUniformQuad,
            GroupNonUniformRotateKHR,
            DotProduct,
            DotProductInputAll,
            DotProductInput4x8Bit,
            DotProductInput4x8BitPacked,
            AtomicFloat32AddEXT,
            AtomicFloat32MinMaxEXT,
            AtomicFloat64AddEXT,
            AtomicFloat64MinMaxEXT,
        ]
        .into_iter()
        .chain(crate::IMAGE_CAPABILITIES.iter().copied())
    }

    pub(super) fn takes_turns(self, program: &Program, survey: &Survey) -> bool {
        match self {
            // Shared memory may also need a barrier to be cleared.
            Self::Cpu => {
                survey.meetings(program.function).any() || program.interface().shared_memory > 0
            }
            // Slow, but these two have no meaning in a subgroup of one.
            Self::Portable => program
                .capabilities()
                .any(|it| matches!(it, GroupNonUniformClustered | GroupNonUniformQuad)),
            Self::Nvidia | Self::Amd { .. } => false,
        }
    }

    /// What comes before the common prelude.
    pub(super) fn prelude(self, takes_turns: bool) -> &'static str {
        match self {
            _ if takes_turns => include_str!("preludes/turns.cl"),
            Self::Portable | Self::Cpu => "",
            Self::Nvidia => include_str!("preludes/nvidia.cl"),
            Self::Amd { .. } => include_str!("preludes/amd.cl"),
        }
    }
}
