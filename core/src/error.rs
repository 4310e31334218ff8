use serde::{Deserialize, Serialize};
use std::collections::TryReserveError;
use std::fmt;
use std::sync::Arc;

/// What a caller can branch on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    InvalidValue,
    NullHandle,
    ReleasedHandle,
    WrongHandleType,
    WrongDevice,
    OutOfRange,
    MissingArgument,
    ArgumentSize,
    InvalidModule,
    NotCompute,
    BuildFailed,
    NotFound,
    Unsupported,
    Limit,
    OutOfMemory,
    NoDriver,
    NoDevice,
    Io,
    Timeout,
    DeviceLost,
    Abandoned,
    Forked,
    Internal,
    /// The caller's own code, given to [`Event::signal`](crate::Event::signal).
    Signalled(i32),
}

/// A kind, and a message that names the cause with its values.
#[derive(Clone, Serialize, Deserialize)]
pub struct Error(Arc<(ErrorKind, String)>);

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new((kind, message.into())))
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// The same error, with what it was about in front.
    pub fn context(&self, context: impl fmt::Display) -> Self {
        Self::new(self.kind(), format!("{context}: {self}"))
    }
}

/// An [`Error`] of the named kind, with a formatted message.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)*) => { $crate::Error::new($crate::ErrorKind::$kind, format!($($message)*)) };
}

/// Returns an [`error!`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($error:tt)*) => {
        if !$condition {
            return Err($crate::error!($($error)*));
        }
    };
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.1)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

impl From<gpuproxy_spirv::Error> for Error {
    fn from(error: gpuproxy_spirv::Error) -> Self {
        use gpuproxy_spirv::Error::*;
        let kind = match error {
            Malformed(_) | Wgsl(_) => ErrorKind::InvalidModule,
            NotCompute(_) => ErrorKind::NotCompute,
            Unsupported(_) => ErrorKind::Unsupported,
            TooLarge(_) => ErrorKind::Limit,
            NotFound(_) => ErrorKind::NotFound,
            BadValue(_) => ErrorKind::InvalidValue,
        };
        Self::new(kind, error.to_string())
    }
}

impl From<TryReserveError> for Error {
    fn from(cause: TryReserveError) -> Self {
        error!(OutOfMemory, "no host memory for one more command: {cause}")
    }
}
