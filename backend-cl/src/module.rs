//! Native modules: OpenCL C, whole or as objects to link; binaries; and Kernel SPIR-V.

use crate::device::Context;
use crate::kernel::Kernel;
use crate::program::{Description, Executable};
use crate::signature::{describe, measure_values};
use gpuproxy_core::cache::Key;
use gpuproxy_core::hal::{self, downcast};
use gpuproxy_core::native::{
    Built, NativeCode, NativeFormat, SourceUnit, not_an_object, not_linked,
};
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

enum Stage {
    Complete(Arc<Executable>),
    /// Compiled when first needed, if the cache knows that it compiles.
    Object(Unit, OnceLock<Executable>),
}

pub(crate) struct Module {
    stage: Stage,
    context: Arc<Context>,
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

impl Module {
    pub fn build(context: &Arc<Context>, code: &NativeCode) -> Result<Built<Box<dyn hal::Module>>> {
        let (options, name) = (code.build.options, &context.physical.info.name);
        match code.format {
            NativeFormat::OpenClC if code.build.compile_only => {
                Self::object(context, Unit::new(context, code)?)
            }
            NativeFormat::OpenClC => {
                let unit = Unit::new(context, code)?;
                Self::complete(context, unit.0.key, || {
                    let (executable, log) = unit.build(context, "")?;
                    let (executable, (log, mut kernels)) = described(executable, &log)?;
                    measure_values(&executable, &mut kernels, |appendix| {
                        Ok(unit.build(context, appendix)?.0)
                    });
                    Ok((executable, (log, kernels)))
                })
            }
            NativeFormat::OpenClBinary => Self::complete(context, None, || {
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
                Self::complete(context, Some(key), || {
                    described(
                        Executable::from_spirv(context, code.bytes)?
                            .built(&format!("{options} {ARGUMENT_INFO}"))?,
                        "",
                    )
                })
            }
        }
    }

    fn complete(
        context: &Arc<Context>,
        key: Option<Key>,
        build: impl FnOnce() -> Result<(Executable, Description)>,
    ) -> Result<Built<Box<dyn hal::Module>>> {
        let (executable, (log, kernels)) = Executable::through_cache(context, key, build)?;
        Ok(Built {
            module: Box::new(Self {
                stage: Stage::Complete(executable.into()),
                context: context.clone(),
            }),
            log,
            kernels,
        })
    }

    fn object(context: &Arc<Context>, unit: Unit) -> Result<Built<Box<dyn hal::Module>>> {
        let (log_key, compiled) = (
            unit.0.key.filter(|_| !unit.0.reads_files).map(|key| key.and(&[b"log"])),
            OnceLock::new(),
        );
        let log = match log_key.and_then(|key| context.cache.get(key)) {
            Some(log) => String::from_utf8_lossy(&log).into(),
            None => {
                let object = unit.compile(context)?;
                let log = compiled.get_or_init(|| object).log();
                log_key.inspect(|&key| context.cache.put(key, log.as_bytes()));
                log
            }
        };
        Ok(Built {
            module: Box::new(Self {
                stage: Stage::Object(unit, compiled),
                context: context.clone(),
            }),
            log,
            kernels: Vec::new(),
        })
    }

    fn as_object(&self) -> Result<(&Unit, &OnceLock<Executable>)> {
        match &self.stage {
            Stage::Object(unit, compiled) => Ok((unit, compiled)),
            Stage::Complete(_) => Err(not_an_object()),
        }
    }

    fn executable(&self) -> Result<&Arc<Executable>> {
        match &self.stage {
            Stage::Complete(executable) => Ok(executable),
            Stage::Object(..) => Err(not_linked()),
        }
    }
}

impl hal::Module for Module {
    fn create_kernel(&self, interface: &Interface) -> Result<Box<dyn hal::Kernel>> {
        Ok(Box::new(Kernel::new(self.executable()?.clone(), &interface.entry, interface, None)?))
    }

    fn binary(&self) -> Result<Vec<u8>> {
        self.executable()?.binary()
    }

    fn link(
        &self,
        others: &[&dyn hal::Module],
        options: &str,
    ) -> Result<Built<Box<dyn hal::Module>>> {
        let (context, modules) = (
            &self.context,
            std::iter::once(self).chain(others.iter().map(|&other| downcast(other))),
        );
        let objects = modules.map(Self::as_object).collect::<Result<Vec<_>>>()?;
        let start = context.physical.cache_key.and(&[b"link", options.as_bytes()]);
        let key = objects
            .iter()
            .try_fold(start, |key, (unit, _)| Some(key.and(&[unit.0.key?.hex().as_bytes()])));
        Self::complete(context, key, || {
            for (unit, compiled) in objects.iter().filter(|(_, compiled)| compiled.get().is_none())
            {
                _ = compiled.set(unit.compile(context)?);
            }
            let compiled: Vec<_> =
                objects.iter().filter_map(|(_, compiled)| compiled.get()).collect();
            described(Executable::linked(context, &compiled, options)?, "")
        })
    }
}
