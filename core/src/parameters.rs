//! Matches a caller's arguments to a native kernel's parameters.

use crate::command::{Bound, Launch};
use crate::native::{Parameter, Shape};
use crate::{
    Arg, ArgValue, Binding, BindingKind, Device, Kernel, MAX_INLINE_BYTES, Result, Slot, ensure,
    error,
};
use std::borrow::Cow;

/// More than any driver takes by value.
const MAX_VALUE_BYTES: usize = 32 << 10;

/// A driver may start each piece of local memory at a multiple of its type's size, which is at most this.
const LARGEST_TYPE: u64 = 128;

impl<'a> Launch<'a> {
    /// Fills in `bound`, and `push` with the shape and the parameters.
    pub(crate) fn bind_native(
        &mut self,
        device: &Device,
        kernel: &'a Kernel,
        args: &[Arg<'a>],
    ) -> Result<()> {
        let (interface, limits) = (kernel.interface(), &device.info().limits);
        let mut encoded =
            shape(device, kernel, args).map_err(|error| error.context(kernel))?.encode();
        let [mut local_bytes, mut padded] = [interface.shared_memory; 2];
        for (index, binding) in interface.bindings.iter().enumerate() {
            let about = |error: crate::Error| {
                error.context(
                    format_args!("{kernel}, parameter {index} {}", binding.name)
                        .to_string()
                        .trim_end(),
                )
            };
            let value = only(args, binding.slot).and_then(|value| {
                value.ok_or_else(|| error!(MissingArgument, "no argument was given"))
            });
            let (parameter, bound) =
                value.and_then(|value| parameter(device, binding, value)).map_err(about)?;
            if let Parameter::Local(size) = parameter {
                local_bytes += u64::from(size);
                padded = padded.next_multiple_of(LARGEST_TYPE) + u64::from(size);
            }
            parameter.append_to(&mut encoded);
            self.bound.extend(bound.map(|bound| (index, bound)));
        }
        let most = limits.max_shared_memory;
        ensure!(
            padded <= most.into(),
            Limit,
            "{kernel} needs {local_bytes} bytes of local memory, and {padded} with padding; the device's limit is {most}"
        );
        self.push = Cow::Owned(encoded);
        self.check_grid()
    }

    /// Only a portable kernel's grid can be split to fit the device.
    pub(crate) fn check_grid(&self) -> Result<()> {
        if !self.kernel.is_native() {
            return Ok(());
        }
        let (kernel, groups, most) =
            (&self.kernel, self.groups, self.kernel.device().info().limits.max_groups);
        // With no workgroup size, the first axis counts work-items.
        let first = usize::from(Shape::decode(&self.push)?.workgroup_size == [0; 3]);
        ensure!(
            (first..3).all(|axis| groups[axis] <= most[axis]),
            Limit,
            "{kernel} is native, so its grid of {groups:?} cannot be split to fit the device's {most:?}"
        );
        Ok(())
    }
}

fn only<'a>(args: &[Arg<'a>], slot: Slot) -> Result<Option<ArgValue<'a>>> {
    let mut given = args.iter().filter(|arg| arg.slot == slot).map(|arg| arg.value);
    let first = given.next();
    ensure!(given.next().is_none(), InvalidValue, "it was given more than once");
    Ok(first)
}

/// One to three numbers of type `T` at `slot`, with `rest` for the axes left out.
fn axes<T: bytemuck::Pod + Into<u64>>(
    args: &[Arg],
    slot: Slot,
    rest: u64,
) -> Result<Option<[u64; 3]>> {
    let size = size_of::<T>();
    match only(args, slot).map_err(|error| error.context(slot))? {
        None => Ok(None),
        Some(ArgValue::Bytes(bytes)) if [size, 2 * size, 3 * size].contains(&bytes.len()) => {
            let mut numbers =
                bytes.chunks(size).map(|number| bytemuck::pod_read_unaligned::<T>(number).into());
            Ok(Some([(); 3].map(|()| numbers.next().unwrap_or(rest))))
        }
        Some(_) => {
            Err(error!(ArgumentSize, "{slot} is given as one to three numbers of {size} bytes"))
        }
    }
}

fn shape(device: &Device, kernel: &Kernel, args: &[Arg]) -> Result<Shape> {
    let own = kernel.interface().workgroup_size.map(u64::from);
    let given = axes::<u32>(args, Slot::WORKGROUP_SIZE, 1)?;
    if let Some(given) = given {
        device.info().check_asked_workgroup(kernel.interface(), given.map(|size| size as u32))?;
    }
    let global_offset = axes::<u64>(args, Slot::GLOBAL_OFFSET, 0)?.unwrap_or_default();
    ensure!(
        global_offset.iter().all(|&offset| offset < 1 << 62),
        OutOfRange,
        "the global offset {global_offset:?} overflows"
    );
    Ok(Shape { global_offset, workgroup_size: given.unwrap_or(own) })
}

fn parameter<'a>(
    device: &Device,
    binding: &Binding,
    value: ArgValue<'a>,
) -> Result<(Parameter<'a>, Option<Bound<'a>>)> {
    let limits = &device.info().limits;
    match (binding.kind, value) {
        (BindingKind::Storage | BindingKind::Uniform, ArgValue::Null) => {
            Ok((Parameter::Null, None))
        }
        (BindingKind::Storage | BindingKind::Uniform, ArgValue::Range { buffer, offset, size }) => {
            let region = buffer.bound_region(device, offset, size, limits.native_alignment)?;
            let (size, most) = (region.size, limits.max_uniform_range);
            ensure!(
                binding.kind == BindingKind::Storage || size <= most,
                Limit,
                "{size} bytes are over the device's limit of {most} for constant memory"
            );
            Ok((Parameter::Range(()), Some(Bound::Region(region))))
        }
        // An address is as large as some values, so taking bytes for a global pointer would hide mistakes.
        (BindingKind::Uniform, ArgValue::Bytes(bytes)) => {
            let most = MAX_INLINE_BYTES.min(limits.max_uniform_range as usize);
            ensure!(
                bytes.len() <= most,
                Limit,
                "{} bytes are over the limit of {most} for constant memory",
                bytes.len()
            );
            Ok((Parameter::Range(()), Some(Bound::Bytes(bytes.into()))))
        }
        (BindingKind::Local, ArgValue::Local(size)) => {
            ensure!(size > 0, ArgumentSize, "local memory cannot be empty");
            Ok((Parameter::Local(size.try_into().unwrap_or(u32::MAX)), None))
        }
        (BindingKind::Value, ArgValue::Bytes(bytes)) => {
            let (given, needed) = (bytes.len(), binding.min_size as usize);
            ensure!(
                given == needed || needed == 0,
                ArgumentSize,
                "{given} bytes were given, but it takes {needed}"
            );
            ensure!(
                (1..=MAX_VALUE_BYTES).contains(&given),
                ArgumentSize,
                "a value has 1 to {MAX_VALUE_BYTES} bytes, not {given}"
            );
            Ok((Parameter::Value(bytes), None))
        }
        (BindingKind::Storage | BindingKind::Uniform, _) => {
            Err(error!(InvalidValue, "it is a pointer, so it takes a buffer or null"))
        }
        (BindingKind::Local, _) => {
            Err(error!(InvalidValue, "it is local memory, so it takes a size"))
        }
        (BindingKind::Value, _) => Err(error!(InvalidValue, "it is a value, so it takes bytes")),
        _ => Err(error!(
            Unsupported,
            "it is an image, a sampler or a pipe, which a native kernel cannot be given"
        )),
    }
}
