//! Native modules: OpenCL C, whole or as objects to link, and ready code objects.

use crate::code_object::Executable;
use crate::device::Context;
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

enum Stage {
    Complete(Arc<Executable>),
    Bitcode(Vec<u8>),
}

pub(crate) struct Module {
    stage: Stage,
    context: Arc<Context>,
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

impl Module {
    pub fn build(context: &Arc<Context>, code: &NativeCode) -> Result<Built<Box<dyn hal::Module>>> {
        let compiler = &context.gpu.compiler;
        match code.format {
            NativeFormat::CodeObject => {
                return Self::complete(context, (code.bytes.into(), String::new()));
            }
            NativeFormat::OpenClC => {}
            other => return Err(other.refusal()),
        }
        let (unit, is_object) = (
            SourceUnit::new(code, compiler.cache_key().and(&[BASE_HEADER]))?,
            code.build.compile_only,
        );
        let given = shlex::split(&unit.options).ok_or_else(|| {
            error!(InvalidValue, "the options {:?} have an open quote", unit.options)
        })?;
        let built =
            through_cache(context, unit.key.map(|key| key.and(&[&[is_object.into()]])), |log| {
                let (text, options) = (
                    [BASE_HEADER, &unit.text].concat(),
                    [&OWN_OPTIONS.map(String::from)[..], &given].concat(),
                );
                let bitcode = compiler.compile(&text, &unit.headers, &options, log)?;
                if is_object { Ok(bitcode) } else { compiler.link(&[&bitcode], log) }
            })?;
        if is_object {
            Ok(Self::built(context, Stage::Bitcode(built.0), built.1, Vec::new()))
        } else {
            Self::complete(context, built)
        }
    }

    fn complete(
        context: &Arc<Context>,
        (bytes, log): (Vec<u8>, String),
    ) -> Result<Built<Box<dyn hal::Module>>> {
        let executable = Executable::load(context, bytes)?;
        let kernels = executable.kernels.iter().map(Signature::interface).collect();
        Ok(Self::built(context, Stage::Complete(executable.into()), log, kernels))
    }

    fn built(
        context: &Arc<Context>,
        stage: Stage,
        log: String,
        kernels: Vec<Interface>,
    ) -> Built<Box<dyn hal::Module>> {
        Built { module: Box::new(Self { stage, context: context.clone() }), log, kernels }
    }

    fn executable(&self) -> Result<&Arc<Executable>> {
        match &self.stage {
            Stage::Complete(executable) => Ok(executable),
            Stage::Bitcode(_) => Err(gpuproxy_core::native::not_linked()),
        }
    }
}

impl hal::Module for Module {
    fn create_kernel(&self, interface: &Interface) -> Result<Box<dyn hal::Kernel>> {
        Ok(Box::new(Kernel::new(
            &self.context,
            self.executable()?.clone(),
            &interface.entry,
            None,
        )?))
    }

    fn binary(&self) -> Result<Vec<u8>> {
        Ok(self.executable()?.bytes.clone())
    }

    /// OpenCL's linker options only permit optimisations, so they are ignored.
    fn link(&self, others: &[&dyn hal::Module], _: &str) -> Result<Built<Box<dyn hal::Module>>> {
        let modules = std::iter::once(self).chain(others.iter().map(|&other| downcast(other)));
        let objects = modules.map(|module| match &module.stage {
            Stage::Bitcode(bitcode) => Ok(&bitcode[..]),
            Stage::Complete(_) => Err(gpuproxy_core::native::not_an_object()),
        });
        let (objects, compiler) =
            (objects.collect::<Result<Vec<_>>>()?, &self.context.gpu.compiler);
        let key = compiler.cache_key().and(&[b"link"]).and(&objects);
        Self::complete(
            &self.context,
            through_cache(&self.context, Some(key), |log| compiler.link(&objects, log))?,
        )
    }
}
