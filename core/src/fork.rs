//! Refuses work in a forked child, where the drivers' threads and ours no longer exist.

use crate::{Result, ensure};
use std::ops::Deref;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

static IN_CHILD: AtomicBool = AtomicBool::new(false);

/// Called before a driver is loaded. A child forked earlier than that is free to use the library.
pub(crate) fn watch() {
    extern "C" fn entered_child() {
        IN_CHILD.store(true, Ordering::Relaxed);
    }
    static WATCHING: Once = Once::new();
    // SAFETY: the handler only stores to an atomic, which is allowed between fork and exec.
    WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(entered_child)) });
}

#[inline]
pub fn is_child() -> bool {
    IN_CHILD.load(Ordering::Relaxed)
}

#[inline]
pub fn check() -> Result<()> {
    ensure!(
        !is_child(),
        Forked,
        "this process was forked after its parent loaded a GPU driver, which does not survive a fork; \
         fork before the first gpuproxy call, or exec in the child"
    );
    Ok(())
}

/// Leaks its value in a forked child, where dropping it would free what the parent still uses.
pub(crate) struct ParentOwned<T>(Option<T>);

impl<T> From<T> for ParentOwned<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for ParentOwned<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_ref().expect("present until dropped")
    }
}

impl<T> Drop for ParentOwned<T> {
    fn drop(&mut self) {
        if is_child() {
            std::mem::forget(self.0.take());
        }
    }
}
