//! Matches a caller's arguments to a kernel's interface.

use crate::command::{Bound, Command, Launch, Region};
use crate::image::{Image, Sampler};
use crate::{Buffer, Device, Kernel, Limits, Result, ensure, error};
use gpuproxy_spirv::{Binding, BindingKind, Slot};
use smallvec::SmallVec;
use std::borrow::Cow;

/// The most that one launch's bindings can be given as bytes.
pub const MAX_INLINE_BYTES: usize = 256 << 10;
/// Each is padded, and all have to fit in one batch's scratch.
const MAX_INLINE_ARGUMENTS: usize = 256;

#[derive(Clone, Copy)]
pub enum ArgValue<'a> {
    /// Without a size, up to the buffer's end.
    Range {
        buffer: &'a Buffer,
        offset: u64,
        size: Option<u64>,
    },
    /// Push constants, a block that the kernel only reads, or a native kernel's value.
    Bytes(&'a [u8]),
    Image(&'a Image),
    /// A combined image and sampler takes one of each at its slot.
    Sampler(Sampler),
    /// For a native kernel: this many bytes of local memory.
    Local(u64),
    /// For a native kernel: a null pointer.
    Null,
}

/// A value for a slot. An array of bindings takes its slot once for each element, in order.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    pub slot: Slot,
    pub value: ArgValue<'a>,
}

impl<'a> Arg<'a> {
    pub fn buffer(slot: impl Into<Slot>, buffer: &'a Buffer) -> Self {
        Self { slot: slot.into(), value: ArgValue::Range { buffer, offset: 0, size: None } }
    }

    pub fn range(slot: impl Into<Slot>, buffer: &'a Buffer, offset: u64, size: u64) -> Self {
        Self { slot: slot.into(), value: ArgValue::Range { buffer, offset, size: Some(size) } }
    }

    pub fn bytes(slot: impl Into<Slot>, bytes: &'a [u8]) -> Self {
        Self { slot: slot.into(), value: ArgValue::Bytes(bytes) }
    }

    pub fn image(slot: impl Into<Slot>, image: &'a Image) -> Self {
        Self { slot: slot.into(), value: ArgValue::Image(image) }
    }

    pub fn sampler(slot: impl Into<Slot>, sampler: Sampler) -> Self {
        Self { slot: slot.into(), value: ArgValue::Sampler(sampler) }
    }

    pub fn push(constants: &'a impl bytemuck::NoUninit) -> Self {
        Self::bytes(Slot::PUSH, bytemuck::bytes_of(constants))
    }
}

impl Command<'static> {
    /// A launch that is kept for later.
    pub(crate) fn bound_launch(
        device: &Device,
        kernel: &Kernel,
        groups: [u32; 3],
        args: &[Arg],
    ) -> Result<Self> {
        let mut launch = Launch::unbound(kernel, groups);
        launch.bind(device, kernel, args)?;
        Command::Launch(launch).to_owned()
    }
}

impl<'a> Launch<'a> {
    #[inline]
    pub(crate) fn unbound(kernel: &'a Kernel, groups: [u32; 3]) -> Self {
        Self {
            kernel: Cow::Borrowed(kernel),
            groups,
            part: None,
            bound: SmallVec::new(),
            textures: Vec::new(),
            push: Cow::Borrowed(&[]),
        }
    }

    /// Fills in `bound`, `textures` and `push`.
    #[inline]
    pub(crate) fn bind(
        &mut self,
        device: &Device,
        kernel: &'a Kernel,
        args: &[Arg<'a>],
    ) -> Result<()> {
        device.check_owns(kernel.device(), kernel)?;
        if kernel.is_native() {
            self.bind_native(device, kernel, args)?;
            return self.check_bound(&device.info().limits);
        }
        // Ignoring these would give wrong results.
        if let Some(arg) =
            args.iter().find(|arg| matches!(arg.slot, Slot::WORKGROUP_SIZE | Slot::GLOBAL_OFFSET))
        {
            return Err(error!(
                Unsupported,
                "{kernel} is portable, and only a native kernel takes {} at launch", arg.slot
            ));
        }
        for (index, binding) in kernel.interface().bindings.iter().enumerate() {
            let about = |error| about(kernel, binding, error);
            let given = args.iter().filter(|arg| arg.slot == binding.slot);
            if binding.kind.is_texture() {
                self.bind_textures(device, (index, binding), given.map(|arg| arg.value))
                    .map_err(about)?;
                continue;
            }
            let before = self.bound.len();
            for arg in given {
                self.bound.push((index, element(device, binding, arg.value).map_err(about)?));
            }
            check_count(binding, self.bound.len() - before).map_err(about)?;
        }
        if !self.textures.is_empty() {
            for binding in &kernel.interface().bindings {
                self.check_filters(binding).map_err(|error| about(kernel, binding, error))?;
            }
        }
        self.check_bound(&device.info().limits)?;
        self.push = Cow::Borrowed(push_constants(kernel, args)?);
        Ok(())
    }

    /// At issue, a refusal would fail a queue that had waited, or lose a remote device.
    #[inline]
    fn check_bound(&self, limits: &Limits) -> Result<()> {
        let (kernel, segment_size) = (&*self.kernel, limits.segment_size());
        let (mut inline_count, mut inline_bytes) = (0, 0);
        for (index, bound) in &self.bound {
            match bound {
                Bound::Bytes(bytes) => {
                    inline_count += 1;
                    inline_bytes += bytes.len();
                }
                Bound::Region(Region { offset, size, .. })
                    if offset + size > segment_size
                        && offset % segment_size + size > segment_size =>
                {
                    let cause = error!(
                        Limit,
                        "the range crosses a multiple of {segment_size} bytes, the device's limit for one allocation"
                    );
                    return Err(about(kernel, &kernel.interface().bindings[*index], cause));
                }
                Bound::Region(_) => {}
            }
        }
        ensure!(
            inline_bytes <= MAX_INLINE_BYTES && inline_count <= MAX_INLINE_ARGUMENTS,
            Limit,
            "{kernel} is given {inline_bytes} bytes by value in {inline_count} arguments; the limit is \
             {MAX_INLINE_BYTES} in {MAX_INLINE_ARGUMENTS}, so use a buffer"
        );
        Ok(())
    }
}

#[cold]
fn about(kernel: &Kernel, binding: &Binding, error: crate::Error) -> crate::Error {
    match binding.name.as_str() {
        "" => error.context(format_args!("{kernel}, {}", binding.slot)),
        name => error.context(format_args!("{kernel}, {} ({name})", binding.slot)),
    }
}

#[inline]
pub(crate) fn check_count(binding: &Binding, given: usize) -> Result<()> {
    ensure!(given > 0, MissingArgument, "no argument was given");
    let needed = binding.count.map_or(given, |count| count as usize);
    ensure!(given >= needed, MissingArgument, "only {given} of its {needed} elements were given");
    ensure!(given == needed, InvalidValue, "{given} arguments were given, but it takes {needed}");
    Ok(())
}

#[inline]
fn element<'a>(device: &Device, binding: &Binding, value: ArgValue<'a>) -> Result<Bound<'a>> {
    let limits = &device.info().limits;
    let (alignment, max_size) = match binding.kind {
        BindingKind::Uniform => (limits.uniform_alignment, limits.max_uniform_range),
        _ => (limits.storage_alignment, limits.max_storage_range),
    };
    let bound_size = |given: u64| {
        let needed = binding.min_size;
        ensure!(
            given >= needed,
            ArgumentSize,
            "{given} bytes were given, but the block takes {needed}"
        );
        // A uniform block has a fixed size, so it can be the start of a buffer of any size.
        let size = match binding.kind {
            BindingKind::Uniform if needed > 0 => given.min(needed.next_multiple_of(16)),
            _ => given,
        };
        ensure!(
            size <= max_size,
            Limit,
            "{size} bytes are over the device's limit of {max_size} for one binding"
        );
        Ok(size)
    };
    match value {
        ArgValue::Range { buffer, offset, size } => {
            let mut region = buffer.bound_region(device, offset, size, alignment)?;
            region.size = bound_size(region.size)?;
            Ok(Bound::Region(region))
        }
        ArgValue::Image(_) | ArgValue::Sampler(_) => {
            Err(error!(InvalidValue, "it is a buffer, not an image or a sampler"))
        }
        ArgValue::Local(_) | ArgValue::Null => {
            Err(error!(InvalidValue, "only a native kernel takes local memory or null"))
        }
        ArgValue::Bytes(bytes) => {
            ensure!(
                !binding.writes,
                InvalidValue,
                "the kernel writes to it, so it takes a buffer, not bytes"
            );
            Ok(Bound::Bytes(Cow::Borrowed(&bytes[..bound_size(bytes.len() as u64)? as usize])))
        }
    }
}

#[inline]
fn push_constants<'a>(kernel: &Kernel, args: &[Arg<'a>]) -> Result<&'a [u8]> {
    let block = kernel.interface().push;
    let size = block.size;
    if size == 0 {
        return Ok(&[]);
    }
    let mut given = args.iter().filter(|arg| arg.slot == Slot::PUSH).map(|arg| arg.value);
    match (given.next(), given.next()) {
        (Some(ArgValue::Bytes(bytes)), None) => {
            let length = bytes.len() as u64;
            ensure!(
                (size..=block.padded_size).contains(&length),
                ArgumentSize,
                "{kernel} takes {size} bytes of push constants, but {length} were given"
            );
            Ok(&bytes[..size as usize])
        }
        (None, _) => Err(error!(
            MissingArgument,
            "{kernel} takes {size} bytes of push constants, but none were given"
        )),
        _ => Err(error!(InvalidValue, "{kernel} takes its push constants once, as bytes")),
    }
}
