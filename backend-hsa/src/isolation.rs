//! A library in a link map of its own, with its own copy of all that it depends on.
//!
//! A distribution's comgr shares libLLVM with PoCL and Mesa. Beside PoCL, loading it aborts the process, and each of
//! its actions resets LLVM's options under the others.

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::error::Error;
use std::ffi::{CStr, CString, c_char};
use std::os::unix::ffi::OsStrExt;

/// What clang asks for.
const STACK_BYTES: usize = 8 << 20;

fn lasting_environment() -> *const *const c_char {
    let entries = std::env::vars_os().filter_map(|(name, value)| {
        CString::new([name.as_bytes(), b"=", value.as_bytes()].concat()).ok()
    });
    entries
        .map(|entry| entry.into_raw().cast_const())
        .chain([std::ptr::null()])
        .collect::<Vec<_>>()
        .leak()
        .as_ptr()
}

/// It is never unloaded. One thread makes every call, since its copy of libc is set up only for the thread that
/// loaded it; so calls also take turns, which older versions of comgr need.
pub(crate) struct Isolated<T> {
    functions: T,
    thread: ThreadPool,
}

impl<T: Send + Sync> Isolated<T> {
    /// The first of `names` that loads.
    ///
    /// # Safety
    /// As [`libloading::Library::new`].
    pub unsafe fn load(
        names: &[&CStr],
        find_functions: impl FnOnce(libloading::Library) -> Result<T, libloading::Error> + Send,
    ) -> Result<Self, Box<dyn Error + Send + Sync>> {
        gpuproxy_core::threads::check_room()?;
        let builder = ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES);
        let thread = builder.thread_name(|_| "comgr".into()).build()?;
        // SAFETY: the caller's promise. The handle is a library's that links to libc, and `dlerror` has a text after a failure.
        let library = thread.install(|| unsafe {
            let mut handles = names
                .iter()
                .map(|name| libc::dlmopen(libc::LM_ID_NEWLM, name.as_ptr(), libc::RTLD_LAZY));
            match handles.find(|handle| !handle.is_null()) {
                Some(handle) => {
                    // Its libc points at this one's list, which a later `setenv` may free.
                    libc::dlsym(handle, c"environ".as_ptr())
                        .cast::<*const *const c_char>()
                        .write(lasting_environment());
                    Ok(libloading::os::unix::Library::from_raw(handle))
                }
                None => Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned()),
            }
        })?;
        Ok(Self { functions: find_functions(library.into())?, thread })
    }

    pub fn with<R: Send>(&self, call: impl FnOnce(&T) -> R + Send) -> R {
        self.thread.install(|| call(&self.functions))
    }
}
