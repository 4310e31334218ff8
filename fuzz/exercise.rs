use gpuproxy_spirv::format::{Channels, Encoding, Format, TexelClass};
use gpuproxy_spirv::opencl::Target;
use gpuproxy_spirv::{Constant, ConstantKey, ConstantValue, Program, Result, SoftTexture, Source};

/// With its images, if it has any, in buffers.
pub fn softened(program: &Program) -> Result<Program> {
    let texture = |binding: &gpuproxy_spirv::Binding| {
        let format = binding.image.as_ref().map(|image| match image.class {
            TexelClass::Float => {
                Format { channels: Channels::Rgba, encoding: Encoding::Srgb, bits: 8 }
            }
            TexelClass::Uint => {
                Format { channels: Channels::R, encoding: Encoding::Uint, bits: 32 }
            }
            TexelClass::Sint => {
                Format { channels: Channels::R, encoding: Encoding::Sint, bits: 32 }
            }
        });
        SoftTexture { format, sampler: Default::default() }
    };
    let textures: Vec<_> = program.interface().textures().take(64).map(texture).collect();
    if textures.is_empty() { Ok(program.clone()) } else { program.softened(&textures) }
}

/// Does all that the library does with a module short of giving it to a driver.
pub fn exercise(bytes: &[u8]) -> Result<()> {
    let source = Source::spirv(bytes)?;
    let constants = [Constant { key: ConstantKey::Id(1), value: ConstantValue::Int(1) }];
    let program = source
        .specialize(Some(&source.entry_points()[0]), &constants, None)?
        .with_binding_counts(&[2])?;
    program.clamped()?.words_with_dense_bindings()?;
    let with_driver_images = program.to_opencl(Target::Nvidia, true);
    let program = softened(&program)?;
    program.to_opencl(Target::Cpu, true)?;
    program.windowed(128).and(with_driver_images).map(drop)
}
