//! What the metadata of a code object, of version 4 to 6, says of each kernel.

use gpuproxy_core::{Binding, BindingKind, Interface, Result, Slot, ensure, error};
use object::Endianness;
use object::elf::{EM_AMDGPU, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader};
use serde::Deserialize;

const METADATA_NOTE: u32 = 32;

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Signature>,
    #[serde(rename = "amdhsa.printf", default)]
    printf_formats: Vec<String>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Signature {
    #[serde(rename = ".name")]
    pub name: String,
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size")]
    pub argument_bytes: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    pub local_bytes: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    pub private_bytes: u32,
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub has_dynamic_stack: bool,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_invocations: u32,
    #[serde(rename = ".reqd_workgroup_size", default)]
    pub workgroup_size: [u32; 3],
}

#[derive(Clone, Deserialize)]
pub(crate) struct Argument {
    #[serde(rename = ".name", default)]
    name: String,
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub size: u32,
    #[serde(rename = ".value_kind")]
    pub kind: String,
    #[serde(rename = ".address_space", default)]
    space: String,
    #[serde(rename = ".is_const", default)]
    is_const: bool,
    #[serde(rename = ".pointee_align", default)]
    pub local_alignment: u32,
}

impl Argument {
    /// Whether the runtime gives it, and not the caller.
    pub fn is_hidden(&self) -> bool {
        self.kind.starts_with("hidden_")
    }
}

impl Signature {
    pub fn interface(&self) -> Interface {
        let binding = |(index, argument): (u32, &Argument)| {
            let kind = match (&*argument.kind, &*argument.space) {
                ("global_buffer", "constant") => BindingKind::Uniform,
                ("global_buffer", _) => BindingKind::Storage,
                ("dynamic_shared_pointer", _) => BindingKind::Local,
                ("by_value", _) => BindingKind::Value,
                _ => BindingKind::Opaque,
            };
            Binding {
                slot: Slot(index),
                name: argument.name.clone(),
                kind,
                count: Some(1),
                reads: true,
                writes: kind == BindingKind::Storage && !argument.is_const,
                min_size: if kind == BindingKind::Value { argument.size.into() } else { 0 },
                image: None,
            }
        };
        Interface {
            entry: self.name.clone(),
            bindings: (0..)
                .zip(self.arguments.iter().filter(|it| !it.is_hidden()))
                .map(binding)
                .collect(),
            workgroup_size: self.workgroup_size,
            shared_memory: self.local_bytes.into(),
            max_invocations: Some(self.max_invocations),
            ..Interface::default()
        }
    }
}

fn metadata_note(bytes: &[u8]) -> object::Result<Option<&[u8]>> {
    let header = FileHeader64::<Endianness>::parse(bytes)?;
    let endian = header.endian()?;
    // ROCr is given no length, and so follows a file that is cut short past its end.
    header.sections(endian, bytes)?;
    let mut found = None;
    for segment in header.program_headers(endian, bytes)? {
        let mut notes = segment.notes(endian, bytes)?;
        while let Some(note) = notes.as_mut().map(|notes| notes.next()).transpose()?.flatten() {
            if note.name() == b"AMDGPU" && note.n_type(endian) == METADATA_NOTE {
                found = Some(note.desc());
            }
        }
    }
    Ok(found.filter(|_| header.e_machine(endian) == EM_AMDGPU))
}

pub(crate) fn signatures(bytes: &[u8]) -> Result<Vec<Signature>> {
    let invalid = |cause: &dyn std::fmt::Display| {
        error!(InvalidModule, "this is no AMD code object of version 4 or later: {cause}")
    };
    let note = metadata_note(bytes)
        .map_err(|cause| invalid(&cause))?
        .ok_or_else(|| invalid(&"it has no metadata"))?;
    let Metadata { kernels, printf_formats } =
        rmp_serde::from_slice(note).map_err(|cause| invalid(&cause))?;
    ensure!(printf_formats.is_empty(), Unsupported, "the hsa backend has no printf");
    let fits = |kernel: &Signature| {
        kernel
            .arguments
            .iter()
            .all(|it| u64::from(it.offset) + u64::from(it.size) <= kernel.argument_bytes.into())
    };
    kernels
        .iter()
        .all(fits)
        .then_some(kernels)
        .ok_or_else(|| invalid(&"an argument lies outside its kernel's"))
}
