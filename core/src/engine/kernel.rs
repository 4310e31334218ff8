//! Users' kernels, built for the device in each form that their launches need.

use super::Hardware;
use super::buffer::EngineBuffer;
use crate::command::Launch;
use crate::executor::Patience;
use crate::{Result, error, hal};
use gpuproxy_spirv::{Hidden, Program, SoftTexture};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

/// Enough for a program that makes its few kernels anew for each use.
const RECENT_KERNELS: usize = 16;

pub(super) struct Pipeline {
    pub raw: Box<dyn hal::Kernel>,
    /// The bindings after the kernel's own.
    pub hidden: Vec<Hidden>,
    /// More than a launch gives, where its window follows.
    pub push_size: usize,
}

impl Pipeline {
    fn build(hardware: &Hardware, program: &Program, confined: bool) -> Result<Arc<Self>> {
        let raw = hardware
            .device
            .build_kernel(program, confined)
            .map_err(|error| hardware.report(error))?;
        let hidden = program.interface().bindings.iter().filter_map(|it| Hidden::at(it.slot));
        Ok(Arc::new(Self {
            raw,
            hidden: hidden.collect(),
            push_size: program.interface().push.size as usize,
        }))
    }
}

/// What a launch may need that the kernel alone does not fix.
#[derive(PartialEq, Eq, Hash)]
struct Variant {
    windowed: bool,
    binding_counts: SmallVec<[u32; 8]>,
    /// Empty unless its images are in buffers.
    soft: Vec<SoftTexture>,
}

struct Portable {
    program: Arc<Program>,
    confined: bool,
    variants: Mutex<FxHashMap<Variant, Arc<Pipeline>>>,
    is_divisible: OnceLock<bool>,
}

pub(super) struct EngineKernel {
    /// Absent where the length of an array of bindings is left to the launch, or its images must be in buffers.
    pub plain: Option<Arc<Pipeline>>,
    pub max_hardware_textures: usize,
    portable: Option<Arc<Portable>>,
    /// What its empty arguments are bound to, once it has had one.
    pub nowhere: OnceLock<EngineBuffer>,
}

impl EngineKernel {
    #[inline]
    pub fn of<'a>(launch: &'a Launch) -> &'a Self {
        hal::downcast(&**launch.kernel.resource())
    }

    pub fn native(raw: Box<dyn hal::Kernel>) -> Self {
        Self {
            plain: Some(Arc::new(Pipeline { raw, hidden: Vec::new(), push_size: 0 })),
            max_hardware_textures: 0,
            portable: None,
            nowhere: OnceLock::new(),
        }
    }

    /// Without the buffer, which would keep the engine alive.
    fn shared(&self) -> Self {
        Self {
            plain: self.plain.clone(),
            max_hardware_textures: self.max_hardware_textures,
            portable: self.portable.clone(),
            nowhere: OnceLock::new(),
        }
    }

    /// Whether its grids can be run part by part. Finding out builds the form that does, where it has only one.
    pub fn is_divisible(
        &self,
        hardware: &Hardware,
        launch: &Launch,
        patience: Patience,
    ) -> Option<bool> {
        let Some(Portable { program, is_divisible, .. }) = self.portable.as_deref() else {
            return Some(false);
        };
        let find_out = || {
            let builds = || {
                if self.plain.is_some() {
                    self.variant(hardware, launch, true, &[]).is_ok()
                } else {
                    program.windowed(hardware.limits.max_push_size).is_ok()
                }
            };
            program.groups_may_wait().is_ok_and(|may_wait| !may_wait) && builds()
        };
        if patience == Patience::MayBlock {
            Some(*is_divisible.get_or_init(find_out))
        } else {
            is_divisible.get().copied()
        }
    }

    pub fn variant(
        &self,
        hardware: &Hardware,
        launch: &Launch,
        windowed: bool,
        soft: &[SoftTexture],
    ) -> Result<Arc<Pipeline>> {
        let portable = self
            .portable
            .as_ref()
            .ok_or_else(|| error!(Internal, "a native kernel has one form"))?;
        let mut binding_counts = SmallVec::from_elem(0, launch.kernel.interface().bindings.len());
        let elements =
            launch.bound.iter().map(|it| it.0).chain(launch.textures.iter().map(|it| it.binding));
        elements.for_each(|binding| binding_counts[binding] += 1);
        let variant = Variant { windowed, binding_counts, soft: soft.into() };
        let mut variants = portable.variants.lock();
        if let Some(pipeline) = variants.get(&variant) {
            return Ok(pipeline.clone());
        }
        let mut program = portable.program.with_binding_counts(&variant.binding_counts)?;
        if !soft.is_empty() {
            program = program.softened(soft)?;
        }
        if windowed {
            program = program.windowed(hardware.limits.max_push_size)?;
        }
        hardware.device.info().check(&program)?;
        let pipeline = Pipeline::build(hardware, &program, portable.confined)?;
        variants.insert(variant, pipeline.clone());
        Ok(pipeline)
    }
}

/// The kernels made last, newest first, so that making one again needs no driver.
#[derive(Default)]
pub(super) struct RecentKernels(Mutex<VecDeque<EngineKernel>>);

impl RecentKernels {
    pub fn get_or_build(
        &self,
        hardware: &Hardware,
        program: Arc<Program>,
        confined: bool,
    ) -> Result<EngineKernel> {
        let is_same = |kernel: &EngineKernel| {
            kernel.portable.as_ref().is_some_and(|it| {
                it.confined == confined
                    && it.program.interface() == program.interface()
                    && it.program.words() == program.words()
            })
        };
        let known = {
            let mut recent = self.0.lock();
            recent.iter().position(is_same).and_then(|at| recent.remove(at))
        };
        let kernel = match known {
            Some(kernel) => kernel,
            None => {
                let (interface, images) = (program.interface(), hardware.device.images());
                let max_hardware_textures =
                    images.map_or(0, |images| images.max_textures(&program));
                let is_fixed = interface.bindings.iter().all(|binding| binding.count.is_some())
                    && interface.textures().nth(max_hardware_textures).is_none();
                let plain =
                    is_fixed.then(|| Pipeline::build(hardware, &program, confined)).transpose()?;
                EngineKernel {
                    nowhere: OnceLock::new(),
                    plain,
                    max_hardware_textures,
                    portable: Some(Arc::new(Portable {
                        program,
                        confined,
                        variants: Mutex::default(),
                        is_divisible: OnceLock::new(),
                    })),
                }
            }
        };
        let mut recent = self.0.lock();
        recent.push_front(kernel.shared());
        recent.truncate(RECENT_KERNELS);
        Ok(kernel)
    }
}
