//! Turns an engine's touch of locked pages that the program has since unmapped into a GPU fault.
//!
//! `free` unmaps without passing through anything that can be interposed, and may do so in the
//! middle of a packet, so only a handler for the segmentation fault sees every case.

use super::{Cause, Fault, View};
use libc::{SIGSEGV, c_int, c_void, siginfo_t};
use std::cell::Cell;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

thread_local! {
    static CURRENT_VIEW: Cell<*const c_void> = const { Cell::new(null()) };
}

static PREVIOUS_ACTION: OnceLock<libc::sigaction> = OnceLock::new();

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// Installs the handler, once.
pub fn catch() {
    // SAFETY: a zeroed `sigaction` is valid, and the handler has the type that the flags say.
    PREVIOUS_ACTION.get_or_init(|| unsafe {
        let [mut action, mut previous]: [libc::sigaction; 2] = std::mem::zeroed();
        action.sa_sigaction = on_segmentation_fault as Handler as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(SIGSEGV, &action, &mut previous);
        previous
    });
}

pub fn guard<T>(view: &View, access: impl FnOnce() -> T) -> T {
    let outer = CURRENT_VIEW.replace(std::ptr::from_ref(view).cast());
    let result = access();
    CURRENT_VIEW.set(outer);
    result
}

/// It may take locks, since an engine holds none while it touches a buffer.
unsafe extern "C" fn on_segmentation_fault(
    signal: c_int,
    info: *mut siginfo_t,
    context: *mut c_void,
) {
    // SAFETY: `guard` keeps the view alive while it is current, and the kernel wrote `info`.
    let (view, host) = unsafe { (CURRENT_VIEW.get().cast::<View>().as_ref(), (*info).si_addr()) };
    if let Some(view) = view
        && let Some(address) = view.gpu_address(host as u64)
    {
        view.abandon(Fault { address, cause: Cause::PagesLost });
    }
    let Some(previous) = PREVIOUS_ACTION.get() else { return };
    // SAFETY: the previous action is one that the program installed, used as its flags say.
    unsafe {
        if previous.sa_flags & libc::SA_SIGINFO != 0 && previous.sa_sigaction > libc::SIG_IGN {
            std::mem::transmute::<usize, Handler>(previous.sa_sigaction)(signal, info, context);
        } else {
            // It is delivered as this handler returns.
            libc::sigaction(SIGSEGV, previous, null_mut());
            libc::raise(SIGSEGV);
        }
    }
}
