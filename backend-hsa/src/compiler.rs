//! OpenCL C to a code object, through comgr.

use crate::bindings::comgr::*;
use crate::isolation::Isolated;
use gpuproxy_core::cache::Key;
use gpuproxy_core::native::c_string;
use gpuproxy_core::{Error, Result, ensure, error};
use std::ffi::CString;
use std::ptr::null_mut;
use std::sync::LazyLock;

/// With its major and minor version.
static COMGR: LazyLock<Result<(Isolated<Comgr>, [usize; 2])>> = LazyLock::new(|| {
    // SAFETY: these are the system's comgr.
    let loaded = unsafe {
        Isolated::load(&[c"libamd_comgr.so.3", c"libamd_comgr.so.2"], |library| {
            Comgr::from_library(library)
        })
    };
    let comgr = loaded.map_err(|cause| {
        error!(
            NoDriver,
            "cannot load ROCm's compiler ({cause}). Install libamd-comgr2 or later, or AMD's comgr."
        )
    })?;
    let (mut major, mut minor) = (0, 0);
    // SAFETY: it fills in both.
    comgr.with(|comgr| unsafe { comgr.amd_comgr_get_version(&mut major, &mut minor) });
    Ok((comgr, [major, minor]))
});

/// Each with its number in comgr 2 and in comgr 3, which dropped some and renumbered the rest.
#[derive(Clone, Copy, Debug)]
struct Action([amd_comgr_action_kind_t; 2]);

const COMPILE_WITH_LIBRARIES: Action = Action([15, 12]);
const LINK_BITCODE: Action = Action([4, 3]);
const GENERATE_CODE: Action = Action([6, 4]);
const LINK_EXECUTABLE: Action = Action([9, 7]);

fn checked(status: amd_comgr_status_t) -> Result<()> {
    ensure!(
        status != AMD_COMGR_STATUS_ERROR_OUT_OF_RESOURCES,
        OutOfMemory,
        "comgr is out of memory"
    );
    ensure!(status == AMD_COMGR_STATUS_SUCCESS, BuildFailed, "comgr returned status {status}");
    Ok(())
}

/// The files that go into an action, or come out of one.
struct Files<'a> {
    raw: amd_comgr_data_set_t,
    comgr: &'a Comgr,
}

impl<'a> Files<'a> {
    fn new(comgr: &'a Comgr) -> Result<Self> {
        let mut raw = Default::default();
        // SAFETY: it fills in the handle.
        checked(unsafe { comgr.amd_comgr_create_data_set(&mut raw) }).map(|()| Self { raw, comgr })
    }

    fn add(&self, kind: amd_comgr_data_kind_t, name: &str, bytes: &[u8]) -> Result<()> {
        let (comgr, name, mut data) = (self.comgr, c_string(name)?, Default::default());
        // SAFETY: the bytes and the name are copied, and the set takes a reference of its own.
        unsafe {
            checked(comgr.amd_comgr_create_data(kind, &mut data))?;
            let added = checked(comgr.amd_comgr_set_data(data, bytes.len(), bytes.as_ptr().cast()))
                .and_then(|()| checked(comgr.amd_comgr_set_data_name(data, name.as_ptr())))
                .and_then(|()| checked(comgr.amd_comgr_data_set_add(self.raw, data)));
            comgr.amd_comgr_release_data(data);
            added
        }
    }

    fn first(&self, kind: amd_comgr_data_kind_t) -> Result<Vec<u8>> {
        let (comgr, mut data, mut size) = (self.comgr, Default::default(), 0);
        // SAFETY: the first call gives the size that the second fills.
        unsafe {
            checked(comgr.amd_comgr_action_data_get_data(self.raw, kind, 0, &mut data))?;
            comgr.amd_comgr_get_data(data, &mut size, null_mut());
            let mut bytes = vec![0_u8; size];
            let status = comgr.amd_comgr_get_data(data, &mut size, bytes.as_mut_ptr().cast());
            comgr.amd_comgr_release_data(data);
            checked(status).map(|()| bytes)
        }
    }
}

impl Drop for Files<'_> {
    fn drop(&mut self) {
        // SAFETY: the set is live.
        unsafe { self.comgr.amd_comgr_destroy_data_set(self.raw) };
    }
}

/// A compiler for one kind of GPU.
pub(crate) struct Compiler {
    comgr: &'static Isolated<Comgr>,
    version: [usize; 2],
    isa: CString,
    wave_size: u32,
}

impl Compiler {
    /// `isa` is as in `amdgcn-amd-amdhsa--gfx1030`.
    pub fn new(isa: &str, wave_size: u32) -> Result<Self> {
        let (comgr, version) = COMGR.as_ref().map_err(Error::clone)?;
        Ok(Self { comgr, version: *version, isa: c_string(isa)?, wave_size })
    }

    pub fn version(&self) -> String {
        format!("{}.{}", self.version[0], self.version[1])
    }

    /// Of what its output is good for.
    pub fn cache_key(&self) -> Key {
        Key::of(&[
            b"hsa",
            self.isa.as_bytes(),
            self.version().as_bytes(),
            &self.wave_size.to_le_bytes(),
        ])
    }

    /// The code object of a source that needs no header.
    pub fn build(&self, source: &str) -> Result<Vec<u8>> {
        let log = &mut String::new();
        self.link(&[&self.compile(source.as_bytes(), &[], &[], log)?], log)
    }

    /// To bitcode, with the device libraries that it uses.
    pub fn compile(
        &self,
        source: &[u8],
        headers: &[(String, Vec<u8>)],
        options: &[String],
        log: &mut String,
    ) -> Result<Vec<u8>> {
        self.comgr.with(|comgr| {
            let inputs = Files::new(comgr)?;
            inputs.add(AMD_COMGR_DATA_KIND_SOURCE, "source.cl", source)?;
            headers
                .iter()
                .try_for_each(|(name, text)| inputs.add(AMD_COMGR_DATA_KIND_INCLUDE, name, text))?;
            let own = self.options().into_iter().chain(["-cl-no-stdinc"]);
            let options: Vec<_> = own.chain(options.iter().map(String::as_str)).collect();
            self.run(COMPILE_WITH_LIBRARIES, &inputs, &options, log)?.first(AMD_COMGR_DATA_KIND_BC)
        })
    }

    /// From bitcode to a code object.
    pub fn link(&self, objects: &[&[u8]], log: &mut String) -> Result<Vec<u8>> {
        self.comgr.with(|comgr| {
            let inputs = Files::new(comgr)?;
            for (index, object) in objects.iter().enumerate() {
                inputs.add(AMD_COMGR_DATA_KIND_BC, &format!("object{index}.bc"), object)?;
            }
            let whole = self.run(LINK_BITCODE, &inputs, &[], log)?;
            let relocatable = self.run(GENERATE_CODE, &whole, &self.options(), log)?;
            self.run(LINK_EXECUTABLE, &relocatable, &[], log)?.first(AMD_COMGR_DATA_KIND_EXECUTABLE)
        })
    }

    fn options(&self) -> [&'static str; 2] {
        ["-O3", if self.wave_size == 64 { "-mwavefrontsize64" } else { "-mno-wavefrontsize64" }]
    }

    /// Appends what the action says to `log`, which a failure then has in its message.
    fn run<'a>(
        &self,
        action: Action,
        inputs: &Files<'a>,
        options: &[&str],
        log: &mut String,
    ) -> Result<Files<'a>> {
        let options = options.iter().map(|option| c_string(option)).collect::<Result<Vec<_>>>()?;
        let mut pointers: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let (comgr, outputs, mut info) =
            (inputs.comgr, Files::new(inputs.comgr)?, Default::default());
        // SAFETY: the strings are copied, and the handles are live.
        let outcome = unsafe {
            checked(comgr.amd_comgr_create_action_info(&mut info))?;
            let outcome =
                checked(comgr.amd_comgr_action_info_set_isa_name(info, self.isa.as_ptr()))
                    .map_err(|_| {
                        error!(Unsupported, "comgr {} does not know {:?}", self.version(), self.isa)
                    })
                    .and_then(|()| {
                        checked(comgr.amd_comgr_action_info_set_language(
                            info,
                            AMD_COMGR_LANGUAGE_OPENCL_1_2,
                        ))?;
                        checked(comgr.amd_comgr_action_info_set_option_list(
                            info,
                            pointers.as_mut_ptr(),
                            pointers.len(),
                        ))?;
                        checked(comgr.amd_comgr_action_info_set_logging(info, true))?;
                        let number = action.0[usize::from(self.version[0] >= 3)];
                        checked(comgr.amd_comgr_do_action(number, info, inputs.raw, outputs.raw))
                    });
            comgr.amd_comgr_destroy_action_info(info);
            outcome
        };
        log.push_str(&String::from_utf8_lossy(
            &outputs.first(AMD_COMGR_DATA_KIND_LOG).unwrap_or_default(),
        ));
        outcome
            .map(|()| outputs)
            .map_err(|error| Error::new(error.kind(), format!("{error}:\n{}", log.trim())))
    }
}
