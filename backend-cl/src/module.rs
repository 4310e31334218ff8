//! Native modules: OpenCL C, whole or as objects to link; binaries; and Kernel SPIR-V.

use crate::device::{Context, Device};
use crate::kernel::Kernel;
use crate::program::{Description, Executable};
use crate::signature::{describe, measure_values};
use gpuproxy_core::cache::Key;
use gpuproxy_core::hal::{self, downcast};
use gpuproxy_core::native::{Built, NativeCode, NativeFormat, SourceUnit};
use gpuproxy_core::{Interface, Result, ensure};
use std::sync::{Arc, OnceLock};

const ARGUMENT_INFO: &str = "-cl-kernel-arg-info";

struct Unit(SourceUnit);

impl Unit {
    fn new(context: &Context, code: &NativeCode) -> Result<Self> {
        SourceUnit::new(code, context.physical.cache_key).map(Self)
    }

    fn options(&self) -> String {
        format!("{} {ARGUMENT_INFO}", self.0.options)
    }

    fn compile(&self, context: &Arc<Context>) -> Result<Executable> {
        Executable::from_source(context, &self.0.text)?.compiled(&self.options(), &self.0.headers)
    }

    /// With `appendix` after its text. Also returns the log of compiling, where that is a step of its own.
    fn build(&self, context: &Arc<Context>, appendix: &str) -> Result<(Executable, String)> {
        let program =
            Executable::from_source(context, &[&self.0.text, appendix.as_bytes()].concat())?;
        if self.0.headers.is_empty() {
            let built = program.built(&self.options()).or_else(|error| {
                match error.to_string().contains("ptxas") {
                    // With argument info NVIDIA's compiler writes broken PTX for a kernel with no parameters.
                    true => Executable::from_source(context, &self.0.text)?.built(&self.0.options),
                    false => Err(error),
                }
            });
            return Ok((built?, String::new()));
        }
        let object = program.compiled(&self.options(), &self.0.headers)?;
        Ok((Executable::linked(context, &[&object], "")?, object.log()))
    }
}

/// Compiled when first needed, if the cache knows that it compiles.
struct Object {
    unit: Unit,
    compiled: OnceLock<Executable>,
}

impl hal::Object for Object {}

struct Module(Arc<Executable>);

impl hal::Module for Module {
    fn create_kernel(&self, interface: &Interface) -> Result<Box<dyn hal::Kernel>> {
        Ok(Box::new(Kernel::new(self.0.clone(), &interface.entry, None)?))
    }

    fn binary(&self) -> Result<Vec<u8>> {
        self.0.binary()
    }
}

fn described(executable: Executable, earlier_log: &str) -> Result<(Executable, Description)> {
    let kernels = executable
        .kernel_names()
        .iter()
        .map(|name| describe(&executable, name))
        .collect::<Result<_>>()?;
    let log = format!("{earlier_log}\n{}", executable.log()).trim().into();
    Ok((executable, (log, kernels)))
}

fn complete(
    context: &Arc<Context>,
    key: Option<Key>,
    build: impl FnOnce() -> Result<(Executable, Description)>,
) -> Result<Built<Box<dyn hal::Module>>> {
    let (executable, (log, kernels)) = Executable::through_cache(context, key, build)?;
    Ok(Built { module: Box::new(Module(executable.into())), log, kernels })
}

impl hal::Compiler for Device {
    fn build(&self, code: &NativeCode) -> Result<Built<Box<dyn hal::Module>>> {
        let context = &self.0;
        let (options, name) = (code.build.options, &context.physical.info.name);
        match code.format {
            NativeFormat::OpenClC => {
                let unit = Unit::new(context, code)?;
                complete(context, unit.0.key, || {
                    let (executable, log) = unit.build(context, "")?;
                    let (executable, (log, mut kernels)) = described(executable, &log)?;
                    measure_values(&executable, &mut kernels, |appendix| {
                        Ok(unit.build(context, appendix)?.0)
                    });
                    Ok((executable, (log, kernels)))
                })
            }
            NativeFormat::OpenClBinary => complete(context, None, || {
                described(Executable::from_binary(context, code.bytes)?.built(options)?, "")
            }),
            NativeFormat::CodeObject => Err(code.format.refusal()),
            NativeFormat::KernelSpirv => {
                ensure!(
                    context.physical.takes_spirv,
                    Unsupported,
                    "the driver of {name} takes no OpenCL-flavour Kernel SPIR-V"
                );
                let key = context.physical.cache_key.and(&[code.bytes, options.as_bytes()]);
                complete(context, Some(key), || {
                    described(
                        Executable::from_spirv(context, code.bytes)?
                            .built(&format!("{options} {ARGUMENT_INFO}"))?,
                        "",
                    )
                })
            }
        }
    }

    fn compile(&self, code: &NativeCode) -> Result<(Box<dyn hal::Object>, String)> {
        let (context, compiled) = (&self.0, OnceLock::new());
        let unit = Unit::new(context, code)?;
        let log_key = unit.0.key.filter(|_| !unit.0.reads_files).map(|key| key.and(&[b"log"]));
        let log = context.cache.get_or_make(log_key, || {
            let object = unit.compile(context)?;
            Ok(compiled.get_or_init(|| object).log().into())
        })?;
        Ok((Box::new(Object { unit, compiled }), String::from_utf8_lossy(&log).into()))
    }

    fn link(
        &self,
        objects: &[&dyn hal::Object],
        options: &str,
    ) -> Result<Built<Box<dyn hal::Module>>> {
        let context = &self.0;
        let objects: Vec<&Object> = objects.iter().map(|&object| downcast(object)).collect();
        let start = context.physical.cache_key.and(&[b"link", options.as_bytes()]);
        let key = objects
            .iter()
            .try_fold(start, |key, object| Some(key.and(&[object.unit.0.key?.hex().as_bytes()])));
        complete(context, key, || {
            for object in objects.iter().filter(|object| object.compiled.get().is_none()) {
                _ = object.compiled.set(object.unit.compile(context)?);
            }
            let compiled: Vec<_> =
                objects.iter().filter_map(|object| object.compiled.get()).collect();
            described(Executable::linked(context, &compiled, options)?, "")
        })
    }
}
