//! Handles: keys into one table, dressed as pointers and checked for type and liveness.

use super::convert::Out;
use super::guard::guard_for;
use super::status::gp_status;
use super::table::{Pinned, Table};
use gpuproxy_core::image::Image;
use gpuproxy_core::{
    Buffer, Device, Error, Event, Graph, Group, Kernel, Module, Queue, Result, error,
};
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Deref;

#[cfg(not(target_pointer_width = "64"))]
compile_error!("a handle is a 64-bit key");

/// An open device. It closes, after its work is done, when it and all made from it have been released.
pub struct gp_device;
/// Commands take effect in the order given to their queue, and start without a flush or a poll.
pub struct gp_queue;
pub struct gp_buffer;
pub struct gp_image;
/// Code that kernels are made from.
pub struct gp_module;
/// An entry point of a module, specialized and built.
pub struct gp_kernel;
/// A point in a queue, or a completion that the host gives.
pub struct gp_event;
/// Tasks on any queues and devices, which are waited for and depended on as a whole.
pub struct gp_group;
/// Commands that are recorded once and replayed many times.
pub struct gp_graph;

static OBJECTS: Table<Object> = Table::new();

/// Ties a C type to the object behind it.
pub(super) trait Handle {
    type Target;
    const NAME: &str;
    fn wrap(target: Self::Target) -> Object;
    fn unwrap(object: &Object) -> Option<&Self::Target>;
}

macro_rules! objects {
    ($($handle:ident => $target:ident,)*) => {
        pub(super) enum Object {
            $($target($target),)*
        }

        impl Object {
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$target(_) => $handle::NAME,)*
                }
            }
        }

        $(impl Handle for $handle {
            type Target = $target;
            const NAME: &str = stringify!($handle);

            fn wrap(target: $target) -> Object {
                Object::$target(target)
            }

            #[inline]
            fn unwrap(object: &Object) -> Option<&$target> {
                if let Object::$target(target) = object { Some(target) } else { None }
            }
        })*
    };
}

objects! {
    gp_device => Device,
    gp_queue => Queue,
    gp_buffer => Buffer,
    gp_image => Image,
    gp_module => Module,
    gp_kernel => Kernel,
    gp_event => Event,
    gp_group => Group,
    gp_graph => Graph,
}

/// The object behind a handle, for the length of a call.
pub(super) struct Live<H>(Pinned<'static, Object>, PhantomData<H>);

impl<H> Live<H> {
    #[inline]
    pub fn into_pin(self) -> Pinned<'static, Object> {
        self.0
    }
}

impl<H: Handle> Deref for Live<H> {
    type Target = H::Target;

    #[inline]
    fn deref(&self) -> &H::Target {
        H::unwrap(&self.0).expect("its type was checked")
    }
}

#[cold]
fn not_live(handle: usize, name: &str) -> Error {
    match handle {
        0 => error!(NullHandle, "the {name} is NULL"),
        _ => error!(
            ReleasedHandle,
            "the {name} {handle:#x} has been released, or never was a handle"
        ),
    }
}

#[cold]
fn wrong_type(handle: usize, found: &str, needed: &str) -> Error {
    error!(WrongHandleType, "{handle:#x} is a {found}, where a {needed} is needed")
}

#[inline(always)]
fn pin(handle: usize, name: &str) -> Result<Pinned<'static, Object>> {
    OBJECTS.get(handle as u64).ok_or_else(|| not_live(handle, name))
}

#[inline(always)]
pub(super) fn live<H: Handle>(handle: *const H) -> Result<Live<H>> {
    let object = pin(handle.addr(), H::NAME)?;
    match H::unwrap(&object) {
        Some(_) => Ok(Live(object, PhantomData)),
        None => Err(wrong_type(handle.addr(), object.name(), H::NAME)),
    }
}

/// The body of an entry point that makes a handle.
///
/// # Safety
/// `out` is NULL or writable.
pub(super) unsafe fn create<H: Handle, Make: FnOnce() -> Result<H::Target>>(
    out: *mut *mut H,
    make: Make,
) -> gp_status {
    guard_for::<Make>(|| {
        // SAFETY: the caller's promise.
        let out = unsafe { Out::new(out) }?;
        out.set(std::ptr::without_provenance_mut(OBJECTS.insert(H::wrap(make()?)) as usize));
        Ok(())
    })
}

/// A handle of any type.
pub(super) fn live_any(handle: *const c_void) -> Result<Pinned<'static, Object>> {
    pin(handle.addr(), "handle")
}

fn with_any<Action: FnOnce(&Pinned<Object>)>(handle: *mut c_void, action: Action) {
    if !handle.is_null() {
        guard_for::<Action>(|| live_any(handle).map(|object| action(&object)));
    }
}

/// Adds a reference to any handle.
#[unsafe(no_mangle)]
pub extern "C" fn gp_retain(handle: *mut c_void) {
    with_any(handle, |object| object.retain());
}

/// Drops a reference to any handle, or does nothing for NULL. Handles can be released in any order, and
/// queued work keeps what it needs. For a handle that is no longer live, it only sets gp_last_error.
#[unsafe(no_mangle)]
pub extern "C" fn gp_release(handle: *mut c_void) {
    with_any(handle, |object| {
        object.release();
        // Now, and not when it is dropped: a call that waits on the queue keeps it from that.
        if let (true, Object::Queue(queue)) = (object.is_released(), &**object) {
            _ = queue.resume();
        }
    });
}
