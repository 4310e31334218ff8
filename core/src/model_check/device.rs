//! A device for the model checker: one timeline, whose commands a thread completes one by one.

use crate::command::{Command, Launch, Region};
use crate::executor::{Executor, Issue, Marks, Outside, Patience, Resource, Stamp, Stream, Waker};
use crate::image::ImageShape;
use crate::native::{Built, NativeCode};
use crate::sync::{Condvar, Mutex, thread};
use crate::{
    Backend, Backends, Device, DeviceInfo, DeviceKind, Interface, Limits, Placement, Program,
    Result, ensure,
};
use std::ptr::NonNull;
use std::sync::Arc;
use std::time::Instant;

#[derive(Default)]
struct Timeline {
    /// The first byte of each fill's pattern, in the order of their issue.
    issued: Vec<u8>,
    reached: u64,
    wakers: Vec<Waker>,
}

pub struct Model {
    info: DeviceInfo,
    timeline: Mutex<Timeline>,
    advanced: Condvar,
}

/// A fill with this bit in its pattern is issued only by a thread that may block.
pub const BLOCKING: u8 = 0x80;

impl Model {
    pub fn open() -> (Device, Arc<Self>) {
        let (name, driver, vendor_id, limits, spirv_version, capabilities) =
            <(_, _, _, Limits, _, _)>::default();
        let info = DeviceInfo {
            name,
            driver,
            kind: DeviceKind::DiscreteGpu,
            vendor_id,
            limits,
            spirv_version,
            capabilities,
        };
        let model = Arc::new(Self {
            info,
            timeline: Mutex::new(Timeline::default()),
            advanced: Condvar::new(),
        });
        (
            Backends(vec![Arc::new(Opener(model.clone()))]).adapters().unwrap()[0].open().unwrap(),
            model,
        )
    }

    /// Those that are complete.
    pub fn fills(&self) -> Vec<u8> {
        let timeline = self.timeline.lock();
        timeline.issued[..timeline.reached as usize].iter().map(|byte| byte & !BLOCKING).collect()
    }
}

struct Opener(Arc<Model>);

impl Backend for Opener {
    fn name(&self) -> &'static str {
        "model"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        Ok(vec![self.0.info.clone()])
    }

    fn open(&self, _: usize) -> Result<Arc<dyn Executor>> {
        Ok(self.0.clone())
    }
}

macro_rules! unused {
    ($(fn $name:ident($($parameter:tt)*) -> $result:ty;)*) => {
        $(fn $name($($parameter)*) -> $result { unreachable!("the model has only fills") })*
    };
}

impl Executor for Model {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn check_health(&self) -> Result<()> {
        Ok(())
    }

    fn create_buffer(self: Arc<Self>, _: u64, _: Placement) -> Result<Resource> {
        Ok(Arc::new(()))
    }

    fn create_stream(self: Arc<Self>, _: i32, _: bool) -> Result<Box<dyn Stream>> {
        Ok(Box::new(ModelStream(self, Marks::default())))
    }

    /// Any deadline has passed.
    fn wait(&self, marks: Marks, deadline: Option<Instant>) -> Result<bool> {
        let mut timeline = self.timeline.lock();
        while deadline.is_none() && timeline.reached < marks.0[0] {
            self.advanced.wait(&mut timeline);
        }
        Ok(timeline.reached >= marks.0[0])
    }

    fn notify(&self, marks: Marks, wake: Waker) {
        let mut timeline = self.timeline.lock();
        if timeline.reached < marks.0[0] {
            return timeline.wakers.push(wake);
        }
        drop(timeline);
        wake();
    }

    unused! {
        fn suits_host(&self, _: &Resource, _: bool) -> bool;
        fn has_image(&self, _: &ImageShape) -> bool;
        fn create_image(self: Arc<Self>, _: &ImageShape) -> Result<Resource>;
        fn host_address(&self, _: &Resource) -> Result<NonNull<u8>>;
        fn create_kernel(&self, _: Arc<Program>, _: bool) -> Result<Resource>;
        fn build_native(&self, _: &NativeCode) -> Result<Built<Resource>>;
        fn link_native(&self, _: &[&Resource], _: &str) -> Result<Built<Resource>>;
        fn native_binary(&self, _: &Resource) -> Result<Vec<u8>>;
        fn create_native_kernel(&self, _: &Resource, _: &Interface) -> Result<Resource>;
        fn await_uses(&self, _: &Resource, _: bool) -> Result<()>;
        fn is_blank(&self, _: &Resource) -> bool;
        fn copy_from_peer(self: Arc<Self>, _: &Region, _: &Region) -> Result<bool>;
        fn outside(self: Arc<Self>) -> Result<Box<dyn Outside>>;
    }
}

struct ModelStream(Arc<Model>, Marks);

impl Stream for ModelStream {
    unsafe fn issue(&mut self, command: &Command, patience: Patience) -> Result<Issue> {
        let Command::Fill { pattern, .. } = command else {
            unreachable!("the model has only fills")
        };
        if pattern[0] & BLOCKING != 0 && patience == Patience::Immediate {
            return Ok(Issue::WouldBlock);
        }
        let (model, mut timeline) = (self.0.clone(), self.0.timeline.lock());
        ensure!(!timeline.issued.contains(&pattern[0]), Internal, "a command was issued twice");
        timeline.issued.push(pattern[0]);
        self.1.0[0] = timeline.issued.len() as u64;
        thread::spawn(move || {
            let mut timeline = model.timeline.lock();
            timeline.reached += 1;
            let wakers = std::mem::take(&mut timeline.wakers);
            drop(timeline);
            model.advanced.notify_all();
            wakers.into_iter().for_each(|wake| wake());
        });
        Ok(Issue::Issued)
    }

    unsafe fn issue_timed(&mut self, _: &Command, _: Patience, _: &[Stamp; 2]) -> Result<Issue> {
        unreachable!("the model keeps no time")
    }

    fn can_slice(&self, _: &Launch, _: Patience) -> Option<bool> {
        Some(false)
    }

    fn set_paced(&mut self, _: bool) {}

    fn marks(&self) -> Marks {
        self.1
    }

    fn native_handle(&self) -> u64 {
        0
    }

    fn follow(&mut self, marks: Marks) -> Result<()> {
        self.1.merge(&marks);
        Ok(())
    }
}
