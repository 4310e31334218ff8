//! The kernels that are timed, each in the form that each peer takes.

pub enum Portable {
    Wgsl(&'static str),
    Spirv(&'static [u8]),
}

pub struct KernelSource {
    pub name: &'static str,
    pub workgroup_size: [u32; 2],
    pub portable: Portable,
    /// OpenCL C and CUDA C at once, through a few macros that each of those peers defines.
    pub native: &'static str,
}

macro_rules! wgsl {
    ($name:literal) => {
        Portable::Wgsl(include_str!(concat!("../kernels/", $name, ".wgsl")))
    };
}

macro_rules! glsl {
    ($name:literal) => {
        Portable::Spirv(include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")))
    };
}

macro_rules! kernels {
    ($language:ident: $($constant:ident = $name:literal, $size:expr;)*) => {$(
        pub const $constant: KernelSource = KernelSource {
            name: $name,
            workgroup_size: $size,
            portable: $language!($name),
            native: include_str!(concat!("../kernels/", $name, ".cl")),
        };
    )*};
}

kernels! {
    wgsl:
    INCREMENT = "increment", [64, 1];
    INVERT = "invert", [256, 1];
    SMOOTH_ROWS = "smooth_rows", [256, 1];
    SMOOTH_COLUMNS = "smooth_columns", [256, 1];
    RELAX = "relax", [256, 1];
    RESIDUAL = "residual", [256, 1];
}

kernels! {
    glsl:
    BUSY = "busy", [256, 1];
    TRIAD = "triad", [256, 1];
    REDUCTION = "reduction", [256, 1];
    HISTOGRAM = "histogram", [256, 1];
    STENCIL = "stencil", [32, 8];
    BLUR = "blur", [32, 8];
    PRODUCT = "product", [16, 16];
}
