//! Native modules: OpenCL C, whole or as objects to link, and ready code objects.

use crate::code_object::Executable;
use crate::device::{Context, Device};
use crate::kernel::Kernel;
use crate::metadata::Signature;
use gpuproxy_core::cache::Key;
use gpuproxy_core::hal::{self, downcast};
use gpuproxy_core::native::{Built, NativeCode, NativeFormat, SourceUnit};
use gpuproxy_core::{Interface, Result, error};
use std::sync::Arc;

/// Not every build of comgr has the OpenCL header. clang declares the functions itself, given these types.
const BASE_HEADER: &[u8] = include_bytes!("opencl_base.h");
const OWN_OPTIONS: [&str; 3] = ["-Xclang", "-fdeclare-opencl-builtins", "-cl-kernel-arg-info"];

struct Bitcode(Vec<u8>);

impl hal::Object for Bitcode {}

struct Module(Arc<Executable>);

impl hal::Module for Module {
    fn create_kernel(&self, interface: &Interface) -> Result<Box<dyn hal::Kernel>> {
        Ok(Box::new(Kernel::new(self.0.clone(), &interface.entry, None)?))
    }

    fn binary(&self) -> Result<Vec<u8>> {
        Ok(self.0.bytes.clone())
    }
}

/// What `build` makes, with its log, or what it once made for the same key.
fn through_cache(
    context: &Context,
    key: Option<Key>,
    build: impl FnOnce(&mut String) -> Result<Vec<u8>>,
) -> Result<(Vec<u8>, String)> {
    let damaged = |cause| error!(Internal, "a build does not suit the cache: {cause}");
    let entry = context.cache.get_or_make(key, || {
        let mut log = String::new();
        postcard::to_stdvec(&(build(&mut log)?, log.trim())).map_err(damaged)
    })?;
    postcard::from_bytes(&entry).map_err(damaged)
}

/// A code object, or bitcode if the source is only to be compiled, with its log.
fn from_source(context: &Context, code: &NativeCode) -> Result<(Vec<u8>, String)> {
    let (compiler, is_object) = (&context.gpu.compiler, code.build.compile_only);
    let unit = SourceUnit::new(code, compiler.cache_key().and(&[BASE_HEADER]))?;
    let given = shlex::split(&unit.options)
        .ok_or_else(|| error!(InvalidValue, "the options {:?} have an open quote", unit.options))?;
    through_cache(context, unit.key.map(|key| key.and(&[&[is_object.into()]])), |log| {
        let text = [BASE_HEADER, &unit.text].concat();
        let options = [&OWN_OPTIONS.map(String::from)[..], &given].concat();
        let bitcode = compiler.compile(&text, &unit.headers, &options, log)?;
        if is_object { Ok(bitcode) } else { compiler.link(&[&bitcode], log) }
    })
}

fn load(context: &Context, (bytes, log): (Vec<u8>, String)) -> Result<Built<Box<dyn hal::Module>>> {
    let executable = Executable::load(context, bytes)?;
    let kernels = executable.kernels.iter().map(Signature::interface).collect();
    let module = Box::new(Module(executable.into()));
    Ok(Built { module, log, kernels })
}

impl hal::Compiler for Device {
    fn build(&self, code: &NativeCode) -> Result<Built<Box<dyn hal::Module>>> {
        match code.format {
            NativeFormat::CodeObject => load(&self.0, (code.bytes.into(), String::new())),
            NativeFormat::OpenClC => load(&self.0, from_source(&self.0, code)?),
            other => Err(other.refusal()),
        }
    }

    fn compile(&self, code: &NativeCode) -> Result<(Box<dyn hal::Object>, String)> {
        let (bitcode, log) = from_source(&self.0, code)?;
        Ok((Box::new(Bitcode(bitcode)), log))
    }

    /// OpenCL's linker options only permit optimisations, so they are ignored.
    fn link(&self, objects: &[&dyn hal::Object], _: &str) -> Result<Built<Box<dyn hal::Module>>> {
        let objects: Vec<_> =
            objects.iter().map(|&object| &downcast::<Bitcode>(object).0[..]).collect();
        let compiler = &self.0.gpu.compiler;
        let key = compiler.cache_key().and(&[b"link"]).and(&objects);
        load(&self.0, through_cache(&self.0, Some(key), |log| compiler.link(&objects, log))?)
    }
}
