//! The C library's functions that reach the driver's files. Other calls pass through untouched.
//!
//! Stable Rust cannot define variadic functions. Linux's 64-bit calling conventions pass the
//! optional argument of `open` and `ioctl` as they pass a fixed one.

use crate::driver::Driver;
use crate::{Errno, drm, kfd, topology};
use libc::{DIR, FILE, c_char, c_int, c_ulong, c_void, dirent, mode_t};
use std::cell::Cell;
use std::ffi::CStr;
use std::io::{Seek, Write};
use std::os::fd::IntoRawFd;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// Defines a C function that returns the body's answer, or the C library's if there is none.
macro_rules! interpose {
    (fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty $body:block) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            static NEXT: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
            type Function = unsafe extern "C" fn($($type),*) -> $result;
            // SAFETY: the caller keeps the C function's contract, on which the body relies too,
            // and the next definition of the name has this signature.
            unsafe {
                if let Some(answer) = $body {
                    return answer;
                }
                if NEXT.load(Relaxed).is_null() {
                    let name = concat!(stringify!($name), "\0");
                    NEXT.store(libc::dlsym(libc::RTLD_NEXT, name.as_ptr().cast()), Relaxed);
                }
                std::mem::transmute::<*mut c_void, Function>(NEXT.load(Relaxed))($($argument),*)
            }
        }
    };
}

interpose!(
    fn open(path: *const c_char, flags: c_int, mode: mode_t) -> c_int {
        text(path).and_then(open_device)
    }
);
interpose!(
    fn open64(path: *const c_char, flags: c_int, mode: mode_t) -> c_int {
        text(path).and_then(open_device)
    }
);
interpose!(
    fn fopen(path: *const c_char, mode: *const c_char) -> *mut FILE {
        text(path).and_then(open_topology_file)
    }
);
interpose!(
    fn opendir(path: *const c_char) -> *mut DIR {
        text(path).and_then(open_node_list)
    }
);
interpose!(
    fn readdir(directory: *mut DIR) -> *mut dirent {
        next_node(directory)
    }
);
interpose!(
    fn ioctl(fd: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
        let driver = Driver::existing().filter(|driver| driver.file.is_open_as(fd));
        driver.map(|driver| device_ioctl(driver, request as u32, argument))
    }
);

/// # Safety
/// `path` is null or a C string.
unsafe fn text<'a>(path: *const c_char) -> Option<&'a str> {
    // SAFETY: the caller's promise.
    (!path.is_null()).then(|| unsafe { CStr::from_ptr(path) })?.to_str().ok()
}

fn fail<T>(Errno(code): Errno, result: T) -> T {
    // SAFETY: it is this thread's errno.
    unsafe { *libc::__errno_location() = code };
    result
}

fn open_device(path: &str) -> Option<c_int> {
    topology::is_device(path)
        .then(|| Driver::get().file.open().unwrap_or_else(|errno| fail(errno, -1)))
}

/// # Safety
/// `argument` is what the kernel's headers ask for with `request`.
unsafe fn device_ioctl(driver: &'static Driver, request: u32, argument: *mut c_void) -> c_int {
    // SAFETY: the caller's promise.
    let result = unsafe {
        match request.to_le_bytes() {
            [number, b'K', ..] => kfd::ioctl(driver, number, argument),
            [number, b'd', ..] => drm::ioctl(&driver.settings, number, argument),
            _ => Err(Errno(libc::ENOTTY)),
        }
    };
    result.map_or_else(|errno| fail(errno, -1), |()| 0)
}

fn open_topology_file(path: &str) -> Option<*mut FILE> {
    let path = path.strip_prefix(topology::ROOT)?;
    let Some(contents) = topology::read(&Driver::get().settings, path) else {
        return Some(fail(Errno(libc::ENOENT), null_mut()));
    };
    let mut file = crate::memory::anonymous_file();
    if let Err(error) = file.write_all(contents.as_bytes()).and_then(|()| file.rewind()) {
        fatal!("cannot write the topology: {error}");
    }
    // SAFETY: the stream takes over an open descriptor.
    Some(unsafe { libc::fdopen(file.into_raw_fd(), c"r".as_ptr()) })
}

// SAFETY: a `dirent` is integers.
const BLANK_ENTRY: dirent = unsafe { std::mem::zeroed() };

thread_local! {
    /// The stream that stands for the directory of nodes, and how many it has yet to list.
    static NODE_LIST: Cell<Option<(*mut DIR, usize)>> = const { Cell::new(None) };
    static NODE_ENTRY: Cell<dirent> = const { Cell::new(BLANK_ENTRY) };
}

fn open_node_list(path: &str) -> Option<*mut DIR> {
    (path.strip_prefix(topology::ROOT)? == "nodes").then(|| {
        // Any real stream will do, so that `closedir` has something to close.
        // SAFETY: the path is a C string.
        let stream = unsafe { opendir(c"/".as_ptr()) };
        NODE_LIST.set(Some((stream, topology::node_count(&Driver::get().settings))));
        stream
    })
}

fn next_node(directory: *mut DIR) -> Option<*mut dirent> {
    let (stream, left) = NODE_LIST.get().filter(|&(stream, _)| stream == directory)?;
    let node = left.checked_sub(1);
    NODE_LIST.set(node.map(|node| (stream, node)));
    Some(node.map_or(null_mut(), |node| {
        let mut entry = BLANK_ENTRY;
        entry.d_name[0] = (b'0' + node as u8) as c_char;
        NODE_ENTRY.set(entry);
        NODE_ENTRY.with(Cell::as_ptr)
    }))
}
