//! Kernels, translated or native, and laying out their arguments.

use crate::bindings::rocr::hsa_kernel_dispatch_packet_t;
use crate::code_object::Executable;
use crate::device::Context;
use crate::memory::address_of;
use crate::metadata::Argument;
use gpuproxy_core::hal::{self, Range};
use gpuproxy_core::native::{Parameter, Shape};
use gpuproxy_core::opencl::{KERNEL_NAME, Target, Translation};
use gpuproxy_core::{Program, Result};
use std::cell::RefCell;
use std::sync::Arc;

/// For a kernel whose calls the compiler could not measure.
const DYNAMIC_STACK: u32 = 16 << 10;
/// The widest workgroup that is chosen for a launch that names none.
const CHOSEN_WORKGROUP: u32 = 256;

/// An argument that the runtime gives. Any other is zero, as is each remainder, since workgroups are whole.
#[derive(Clone, Copy)]
enum Hidden {
    GlobalOffset(usize),
    GroupCount(usize),
    GroupSize(usize),
    Dimensions,
    DynamicLocalBytes,
}

impl Hidden {
    fn named(kind: &str) -> Option<Self> {
        let (stem, last) = kind.strip_prefix("hidden_")?.rsplit_once('_')?;
        Some(match (stem, "xyz".find(last)) {
            ("global_offset", Some(axis)) => Self::GlobalOffset(axis),
            ("block_count", Some(axis)) => Self::GroupCount(axis),
            ("group_size", Some(axis)) => Self::GroupSize(axis),
            ("grid", _) => Self::Dimensions,
            ("dynamic_lds", _) => Self::DynamicLocalBytes,
            _ => return None,
        })
    }
}

pub(crate) struct Kernel {
    /// With the kernel's descriptor, and the memory that it always needs.
    packet: hsa_kernel_dispatch_packet_t,
    /// `None` for a native kernel, whose launches say.
    workgroup_size: Option<[u32; 3]>,
    max_invocations: u32,
    parameters: Vec<Argument>,
    hidden: Vec<(Hidden, Argument)>,
    argument_bytes: usize,
    _executable: Arc<Executable>,
}

// SAFETY: the packet's pointer is null.
unsafe impl Send for Kernel {}
// SAFETY: as above.
unsafe impl Sync for Kernel {}

/// As much of `value` as the argument holds.
#[inline]
fn put(arguments: &mut [u8], at: &Argument, value: &[u8]) {
    let size = value.len().min(at.size as usize);
    arguments[at.offset as usize..][..size].copy_from_slice(&value[..size]);
}

impl Kernel {
    pub fn translated(context: &Context, program: &Program, confined: bool) -> Result<Self> {
        let (gpu, entry) = (&context.gpu, &program.interface().entry);
        let Translation { source, local_size, .. } = program
            .to_opencl(Target::Amd { wave_size: gpu.info.limits.subgroup_size }, confined)?;
        tracing::trace!("translated {entry:?}:\n{source}");
        let key = gpu.compiler.cache_key().and(&[source.as_bytes()]);
        let build = || {
            gpu.compiler
                .build(&source)
                .map_err(|error| error.context(format_args!("kernel {entry:?}")))
        };
        let executable = Executable::load(context, context.cache.get_or_make(Some(key), build)?)?;
        let kernel = Self::new(executable.into(), KERNEL_NAME, Some(local_size))?;
        // Padding can take it past what reflection counted.
        gpu.info
            .check_shared_memory(entry, kernel.packet.group_segment_size.into())
            .map(|()| kernel)
    }

    pub fn new(
        executable: Arc<Executable>,
        name: &str,
        workgroup_size: Option<[u32; 3]>,
    ) -> Result<Self> {
        let (signature, kernel_object) = executable.kernel(name)?;
        let (hidden, parameters): (Vec<_>, _) =
            signature.arguments.iter().cloned().partition(Argument::is_hidden);
        let stack = if signature.has_dynamic_stack { DYNAMIC_STACK } else { 0 };
        Ok(Self {
            packet: hsa_kernel_dispatch_packet_t {
                kernel_object,
                group_segment_size: signature.local_bytes,
                private_segment_size: signature.private_bytes.saturating_add(stack),
                ..Default::default()
            },
            workgroup_size,
            max_invocations: signature.max_invocations,
            parameters,
            hidden: hidden
                .into_iter()
                .filter_map(|argument| Some((Hidden::named(&argument.kind)?, argument)))
                .collect(),
            argument_bytes: signature.argument_bytes as usize,
            _executable: executable.clone(),
        })
    }

    #[inline]
    pub fn argument_bytes(&self) -> usize {
        self.argument_bytes
    }

    /// Fills in `arguments`, and returns the packet, without its header or their address.
    pub fn prepare(
        &self,
        arguments: &mut [u8],
        ranges: &[Range],
        push: &[u8],
        mut groups: [u32; 3],
    ) -> Result<hsa_kernel_dispatch_packet_t> {
        arguments.fill(0);
        let mut packet = self.packet;
        let (size, offset) = match self.workgroup_size {
            Some(size) => (size, self.put_translated(arguments, ranges, push)),
            None => {
                let shape =
                    self.put_native(arguments, ranges, push, &mut packet.group_segment_size)?;
                let mut size = shape.workgroup_size.map(|length| length as u32);
                if size == [0; 3] {
                    let most = CHOSEN_WORKGROUP.min(self.max_invocations);
                    size = [
                        (1..=most).rfind(|&width| groups[0].is_multiple_of(width)).unwrap_or(1),
                        1,
                        1,
                    ];
                    groups[0] /= size[0];
                }
                (size, shape.global_offset)
            }
        };
        let grid = [0, 1, 2].map(|axis| groups[axis] * size[axis]);
        let dimensions = Shape::dimensions(grid.map(u64::from), offset);
        for (hidden, argument) in &self.hidden {
            let value = match *hidden {
                Hidden::GlobalOffset(axis) => offset[axis],
                Hidden::GroupCount(axis) => groups[axis].into(),
                Hidden::GroupSize(axis) => size[axis].into(),
                Hidden::Dimensions => dimensions.into(),
                Hidden::DynamicLocalBytes => {
                    (packet.group_segment_size - self.packet.group_segment_size).into()
                }
            };
            put(arguments, argument, &value.to_le_bytes());
        }
        packet.setup = dimensions;
        [packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z] =
            size.map(|length| length as u16);
        [packet.grid_size_x, packet.grid_size_y, packet.grid_size_z] = grid;
        Ok(packet)
    }

    /// Returns the global offset, which is none.
    fn put_translated(&self, arguments: &mut [u8], ranges: &[Range], push: &[u8]) -> [u64; 3] {
        thread_local! {
            static BLOCK: RefCell<Vec<u8>> = RefCell::default();
        }
        for (parameter, range) in self.parameters.iter().zip(ranges) {
            put(arguments, parameter, &address_of(range).to_le_bytes());
        }
        BLOCK.with_borrow_mut(|block| {
            Translation::write_arguments(
                block,
                ranges.iter().map(|range| (0, range.size as u32)),
                std::iter::empty(),
                push,
            );
            put(arguments, &self.parameters[ranges.len()], block);
        });
        [0; 3]
    }

    fn put_native(
        &self,
        arguments: &mut [u8],
        ranges: &[Range],
        push: &[u8],
        local_bytes: &mut u32,
    ) -> Result<Shape> {
        for (parameter, given) in self.parameters.iter().zip(Shape::parameters(push, ranges)) {
            match given {
                Parameter::Value(bytes) => put(arguments, parameter, bytes),
                Parameter::Null => {}
                Parameter::Range(range) => {
                    put(arguments, parameter, &address_of(range).to_le_bytes());
                }
                Parameter::Local(size) => {
                    let start = local_bytes.next_multiple_of(parameter.local_alignment.max(1));
                    put(arguments, parameter, &start.to_le_bytes());
                    *local_bytes = start + size;
                }
            }
        }
        Shape::decode(push)
    }
}

impl hal::Kernel for Kernel {}
