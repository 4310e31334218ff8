//! Loads code objects.

use crate::bindings::rocr::*;
use crate::device::Context;
use crate::metadata::{Signature, signatures};
use crate::runtime::{call, get};
use gpuproxy_core::{Result, error};
use std::ffi::CString;
use std::ptr::{null, null_mut};

/// A code object in the GPU's memory.
pub(crate) struct Executable {
    raw: hsa_executable_t,
    reader: hsa_code_object_reader_t,
    agent: hsa_agent_t,
    /// The reader borrows them.
    pub bytes: Vec<u8>,
    pub kernels: Vec<Signature>,
}

impl Executable {
    pub fn load(context: &Context, bytes: Vec<u8>) -> Result<Self> {
        let (kernels, agent) = (signatures(&bytes)?, context.gpu.agent);
        // Loading waits for the GPU.
        context.check_health()?;
        let mut loaded =
            Self { raw: Default::default(), reader: Default::default(), agent, bytes, kernels };
        // SAFETY: the bytes outlive the reader, and the reader the executable.
        unsafe {
            loaded.reader = get!(hsa_code_object_reader_create_from_memory(
                loaded.bytes.as_ptr().cast(),
                loaded.bytes.len()
            ))?;
            loaded.raw = get!(hsa_executable_create_alt(
                HSA_PROFILE_FULL,
                HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
                null()
            ))?;
            call!(hsa_executable_load_agent_code_object(
                loaded.raw,
                agent,
                loaded.reader,
                null(),
                null_mut()
            ))
            .map_err(|error| {
                error.context(format_args!(
                    "the code object does not load on {}",
                    context.gpu.info.name
                ))
            })?;
            call!(hsa_executable_freeze(loaded.raw, null()))?;
        }
        Ok(loaded)
    }

    /// A kernel's signature, and the address of its descriptor.
    pub fn kernel(&self, name: &str) -> Result<(&Signature, u64)> {
        let signature = self.kernels.iter().find(|kernel| kernel.name == name);
        let signature =
            signature.ok_or_else(|| error!(NotFound, "the code object has no kernel {name:?}"))?;
        let symbol = CString::new(&*signature.symbol).unwrap_or_default();
        // SAFETY: the executable is frozen, and each result has the type that it is read as.
        unsafe {
            let symbol =
                get!(hsa_executable_get_symbol_by_name(self.raw, symbol.as_ptr(), &self.agent))?;
            Ok((
                signature,
                get!(hsa_executable_symbol_get_info(
                    symbol,
                    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT
                ))?,
            ))
        }
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: the engine keeps a kernel until the device is done with it. ROCr refuses a handle of zero.
        unsafe {
            _ = call!(hsa_executable_destroy(self.raw));
            _ = call!(hsa_code_object_reader_destroy(self.reader));
        }
    }
}
