//! The driver's programs: making, building and linking them, and keeping them in the disk cache.

use crate::api::{KernelHandle, ProgramHandle, call, checked, create, loader, query_failed};
use crate::device::Context;
use cl3::program::{
    CL_PROGRAM_BINARIES, CL_PROGRAM_BUILD_LOG, CL_PROGRAM_KERNEL_NAMES, get_program_build_data,
    get_program_info,
};
use gpuproxy_core::cache::Key;
use gpuproxy_core::native::c_string;
use gpuproxy_core::{Interface, Result, error};
use std::ptr::null_mut;
use std::sync::Arc;

/// What a binary alone does not tell: the build log, and the kernels' signatures.
pub(crate) type Description = (String, Vec<Interface>);

/// A program at any stage.
pub(crate) struct Executable {
    handle: ProgramHandle,
    pub context: Arc<Context>,
}

impl Executable {
    fn new(context: &Arc<Context>, handle: crate::api::Raw) -> Self {
        Self { handle: ProgramHandle(handle), context: context.clone() }
    }

    pub fn from_source(context: &Arc<Context>, text: &[u8]) -> Result<Self> {
        // A length of zero would mean "up to the NUL".
        let text = if text.is_empty() { b"\n" } else { text };
        let (start, length) = (text.as_ptr().cast(), text.len());
        create!(clCreateProgramWithSource(
            context.raw.get(),
            1,
            &raw const start,
            &raw const length
        ))
        .map(|handle| Self::new(context, handle))
    }

    pub fn from_binary(context: &Arc<Context>, binary: &[u8]) -> Result<Self> {
        let (device, start, length) = (context.device(), binary.as_ptr(), binary.len());
        create!(clCreateProgramWithBinary(
            context.raw.get(),
            1,
            &raw const device,
            &raw const length,
            &raw const start,
            null_mut()
        ))
        .map(|handle| Self::new(context, handle))
    }

    pub fn from_spirv(context: &Arc<Context>, words: &[u8]) -> Result<Self> {
        create!(clCreateProgramWithIL(context.raw.get(), words.as_ptr().cast(), words.len()))
            .map(|handle| Self::new(context, handle))
    }

    pub fn of_translation(context: &Arc<Context>, source: &str) -> Result<Self> {
        let key = context.physical.cache_key.and(&[source.as_bytes()]);
        let build = || {
            Ok((Self::from_source(context, source.as_bytes())?.built("")?, Description::default()))
        };
        Ok(Self::through_cache(context, Some(key), build)?.0)
    }

    /// What `build` makes, or what it once made for the same key.
    pub fn through_cache(
        context: &Arc<Context>,
        key: Option<Key>,
        build: impl FnOnce() -> Result<(Self, Description)>,
    ) -> Result<(Self, Description)> {
        let Some(key) = key.filter(|_| context.cache.is_on()) else { return build() };
        let load = |entry: Vec<u8>| {
            let (description, binary) = postcard::take_from_bytes(&entry).ok()?;
            Some((Self::from_binary(context, binary).ok()?.built("").ok()?, description))
        };
        if let Some(loaded) = context.cache.get(key).and_then(load) {
            return Ok(loaded);
        }
        let (executable, description) = build()?;
        if let (Ok(head), Ok(binary)) = (postcard::to_stdvec(&description), executable.binary()) {
            context.cache.put(key, &[head, binary].concat());
        }
        Ok((executable, description))
    }

    pub fn built(self, options: &str) -> Result<Self> {
        let (device, options) = (self.context.device(), c_string(options)?);
        let outcome = call!(clBuildProgram(
            self.handle.0,
            1,
            &raw const device,
            options.as_ptr(),
            None,
            null_mut()
        ));
        self.with_log(outcome)
    }

    pub fn compiled(self, options: &str, headers: &[(String, Vec<u8>)]) -> Result<Self> {
        let (device, options) = (self.context.device(), c_string(options)?);
        let texts = headers
            .iter()
            .map(|(_, text)| Self::from_source(&self.context, text))
            .collect::<Result<Vec<_>>>()?;
        let names = headers.iter().map(|(name, _)| c_string(name)).collect::<Result<Vec<_>>>()?;
        let (handles, names): (Vec<_>, Vec<_>) =
            texts.iter().zip(&names).map(|(text, name)| (text.handle.0, name.as_ptr())).unzip();
        let (count, handles, names) = match headers.len() {
            0 => (0, std::ptr::null(), std::ptr::null()),
            count => (count as u32, handles.as_ptr(), names.as_ptr()),
        };
        let outcome = call!(clCompileProgram(
            self.handle.0,
            1,
            &raw const device,
            options.as_ptr(),
            count,
            handles,
            names,
            None,
            null_mut()
        ));
        self.with_log(outcome)
    }

    pub fn linked(context: &Arc<Context>, objects: &[&Self], options: &str) -> Result<Self> {
        let (device, options, mut status) = (context.device(), c_string(options)?, 0);
        let (count, objects): (_, Vec<_>) =
            (objects.len() as u32, objects.iter().map(|object| object.handle.0).collect());
        let link = |api: &cl3::OpenClRuntime| {
            api.clLinkProgram(
                context.raw.get(),
                1,
                &raw const device,
                options.as_ptr(),
                count,
                objects.as_ptr(),
                None,
                null_mut(),
                &raw mut status,
            )
        };
        let handle = loader().and_then(link);
        let outcome = checked("clLinkProgram", handle.map(|_| status));
        // A link that fails may still give a program, for its log.
        match handle.filter(|handle| !handle.is_null()) {
            Some(handle) => Self::new(context, handle).with_log(outcome),
            None => Err(outcome
                .err()
                .unwrap_or_else(|| error!(BuildFailed, "clLinkProgram gave no program"))),
        }
    }

    fn with_log(self, outcome: Result<()>) -> Result<Self> {
        match outcome {
            Ok(()) => Ok(self),
            Err(error) => {
                Err(gpuproxy_core::Error::new(error.kind(), format!("{error}:\n{}", self.log())))
            }
        }
    }

    pub fn log(&self) -> String {
        let log =
            get_program_build_data(self.handle.0, self.context.device(), CL_PROGRAM_BUILD_LOG)
                .unwrap_or_default();
        String::from_utf8_lossy(&log).trim_end_matches('\0').trim().into()
    }

    pub fn binary(&self) -> Result<Vec<u8>> {
        let binaries: Vec<Vec<u8>> =
            get_program_info(self.handle.0, CL_PROGRAM_BINARIES).map_err(query_failed)?.into();
        binaries
            .into_iter()
            .find(|binary| !binary.is_empty())
            .ok_or_else(|| error!(Unsupported, "the driver gives no binary"))
    }

    pub fn kernel_names(&self) -> Vec<String> {
        // An object or a library answers with an error.
        let names = get_program_info(self.handle.0, CL_PROGRAM_KERNEL_NAMES)
            .map(String::from)
            .unwrap_or_default();
        names.split(';').filter(|name| !name.is_empty()).map(String::from).collect()
    }

    pub fn kernel(&self, name: &str) -> Result<KernelHandle> {
        let name = c_string(name)?;
        create!(clCreateKernel(self.handle.0, name.as_ptr())).map(KernelHandle)
    }
}
