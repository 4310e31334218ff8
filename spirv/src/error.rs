/// Why a module or a kernel in it cannot be used.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("malformed SPIR-V: {0}")]
    Malformed(String),
    #[error("invalid WGSL: {0}")]
    Wgsl(String),
    #[error("the module has no compute entry point ({0})")]
    NotCompute(String),
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    TooLarge(String),
    /// An entry point or a constant was asked for by a name that the module lacks.
    #[error("{0}")]
    NotFound(String),
    /// A constant or a workgroup size that the kernel cannot take.
    #[error("{0}")]
    BadValue(String),
}

pub type Result<T> = std::result::Result<T, Error>;

macro_rules! malformed {
    ($($message:tt)*) => { $crate::Error::Malformed(format!($($message)*)) };
}
pub(crate) use malformed;
