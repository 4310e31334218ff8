//! Hands a dispatch to the interpreter, and turns the way it ends into what hardware would do.

use super::descriptor::Descriptor;
use super::packet::{DispatchPacket, QueueError};
use crate::engine::{Engine, Halt};
use crate::memory::{Cause, Fault, View};
use gpuproxy_gfx1030::{Dispatch, Stop};

/// `index` and `slot` are the packet's number and its address in the ring.
pub fn run(engine: &Engine, packet: &DispatchPacket, index: u64, slot: u64) -> Result<(), Halt> {
    if !packet.kernarg.is_multiple_of(16) {
        fatal!("kernel arguments at {:#x} are not aligned to 16", packet.kernarg);
    }
    engine.check_injected_fault(packet.kernel_object)?;
    let descriptor = Descriptor::of(engine);
    let [shared_aperture, private_aperture] = descriptor.apertures()?;
    let dispatch = Dispatch {
        kernel_object: packet.kernel_object,
        kernarg: packet.kernarg,
        packet: slot,
        queue: descriptor.address,
        id: index,
        grid: packet.grid,
        workgroup: packet.workgroup.map(u32::from),
        group_segment_size: packet.group_segment_size,
        private_segment_size: packet.private_segment_size,
        scratch: descriptor.scratch()?,
        shared_aperture,
        private_aperture,
        seed: engine.random.borrow_mut().u64(..),
    };
    View::with(engine, |view| {
        let ending = gpuproxy_gfx1030::run(&dispatch, view, &|| engine.check_packet(view).is_err());
        engine.check_packet(view)?;
        ending.map_err(|stop| match stop {
            Stop::Cancelled => Halt::Stopped,
            Stop::Fault { address, write, .. } => {
                eprintln!("hsa-model: {stop}");
                // An access that starts in a buffer may still run off its end.
                let past_end = Fault { address, cause: Cause::NotMapped };
                view.translate(address, write).err().unwrap_or(past_end).into()
            }
            Stop::Trap { .. } => descriptor.fail(QueueError::Trap),
            Stop::Unknown { .. } | Stop::Violation(_) => {
                fatal!("the kernel at {:#x} stopped: {stop}", packet.kernel_object)
            }
        })
    })
}
