//! Checked conversion of what C passes: outputs, arrays, strings and growable structs.

use gpuproxy_core::{Result, ensure, error};
use safer_ffi::layout::ReprC;
use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

/// A place for a result, checked before the work that makes the result.
pub(super) struct Out<T>(*mut T);

impl<T> Out<T> {
    /// # Safety
    /// `place` is NULL or writable until [`Self::set`].
    pub unsafe fn new(place: *mut T) -> Result<Self> {
        ensure!(!place.is_null(), InvalidValue, "the output pointer is NULL");
        Ok(Self(place))
    }

    pub fn set(self, value: T) {
        // SAFETY: promised to `new`.
        unsafe { self.0.write_unaligned(value) };
    }
}

/// What a callback is given back.
pub(super) struct UserData(pub *mut c_void);

// SAFETY: the header says that callbacks run on other threads.
unsafe impl Send for UserData {}
// SAFETY: as above.
unsafe impl Sync for UserData {}

impl UserData {
    pub fn get(&self) -> *mut c_void {
        self.0
    }
}

/// Checks that `count` items can be at `start`, as far as that can be told.
#[inline]
pub(super) fn check_array<T>(start: *const T, count: u64, name: &str) -> Result<()> {
    ensure!(count == 0 || !start.is_null(), InvalidValue, "{name} is NULL, with a size of {count}");
    let bytes =
        count.checked_mul(size_of::<T>() as u64).filter(|&bytes| bytes <= isize::MAX as u64);
    let end = bytes.and_then(|bytes| start.addr().checked_add(bytes as usize));
    ensure!(end.is_some(), OutOfRange, "{name} at {start:p} cannot have a size of {count}");
    ensure!(start.is_aligned(), InvalidValue, "{name} at {start:p} is misaligned");
    Ok(())
}

/// # Safety
/// `start` is NULL or readable for `count` items.
#[inline]
pub(super) unsafe fn array<'a, T: ReprC>(
    start: *const T,
    count: u64,
    name: &str,
) -> Result<&'a [T]> {
    check_array(start, count, name)?;
    // SAFETY: the caller's promise, and the checks above.
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count as usize) } })
}

/// # Safety
/// `start` is NULL or readable for `N` items.
pub(super) unsafe fn fixed<T: ReprC + Copy, const N: usize>(
    start: *const T,
    name: &str,
) -> Result<[T; N]> {
    // SAFETY: the caller's promise.
    unsafe { array(start, N as u64, name) }.map(|items| std::array::from_fn(|at| items[at]))
}

/// # Safety
/// `start` is NULL or a C string.
pub(super) unsafe fn c_string<'a>(start: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) })
}

/// # Safety
/// As [`c_string`].
pub(super) unsafe fn text(start: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    unsafe { c_string(start) }.map(|text| text.to_string_lossy().into_owned())
}

/// `text` as a C string, cut short between letters if need be.
pub(super) fn chars<const N: usize>(text: &str) -> [c_char; N] {
    let length =
        (0..N.min(text.len() + 1)).rfind(|&length| text.is_char_boundary(length)).unwrap_or(0);
    std::array::from_fn(|at| if at < length { text.as_bytes()[at] as c_char } else { 0 })
}

pub(super) fn item<'a, T>(list: &'a [T], index: u32, name: &str) -> Result<&'a T> {
    list.get(index as usize)
        .ok_or_else(|| error!(OutOfRange, "there is no {name} {index}; there are {}", list.len()))
}

/// A struct that starts with its own size as a `u32`, and has no padding at its end.
pub(super) trait Growable: ReprC {
    /// What a `struct_size` of zero stands for. It stays as it is when the struct grows.
    const FIRST_SIZE: usize;
}

/// Far above any struct, so that an uninitialised size is not followed.
const MAX_STRUCT_SIZE: usize = 4096;

/// # Safety
/// The first four bytes at `start` are readable.
unsafe fn stated_size<T: Growable>(start: *const T) -> Result<usize> {
    // SAFETY: the caller's promise.
    let size = unsafe { start.cast::<u32>().read_unaligned() } as usize;
    ensure!(
        size <= MAX_STRUCT_SIZE && size.is_multiple_of(4),
        InvalidValue,
        "struct_size is {size}; set it to the struct's sizeof, which here is {}",
        size_of::<T>()
    );
    Ok(if size == 0 { T::FIRST_SIZE } else { size })
}

/// An option struct, with zeros for the fields that the caller's version lacks.
///
/// # Safety
/// `start` is NULL or readable for the size that it states.
pub(super) unsafe fn options<T: Growable>(start: *const T) -> Result<T> {
    let mut raw = MaybeUninit::<T::CLayout>::zeroed();
    if !start.is_null() {
        // SAFETY: the caller's promise; `raw` is as large as `T`.
        let newer = unsafe {
            let (size, start) = (stated_size(start)?, start.cast::<u8>());
            let known = size.min(size_of::<T>());
            raw.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(start, known);
            std::slice::from_raw_parts(start.add(known), size - known)
        };
        ensure!(
            newer.iter().all(|&byte| byte == 0),
            Unsupported,
            "an option past byte {} of the struct is set, which this version of gpuproxy does not know",
            size_of::<T>()
        );
    }
    // SAFETY: any bytes are a valid C layout, and `from_raw` checks them for `T`.
    unsafe { safer_ffi::layout::from_raw(raw.assume_init()) }
        .ok_or_else(|| error!(InvalidValue, "an option is invalid"))
}

/// Fills as much of an info struct as the caller's version has, and leaves its size as it was.
///
/// # Safety
/// `out` is NULL or writable for the size that it states.
pub(super) unsafe fn set_info<T: Growable>(out: *mut T, info: T) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        Out::new(out)?;
        let size = stated_size(out)?.min(size_of::<T>());
        out.cast::<u8>()
            .add(4)
            .copy_from_nonoverlapping((&raw const info).cast::<u8>().add(4), size - 4);
    }
    Ok(())
}

/// What a constant of the header stands for.
pub(super) fn meaning<T: Copy>(
    table: &[(u32, T)],
    field: &str,
    number: u32,
    family: &str,
) -> Result<T> {
    table
        .iter()
        .find(|it| it.0 == number)
        .map(|it| it.1)
        .ok_or_else(|| error!(InvalidValue, "{field} {number} is not a {family}_* value"))
}

pub(super) fn check_flags(flags: u64, known: u64, family: &str) -> Result<()> {
    ensure!(flags & !known == 0, InvalidValue, "flags {flags:#x} has bits that are no {family}");
    Ok(())
}

/// The reverse of [`meaning`].
pub(super) fn number<T: PartialEq>(table: &[(u32, T)], meaning: T) -> u32 {
    table.iter().find(|it| it.1 == meaning).map_or(0, |it| it.0)
}
