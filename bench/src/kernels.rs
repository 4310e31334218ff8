//! The kernels that are timed, each in the form that each peer takes.

pub enum Portable {
    Wgsl(&'static str),
}

pub struct KernelSource {
    pub name: &'static str,
    pub workgroup_size: [u32; 2],
    pub portable: Portable,
    /// OpenCL C and CUDA C at once, through a few macros that each of those peers defines.
    pub native: &'static str,
}

pub const INCREMENT: KernelSource = KernelSource {
    name: "increment",
    workgroup_size: [64, 1],
    portable: Portable::Wgsl(include_str!("../kernels/increment.wgsl")),
    native: include_str!("../kernels/increment.cl"),
};
