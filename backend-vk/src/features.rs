//! The optional features that kernels use: finding them, enabling them, and naming them as SPIR-V does.

use ash::{ext, khr, vk};
use gpuproxy_core::Capability;
use std::ffi::CStr;

/// Wanted where present, though they have no feature struct.
const PLAIN_EXTENSIONS: [&CStr; 5] = [
    khr::push_descriptor::NAME,
    khr::shader_non_semantic_info::NAME,
    khr::external_memory_fd::NAME,
    khr::external_semaphore_fd::NAME,
    ext::external_memory_host::NAME,
];

/// Declares [`Features`], with a field for each extension's struct.
macro_rules! features {
    ($($field:ident: $ty:ident if $extension:expr,)*) => {
        #[derive(Clone, Default)]
        pub(crate) struct Features {
            core: vk::PhysicalDeviceFeatures,
            v11: vk::PhysicalDeviceVulkan11Features<'static>,
            v12: vk::PhysicalDeviceVulkan12Features<'static>,
            v13: Option<vk::PhysicalDeviceVulkan13Features<'static>>,
            $($field: vk::$ty<'static>,)*
            pub extensions: Vec<&'static CStr>,
        }

        impl Features {
            const EXTENSIONS: &[&CStr] = &[$($extension),*];

            /// Calls `call` with the structs that the device knows in one chain, which it may fill in.
            pub fn with_chain<T>(&mut self, call: impl FnOnce(&mut vk::PhysicalDeviceFeatures2) -> T) -> T {
                let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.core);
                chain = chain.push_next(&mut self.v11).push_next(&mut self.v12);
                if let Some(v13) = &mut self.v13 {
                    chain = chain.push_next(v13);
                }
                $(if self.extensions.contains(&$extension) {
                    chain = chain.push_next(&mut self.$field);
                })*
                let result = call(&mut chain);
                self.core = chain.features;
                (self.v11.p_next, self.v12.p_next) = (std::ptr::null_mut(), std::ptr::null_mut());
                self.v13.iter_mut().for_each(|v13| v13.p_next = std::ptr::null_mut());
                $(self.$field.p_next = std::ptr::null_mut();)*
                result
            }
        }
    };
}

features! {
    robustness2: PhysicalDeviceRobustness2FeaturesEXT if ext::robustness2::NAME,
    pipeline_robustness: PhysicalDevicePipelineRobustnessFeaturesEXT if ext::pipeline_robustness::NAME,
    atomic_float: PhysicalDeviceShaderAtomicFloatFeaturesEXT if ext::shader_atomic_float::NAME,
    atomic_float2: PhysicalDeviceShaderAtomicFloat2FeaturesEXT if ext::shader_atomic_float2::NAME,
    cooperative_matrix: PhysicalDeviceCooperativeMatrixFeaturesKHR if khr::cooperative_matrix::NAME,
    workgroup_layout: PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR if khr::workgroup_memory_explicit_layout::NAME,
    uniform_control_flow: PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR if khr::shader_subgroup_uniform_control_flow::NAME,
    reconvergence: PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR if khr::shader_maximal_reconvergence::NAME,
    rotate: PhysicalDeviceShaderSubgroupRotateFeaturesKHR if khr::shader_subgroup_rotate::NAME,
    expect_assume: PhysicalDeviceShaderExpectAssumeFeaturesKHR if khr::shader_expect_assume::NAME,
    clock: PhysicalDeviceShaderClockFeaturesKHR if khr::shader_clock::NAME,
}

/// Replaces a feature struct by one with only the named fields kept.
macro_rules! keep {
    ($features:expr, $ty:ident: $($field:ident),*) => {
        $features = vk::$ty { $($field: $features.$field,)* ..Default::default() }
    };
}

impl Features {
    /// What the device has, less what compute kernels cannot use and might pay for.
    pub fn query(instance: &ash::Instance, device: vk::PhysicalDevice, api_version: u32) -> Self {
        // SAFETY: the device is this instance's.
        let present =
            unsafe { instance.enumerate_device_extension_properties(device) }.unwrap_or_default();
        let is_present =
            |name: &&CStr| present.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
        let mut features = Self {
            extensions: Self::EXTENSIONS
                .iter()
                .copied()
                .chain(PLAIN_EXTENSIONS)
                .filter(is_present)
                .collect(),
            v13: (api_version >= vk::API_VERSION_1_3).then(Default::default),
            ..Self::default()
        };
        // SAFETY: the chain holds only structs that the device knows.
        features
            .with_chain(|chain| unsafe { instance.get_physical_device_features2(device, chain) });

        keep!(features.core, PhysicalDeviceFeatures: robust_buffer_access, shader_int16, shader_int64, shader_float64,
            shader_uniform_buffer_array_dynamic_indexing, shader_storage_buffer_array_dynamic_indexing,
            shader_image_gather_extended, shader_storage_image_extended_formats, shader_storage_image_read_without_format,
            shader_storage_image_write_without_format, shader_sampled_image_array_dynamic_indexing,
            shader_storage_image_array_dynamic_indexing);
        keep!(features.v11, PhysicalDeviceVulkan11Features: storage_buffer16_bit_access,
            uniform_and_storage_buffer16_bit_access, storage_push_constant16, variable_pointers_storage_buffer,
            variable_pointers);
        keep!(features.v12, PhysicalDeviceVulkan12Features: storage_buffer8_bit_access,
            uniform_and_storage_buffer8_bit_access, storage_push_constant8, shader_buffer_int64_atomics,
            shader_shared_int64_atomics, shader_float16, shader_int8, runtime_descriptor_array,
            shader_uniform_buffer_array_non_uniform_indexing, shader_storage_buffer_array_non_uniform_indexing,
            scalar_block_layout, uniform_buffer_standard_layout, shader_subgroup_extended_types, timeline_semaphore,
            vulkan_memory_model, vulkan_memory_model_device_scope, vulkan_memory_model_availability_visibility_chains,
            subgroup_broadcast_dynamic_id, sampler_mirror_clamp_to_edge, shader_sampled_image_array_non_uniform_indexing,
            shader_storage_image_array_non_uniform_indexing);
        if let Some(v13) = &mut features.v13 {
            keep!(*v13, PhysicalDeviceVulkan13Features: shader_integer_dot_product, maintenance4,
                shader_zero_initialize_workgroup_memory, robust_image_access, subgroup_size_control, compute_full_subgroups);
        }
        keep!(features.robustness2, PhysicalDeviceRobustness2FeaturesEXT: robust_buffer_access2, robust_image_access2,
            null_descriptor);
        features
    }

    /// Whether accesses are bounded by the descriptor's range, and not only by its buffer.
    pub fn confines_to_range(&self) -> bool {
        self.robustness2.robust_buffer_access2 != 0
    }

    pub fn confines_images(&self) -> bool {
        self.robustness2.robust_image_access2 != 0
            || self.v13.is_some_and(|v13| v13.robust_image_access != 0)
    }

    pub fn controls_subgroups(&self) -> bool {
        self.v13.is_some_and(|v13| v13.subgroup_size_control & v13.compute_full_subgroups != 0)
    }

    pub fn mirrors_once(&self) -> bool {
        self.v12.sampler_mirror_clamp_to_edge != 0
    }

    pub fn has_null_descriptors(&self) -> bool {
        self.robustness2.null_descriptor != 0
    }

    pub fn can_skip_bounds_checks(&self) -> bool {
        self.pipeline_robustness.pipeline_robustness != 0
    }

    pub fn capabilities(
        &self,
        v11: &vk::PhysicalDeviceVulkan11Properties,
        v12: &vk::PhysicalDeviceVulkan12Properties,
    ) -> Vec<Capability> {
        use Capability::*;
        use vk::SubgroupFeatureFlags as Subgroup;
        let subgroup =
            |operations| u32::from(v11.subgroup_supported_operations.contains(operations));
        let dot_product = self.v13.map_or(0, |v13| v13.shader_integer_dot_product);
        let (float, float2) = (&self.atomic_float, &self.atomic_float2);
        let table: &[(vk::Bool32, &[Capability])] = &[
            (
                vk::TRUE,
                &[
                    Matrix,
                    Shader,
                    DeviceGroup,
                    ImageQuery,
                    Sampled1D,
                    Image1D,
                    SampledBuffer,
                    ImageBuffer,
                ],
            ),
            (vk::TRUE, &[StorageImageExtendedFormats, DerivativeControl, InputAttachment]),
            (self.core.shader_image_gather_extended, &[ImageGatherExtended]),
            (self.core.shader_storage_image_read_without_format, &[StorageImageReadWithoutFormat]),
            (
                self.core.shader_storage_image_write_without_format,
                &[StorageImageWriteWithoutFormat],
            ),
            (
                self.core.shader_sampled_image_array_dynamic_indexing,
                &[SampledImageArrayDynamicIndexing],
            ),
            (
                self.core.shader_storage_image_array_dynamic_indexing,
                &[StorageImageArrayDynamicIndexing],
            ),
            (
                self.v12.shader_sampled_image_array_non_uniform_indexing,
                &[SampledImageArrayNonUniformIndexing],
            ),
            (
                self.v12.shader_storage_image_array_non_uniform_indexing,
                &[StorageImageArrayNonUniformIndexing],
            ),
            (self.core.shader_int16, &[Int16]),
            (self.core.shader_int64, &[Int64]),
            (self.core.shader_float64, &[Float64]),
            (
                self.core.shader_uniform_buffer_array_dynamic_indexing,
                &[UniformBufferArrayDynamicIndexing],
            ),
            (
                self.core.shader_storage_buffer_array_dynamic_indexing,
                &[StorageBufferArrayDynamicIndexing],
            ),
            (self.v11.storage_buffer16_bit_access, &[StorageBuffer16BitAccess]),
            (
                self.v11.uniform_and_storage_buffer16_bit_access,
                &[UniformAndStorageBuffer16BitAccess],
            ),
            (self.v11.storage_push_constant16, &[StoragePushConstant16]),
            (self.v11.variable_pointers_storage_buffer, &[VariablePointersStorageBuffer]),
            (self.v11.variable_pointers, &[VariablePointers]),
            (self.v12.storage_buffer8_bit_access, &[StorageBuffer8BitAccess]),
            (self.v12.uniform_and_storage_buffer8_bit_access, &[UniformAndStorageBuffer8BitAccess]),
            (self.v12.storage_push_constant8, &[StoragePushConstant8]),
            (self.v12.shader_buffer_int64_atomics, &[Int64Atomics]),
            (self.v12.shader_float16, &[Float16]),
            (self.v12.shader_int8, &[Int8]),
            (self.v12.runtime_descriptor_array, &[ShaderNonUniform]),
            (
                self.v12.shader_uniform_buffer_array_non_uniform_indexing,
                &[UniformBufferArrayNonUniformIndexing],
            ),
            (
                self.v12.shader_storage_buffer_array_non_uniform_indexing,
                &[StorageBufferArrayNonUniformIndexing],
            ),
            (self.v12.vulkan_memory_model, &[VulkanMemoryModel]),
            (self.v12.vulkan_memory_model_device_scope, &[VulkanMemoryModelDeviceScope]),
            (v12.shader_signed_zero_inf_nan_preserve_float32, &[SignedZeroInfNanPreserve]),
            (
                v12.shader_denorm_preserve_float16 | v12.shader_denorm_preserve_float32,
                &[DenormPreserve],
            ),
            (v12.shader_denorm_flush_to_zero_float32, &[DenormFlushToZero]),
            (
                v12.shader_rounding_mode_rte_float16 | v12.shader_rounding_mode_rte_float32,
                &[RoundingModeRTE],
            ),
            (
                v12.shader_rounding_mode_rtz_float16 | v12.shader_rounding_mode_rtz_float32,
                &[RoundingModeRTZ],
            ),
            (subgroup(Subgroup::BASIC), &[GroupNonUniform]),
            (subgroup(Subgroup::VOTE), &[GroupNonUniformVote]),
            (subgroup(Subgroup::ARITHMETIC), &[GroupNonUniformArithmetic]),
            (subgroup(Subgroup::BALLOT), &[GroupNonUniformBallot]),
            (subgroup(Subgroup::SHUFFLE), &[GroupNonUniformShuffle]),
            (subgroup(Subgroup::SHUFFLE_RELATIVE), &[GroupNonUniformShuffleRelative]),
            (subgroup(Subgroup::CLUSTERED), &[GroupNonUniformClustered]),
            (subgroup(Subgroup::QUAD), &[GroupNonUniformQuad]),
            (self.rotate.shader_subgroup_rotate, &[GroupNonUniformRotateKHR]),
            (
                dot_product,
                &[
                    DotProduct,
                    DotProductInputAll,
                    DotProductInput4x8Bit,
                    DotProductInput4x8BitPacked,
                ],
            ),
            (float.shader_buffer_float32_atomic_add, &[AtomicFloat32AddEXT]),
            (float.shader_buffer_float64_atomic_add, &[AtomicFloat64AddEXT]),
            (float2.shader_buffer_float16_atomic_add, &[AtomicFloat16AddEXT]),
            (float2.shader_buffer_float16_atomic_min_max, &[AtomicFloat16MinMaxEXT]),
            (float2.shader_buffer_float32_atomic_min_max, &[AtomicFloat32MinMaxEXT]),
            (float2.shader_buffer_float64_atomic_min_max, &[AtomicFloat64MinMaxEXT]),
            (self.cooperative_matrix.cooperative_matrix, &[CooperativeMatrixKHR]),
            (
                self.workgroup_layout.workgroup_memory_explicit_layout,
                &[WorkgroupMemoryExplicitLayoutKHR],
            ),
            (
                self.workgroup_layout.workgroup_memory_explicit_layout8_bit_access,
                &[WorkgroupMemoryExplicitLayout8BitAccessKHR],
            ),
            (
                self.workgroup_layout.workgroup_memory_explicit_layout16_bit_access,
                &[WorkgroupMemoryExplicitLayout16BitAccessKHR],
            ),
            (self.expect_assume.shader_expect_assume, &[ExpectAssumeKHR]),
            (self.clock.shader_subgroup_clock, &[ShaderClockKHR]),
        ];
        table
            .iter()
            .filter(|(present, _)| *present != 0)
            .flat_map(|(_, capabilities)| *capabilities)
            .copied()
            .collect()
    }
}
