use gpuproxy_spirv::opencl::Target;
use gpuproxy_spirv::{Constant, ConstantKey, ConstantValue, Result, Source};

/// Does all that the library does with a module short of giving it to a driver.
pub fn exercise(bytes: &[u8]) -> Result<()> {
    let source = Source::spirv(bytes)?;
    let constants = [Constant { key: ConstantKey::Id(1), value: ConstantValue::Int(1) }];
    let program = source
        .specialize(Some(&source.entry_points()[0]), &constants, None)?
        .with_binding_counts(&[2])?;
    program.words_with_dense_bindings()?;
    program.to_opencl(Target::Nvidia, true)?;
    program.to_opencl(Target::Cpu, true)?;
    program.windowed().map(drop)
}
