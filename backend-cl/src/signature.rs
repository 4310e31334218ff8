//! What a native kernel takes.

use crate::api::{KernelHandle, call, query_failed};
use crate::program::Executable;
use cl3::kernel::*;
use gpuproxy_core::{Binding, BindingKind, Interface, Result, Slot};
use std::ptr::null;

/// The largest value whose size is looked for.
const MAX_VALUE_BYTES: usize = 4096;

/// What it asks of a workgroup, without its parameters.
pub(crate) fn needs(executable: &Executable, kernel: &KernelHandle) -> Result<Interface> {
    let physical = &executable.context.physical;
    let about_groups = |query| {
        get_kernel_work_group_info(kernel.0, physical.device.id(), query).map_err(query_failed)
    };
    let required: Vec<usize> = about_groups(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?.into();
    let (shared_memory, most): (u64, usize) = (
        about_groups(CL_KERNEL_LOCAL_MEM_SIZE)?.into(),
        about_groups(CL_KERNEL_WORK_GROUP_SIZE)?.into(),
    );
    Ok(Interface {
        workgroup_size: [0, 1, 2].map(|axis| required.get(axis).map_or(0, |&size| size as u32)),
        shared_memory,
        // NVIDIA answers 256 for every kernel, though most can have 1024.
        max_invocations: (!physical.is_nvidia).then_some(most as u32),
        ..Interface::default()
    })
}

pub(crate) fn describe(executable: &Executable, name: &str) -> Result<Interface> {
    let kernel = executable.kernel(name)?;
    let count: u32 = get_kernel_info(kernel.0, CL_KERNEL_NUM_ARGS).map_err(query_failed)?.into();
    let bindings = (0..count).map(|index| parameter(&kernel, index)).collect();
    Ok(Interface { entry: name.into(), bindings, ..needs(executable, &kernel)? })
}

/// A binary may come with no description of its parameters. What the driver accepts for one then tells.
fn parameter(kernel: &KernelHandle, index: u32) -> Binding {
    let info = |query| get_kernel_arg_info(kernel.0, index, query).ok();
    let text = |query| info(query).map(String::from).unwrap_or_default();
    let accepts =
        |size, value: *const u8| call!(clSetKernelArg(kernel.0, index, size, value.cast())).is_ok();
    let type_name = text(CL_KERNEL_ARG_TYPE_NAME);
    let is_image_or_pipe = info(CL_KERNEL_ARG_ACCESS_QUALIFIER)
        .is_some_and(|access| u32::from(access) != CL_KERNEL_ARG_ACCESS_NONE);
    let kind = match info(CL_KERNEL_ARG_ADDRESS_QUALIFIER).map(u32::from) {
        _ if is_image_or_pipe || type_name == "sampler_t" => BindingKind::Opaque,
        Some(CL_KERNEL_ARG_ADDRESS_GLOBAL) => BindingKind::Storage,
        Some(CL_KERNEL_ARG_ADDRESS_CONSTANT) => BindingKind::Uniform,
        Some(CL_KERNEL_ARG_ADDRESS_LOCAL) => BindingKind::Local,
        None if accepts(12, null()) => BindingKind::Local,
        None if accepts(size_of::<usize>(), null()) => BindingKind::Storage,
        _ => BindingKind::Value,
    };
    let zeros = [0_u8; MAX_VALUE_BYTES];
    let size = (kind == BindingKind::Value).then(|| {
        let mut accepted = (1..=MAX_VALUE_BYTES).filter(|&size| accepts(size, zeros.as_ptr()));
        // A driver that takes more than one size does not check.
        accepted.next().filter(|_| accepted.next().is_none()).or(built_in_size(&type_name))
    });
    let is_const = info(CL_KERNEL_ARG_TYPE_QUALIFIER)
        .is_some_and(|it| u64::from(it) & u64::from(CL_KERNEL_ARG_TYPE_CONST) != 0);
    Binding {
        slot: Slot(index),
        name: text(CL_KERNEL_ARG_NAME),
        kind,
        count: Some(1),
        reads: true,
        writes: kind == BindingKind::Storage && !is_const,
        min_size: size.flatten().unwrap_or(0) as u64,
        image: None,
    }
}

/// Fills in the sizes that the driver does not tell, as PoCL does not for a struct. `rebuild` builds the same
/// source with more kernels after it, whose required workgroup sizes are the sizes sought.
pub(crate) fn measure_values(
    executable: &Executable,
    kernels: &mut [Interface],
    rebuild: impl FnOnce(&str) -> Result<Executable>,
) {
    let (mut unknown, mut appendix) = (Vec::new(), String::new());
    for Interface { entry, bindings, .. } in kernels {
        for value in
            bindings.iter_mut().filter(|it| it.kind == BindingKind::Value && it.min_size == 0)
        {
            let Ok(kernel) = executable.kernel(entry) else { continue };
            let Ok(ty) = get_kernel_arg_info(kernel.0, value.slot.0, CL_KERNEL_ARG_TYPE_NAME)
                .map(String::from)
            else {
                continue;
            };
            let name = format!("gp_size_of_{}", unknown.len());
            appendix += &format!(
                "__kernel __attribute__((reqd_work_group_size(sizeof({ty}), 1, 1))) void {name}(void) {{}}\n"
            );
            unknown.push((name, value));
        }
    }
    let Some(Ok(measuring)) = (!unknown.is_empty()).then(|| rebuild(&appendix)) else { return };
    for (name, value) in unknown {
        value.min_size = describe(&measuring, &name).map_or(0, |it| it.workgroup_size[0].into());
    }
}

fn built_in_size(type_name: &str) -> Option<usize> {
    let scalar = type_name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let size = match scalar.trim_start_matches("unsigned ").trim_start_matches('u') {
        "char" => 1,
        "short" | "half" => 2,
        "int" | "float" => 4,
        "long" | "double" => 8,
        _ => return None,
    };
    Some(size * type_name[scalar.len()..].parse().map_or(1, usize::next_power_of_two))
}
