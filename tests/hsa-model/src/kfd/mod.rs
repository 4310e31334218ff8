//! The ioctls of `/dev/kfd`.

pub mod abi;

use crate::counters::Counter;
use crate::driver::Driver;
use crate::{Errno, clock, topology};
use std::ffi::c_void;

/// # Safety
/// `argument` is what `kfd_ioctl.h` asks for with this ioctl.
pub unsafe fn ioctl(
    driver: &'static Driver,
    number: u8,
    argument: *mut c_void,
) -> Result<(), Errno> {
    let is_wait = number == abi::WAIT_EVENTS;
    driver.counters.bump(if is_wait { Counter::EventWaits } else { Counter::Ioctls });
    if !is_wait {
        driver.pacer.note_activity();
    }
    let Driver { memory, events, queues, .. } = driver;
    // SAFETY: the caller's promise; each arm reads the argument as its own ioctl's type.
    unsafe {
        match number {
            abi::GET_VERSION => *argument.cast() = abi::VERSION,
            abi::GET_CLOCK_COUNTERS => *argument.cast() = clock_counters(),
            abi::GET_PROCESS_APERTURES => list_apertures(driver, &mut *argument.cast()),
            abi::GET_TILE_CONFIG => describe_tiling(&mut *argument.cast()),
            abi::SET_XNACK_MODE => keep_xnack_off(&mut *argument.cast())?,

            abi::ALLOC_MEMORY => memory.allocate(driver, &mut *argument.cast())?,
            abi::FREE_MEMORY => memory.free(driver, *argument.cast())?,
            abi::MAP_MEMORY => for_each_gpu(driver, &mut *argument.cast(), |handle, gpu| {
                memory.map(&driver.settings, handle, gpu)
            })?,
            abi::UNMAP_MEMORY => for_each_gpu(driver, &mut *argument.cast(), |handle, gpu| {
                memory.unmap(handle, gpu)
            })?,
            abi::AVAILABLE_MEMORY => report_available(driver, &mut *argument.cast())?,
            // As in a kernel built without shared virtual memory.
            abi::SVM => return Err(Errno(libc::EPERM)),

            abi::CREATE_EVENT => {
                events.create(&mut *argument.cast())?;
                driver.counters.bump(Counter::EventsCreated);
            }
            abi::DESTROY_EVENT => events.destroy(*argument.cast())?,
            abi::SET_EVENT => driver.interrupt(*argument.cast()),
            abi::WAIT_EVENTS => wait(driver, &mut *argument.cast())?,

            abi::CREATE_QUEUE => queues.create(driver, &mut *argument.cast())?,
            abi::UPDATE_QUEUE => queues.update(driver, &*argument.cast())?,
            abi::DESTROY_QUEUE => queues.destroy(driver, *argument.cast())?,

            // These set up hardware that the model does without.
            abi::ACQUIRE_VM
            | abi::SET_MEMORY_POLICY
            | abi::SET_SCRATCH_BACKING_VA
            | abi::SET_TRAP_HANDLER
            | abi::SET_CU_MASK => {}
            abi::DEBUG_TRAP => return Err(Errno(libc::ENOTTY)),
            _ => fatal!("unknown KFD ioctl {number:#x}"),
        }
    }
    Ok(())
}

fn clock_counters() -> abi::ClockCounters {
    let now = clock::system_ticks();
    let gpu = clock::to_gpu_ticks(now);
    abi::ClockCounters { gpu, cpu: now, system: now, system_hz: clock::SYSTEM_HZ }
}

/// # Safety
/// The list has room for `count` entries.
unsafe fn list_apertures(driver: &Driver, list: &mut abi::ProcessApertures) {
    let four_gib_at = |base: u64| [base, base + u64::from(u32::MAX)];
    for gpu in 0..driver.settings.gpus.min(list.count as usize) {
        let apertures = abi::Apertures {
            lds: four_gib_at(1 << 48),
            scratch: four_gib_at(2 << 48),
            virtual_memory: [0x1_0000, (1 << 47) - 1],
            gpu_id: topology::gpu_id(gpu),
        };
        // SAFETY: the caller's promise.
        unsafe { list.apertures.add(gpu).write(apertures) };
    }
    list.count = driver.settings.gpus as u32;
}

/// ROCr's image library asks as it starts, whether or not images are used.
fn describe_tiling(config: &mut abi::TileConfig) {
    const NAVI_21: u32 = 0x444;
    config.table_lengths = [0; 2];
    config.address_config = NAVI_21;
}

/// A negative mode is a query. gfx1030 cannot retry a faulting access.
fn keep_xnack_off(mode: &mut i32) -> Result<(), Errno> {
    if *mode > 0 {
        return Err(Errno(libc::EPERM));
    }
    *mode = 0;
    Ok(())
}

fn report_available(driver: &Driver, query: &mut abi::AvailableMemory) -> Result<(), Errno> {
    let gpu = topology::gpu_with_id(&driver.settings, query.gpu_id)?;
    query.bytes = driver.settings.memory_bytes - driver.memory.device_bytes_used(gpu);
    Ok(())
}

/// # Safety
/// The request lists `count` GPUs.
unsafe fn for_each_gpu(
    driver: &Driver,
    request: &mut abi::MapMemory,
    change: impl Fn(u64, usize) -> Result<(), Errno>,
) -> Result<(), Errno> {
    if request.count == 0 {
        return Err(Errno(libc::EINVAL));
    }
    while request.done < request.count {
        // SAFETY: the caller's promise.
        let id = unsafe { *request.gpu_ids.add(request.done as usize) };
        change(request.handle, topology::gpu_with_id(&driver.settings, id)?)?;
        request.done += 1;
    }
    Ok(())
}

/// # Safety
/// The request lists `count` events.
unsafe fn wait(driver: &Driver, request: &mut abi::WaitEvents) -> Result<(), Errno> {
    let events = match request.count {
        0 => &mut [],
        // SAFETY: the caller's promise.
        count => unsafe { std::slice::from_raw_parts_mut(request.events, count as usize) },
    };
    let was_set = driver.events.wait(events, request.wait_for_all != 0, request.timeout_ms)?;
    request.result = if was_set { abi::WAIT_COMPLETE } else { abi::WAIT_TIMEOUT };
    Ok(())
}
