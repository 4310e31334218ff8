//! Native modules: OpenCL C, whole or as objects to link; binaries; and Kernel SPIR-V.

use crate::device::Context;
use crate::includes::{anchored, with_includes};
use crate::kernel::Kernel;
use crate::program::{Description, Executable};
use crate::signature::{describe, measure_values};
use gpuproxy_core::cache::Key;
use gpuproxy_core::hal::{self, downcast};
use gpuproxy_core::native::{Built, NativeCode, NativeFormat};
use gpuproxy_core::{Interface, Result, ensure, error};
use std::path::{Component, Path};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

const ARGUMENT_INFO: &str = "-cl-kernel-arg-info";

/// All that goes into compiling one source.
struct Unit {
    text: Vec<u8>,
    options: String,
    headers: Vec<(String, Vec<u8>)>,
    /// `None` where what it includes cannot be told.
    key: Option<Key>,
    /// Whether it includes files, which could change before a later compile.
    reads_files: bool,
}

/// Without a byte-order mark, or the NUL of a C string.
fn plain(text: &[u8]) -> &[u8] {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    text.strip_suffix(b"\0").unwrap_or(text)
}

impl Unit {
    fn new(context: &Context, code: &NativeCode) -> Result<Self> {
        let options = format!(
            "{} {ARGUMENT_INFO}",
            code.build.options.replace(['\r', '\n', '\t'], " ").trim()
        );
        let is_given =
            |name: &[u8]| code.build.headers.iter().any(|header| header.name.as_bytes() == name);
        let text = code.folder.map_or(plain(code.bytes).into(), |folder| {
            anchored(plain(code.bytes), folder, is_given)
        });
        let (mut key, mut texts) =
            (context.physical.cache_key.and(&[&text, options.as_bytes()]), vec![&text[..]]);
        for header in code.build.headers {
            // Some drivers write each header to a file of that name.
            let is_relative = Path::new(header.name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
            ensure!(
                is_relative && !header.name.is_empty(),
                InvalidValue,
                "header name {:?} is not a plain relative path",
                header.name
            );
            key = key.and(&[header.name.as_bytes(), header.text]);
            texts.push(header.text);
        }
        let (without_files, key) = (key, with_includes(key, &texts, &options));
        // Drivers have caches of their own, and NVIDIA's does not notice a changed header.
        let version = key.map_or_else(|| format!("{:?}", SystemTime::now()), |key| key.hex());
        let text = [&text[..], b"\n\n// ", version.as_bytes(), b"\n"].concat();
        let headers = code
            .build
            .headers
            .iter()
            .map(|header| (header.name.into(), plain(header.text).into()))
            .collect();
        Ok(Self { text, options, headers, key, reads_files: key != Some(without_files) })
    }

    fn compile(&self, context: &Arc<Context>) -> Result<Executable> {
        Executable::from_source(context, &self.text)?.compiled(&self.options, &self.headers)
    }

    /// With `appendix` after its text. Also returns the log of compiling, where that is a step of its own.
    fn build(&self, context: &Arc<Context>, appendix: &str) -> Result<(Executable, String)> {
        let program =
            Executable::from_source(context, &[&self.text, appendix.as_bytes()].concat())?;
        if self.headers.is_empty() {
            let built = program.built(&self.options).or_else(|error| {
                match self.options.strip_suffix(ARGUMENT_INFO) {
                    // With that option NVIDIA's compiler writes broken PTX for a kernel with no parameters.
                    Some(options) if error.to_string().contains("ptxas") => {
                        Executable::from_source(context, &self.text)?.built(options)
                    }
                    _ => Err(error),
                }
            });
            return Ok((built?, String::new()));
        }
        let object = program.compiled(&self.options, &self.headers)?;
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
        let is_source = code.format == NativeFormat::OpenClC;
        ensure!(
            is_source || !code.build.compile_only && code.build.headers.is_empty(),
            InvalidValue,
            "only OpenCL C takes headers or is compiled separately"
        );
        ensure!(is_source || !code.bytes.is_empty(), InvalidModule, "the module is empty");
        match code.format {
            NativeFormat::OpenClC if code.build.compile_only => {
                Self::object(context, Unit::new(context, code)?)
            }
            NativeFormat::OpenClC => {
                let unit = Unit::new(context, code)?;
                Self::complete(context, unit.key, || {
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
        let (log_key, compiled) =
            (unit.key.filter(|_| !unit.reads_files).map(|key| key.and(&[b"log"])), OnceLock::new());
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
            Stage::Complete(_) => Err(error!(
                InvalidValue,
                "only modules that were compiled separately can be linked"
            )),
        }
    }

    fn executable(&self) -> Result<&Arc<Executable>> {
        match &self.stage {
            Stage::Complete(executable) => Ok(executable),
            Stage::Object(..) => {
                Err(error!(InvalidValue, "the module was compiled separately; link it first"))
            }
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
            .try_fold(start, |key, (unit, _)| Some(key.and(&[unit.key?.hex().as_bytes()])));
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
