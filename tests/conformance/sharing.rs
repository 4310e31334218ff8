//! Where the driver cannot share something, these check that it says so.

use crate::events::BRIEFLY;
use crate::images::{contents, create, format};
use crate::{MIB, assert_fails, random_bytes};
use fastrand::Rng;
use gpuproxy::ErrorKind::{Abandoned, InvalidValue, OutOfRange, Timeout, Unsupported};
use gpuproxy::format::{Channels, Encoding};
use gpuproxy::image::{ImageKind, ImageShape};
use gpuproxy::rect::Layout;
use gpuproxy::sharing::{Shared, SharedMemory};
use gpuproxy::{Arg, Buffer, BufferDesc, Comparison, Condition, Error, Event, Placement, Result};
use gpuproxy_tests::{Disguise, Rig, each_rig, is_remote, shared_rig};
use std::os::fd::{AsFd, AsRawFd};
use std::time::Duration;

const EXPORTABLE: BufferDesc =
    BufferDesc { placement: Placement::Device, data: &[], label: "", exportable: true };
const NVIDIA: u32 = 0x10de;

/// The same GPU through Vulkan, which exports, if this backend can import from it.
fn exporter(importer: &Rig) -> Option<Rig> {
    let (backend, info) = (importer.device.adapter().backend(), importer.device.info());
    match backend {
        _ if is_remote() => None,
        "vulkan" => Some(Rig::undisguised()),
        "opencl" if info.vendor_id == NVIDIA => {
            Some(Rig::selected(&format!("vulkan:{}", info.name)))
        }
        _ => None,
    }
}

fn no_memory() -> SharedMemory {
    SharedMemory {
        descriptor: std::io::pipe().unwrap().0.into(),
        size: 4096,
        is_dedicated: false,
        is_tiled: false,
    }
}

fn assert_refused<T>(result: Result<T>, what: &str) {
    assert_fails(result, Unsupported, &[what, "by file descriptor"]);
}

fn export(rig: &Rig, size: usize) -> (Buffer, SharedMemory) {
    let buffer = rig.device.create_buffer(size as u64, &EXPORTABLE).unwrap();
    let memory = Shared::from(&buffer).export().unwrap();
    (buffer, memory)
}

#[test]
fn a_buffer_passes_between_two_devices_and_outlives_its_exporter() {
    const SIZE: usize = 3 * MIB + 5;
    let rig = Rig::open();
    let Some(owner) = exporter(&rig) else {
        assert_refused(rig.device.create_buffer(4, &EXPORTABLE), "export memory");
        return assert_refused(rig.device.import_buffer(4, &no_memory()), "import memory");
    };
    let ((original, memory), mut bytes) =
        (export(&owner, SIZE), random_bytes(&mut Rng::with_seed(30), SIZE));
    let imported = rig.device.import_buffer(SIZE as u64, &memory).unwrap();
    assert_fails(
        rig.device.import_buffer(memory.size + 1, &memory),
        OutOfRange,
        &["the memory has"],
    );
    assert_fails(rig.device.import_buffer(4, &no_memory()), InvalidValue, &[]);
    // Large enough to come from the driver.
    drop(rig.zeros(200 * MIB));
    assert_fails(Shared::from(&owner.zeros(4)).export(), InvalidValue, &["exportable"]);

    bytes[..MIB].fill(0);
    owner
        .queue
        .write(&original, MIB as u64, &bytes[MIB..])
        .and_then(|()| owner.queue.release(&original))
        .unwrap();
    rig.queue
        .wait(&owner.queue.record().unwrap())
        .and_then(|()| rig.queue.acquire(&imported))
        .unwrap();
    rig.assert_holds(&imported, &bytes);

    bytes[7..MIB].fill(3);
    rig.queue
        .fill(&imported, 7, MIB as u64 - 7, &[3])
        .and_then(|()| rig.queue.release(&imported))
        .unwrap();
    rig.queue.finish().and_then(|()| owner.queue.acquire(&original)).unwrap();
    owner.assert_holds(&original, &bytes);

    owner.queue.release(&original).and_then(|()| owner.queue.finish()).unwrap();
    drop((owner, original, memory));
    rig.queue.acquire(&imported).unwrap();
    rig.assert_holds(&imported, &bytes);
}

#[test]
fn an_image_passes_between_two_devices_in_either_layout() {
    let rig = Rig::undisguised();
    let shape = |encoding, bits| ImageShape {
        kind: ImageKind::D2,
        format: format(Channels::Rgba, encoding, bits),
        size: [301, 67, 1],
    };
    let Some(owner) = exporter(&rig) else {
        return assert_refused(
            rig.device.create_exportable_image(&shape(Encoding::Unorm, 8)),
            "export memory",
        );
    };
    for (shape, is_tiled) in
        [(shape(Encoding::Unorm, 8), true), (shape(Encoding::Unorm, 32), false)]
    {
        let original = owner.device.create_exportable_image(&shape).unwrap();
        let (memory, bytes) = (
            Shared::from(&original).export().unwrap(),
            random_bytes(&mut Rng::with_seed(31), original.bytes() as usize),
        );
        assert_eq!(memory.is_tiled, is_tiled);
        let imported = rig.device.import_image(&shape, &memory).unwrap();
        owner.queue.write_image(&original, original.area(), &bytes, &Layout::default()).unwrap();
        owner.queue.release(&original).and_then(|()| owner.queue.finish()).unwrap();
        rig.queue.acquire(&imported).unwrap();
        assert!(contents(&rig, &imported) == bytes);

        rig.queue
            .fill_image(&imported, imported.area(), [1.0; 4])
            .and_then(|()| rig.queue.release(&imported))
            .unwrap();
        rig.queue.finish().and_then(|()| owner.queue.acquire(&original)).unwrap();
        assert!(contents(&owner, &original).iter().all(|&byte| byte == 255));
    }
}

#[test]
fn a_semaphore_orders_two_devices() {
    let rig = Rig::open();
    assert_fails(Event::on_host().export_semaphore(), InvalidValue, &["of a queue"]);
    let Some(owner) = exporter(&rig).filter(|_| !rig.device.info().name.starts_with("llvmpipe"))
    else {
        assert_refused(rig.queue.record().unwrap().export_semaphore(), "export semaphores");
        return assert_refused(
            rig.device.import_semaphore(no_memory().descriptor.as_fd()),
            "import semaphores",
        );
    };
    let (original, memory) = export(&owner, 256);
    let imported = rig.device.import_buffer(256, &memory).unwrap();
    owner
        .queue
        .launch(
            &owner.kernel("slow"),
            [1; 3],
            &[Arg::buffer(0, &original), Arg::push(&5_000_000_u32)],
        )
        .unwrap();
    let semaphore = owner
        .queue
        .release(&original)
        .and_then(|()| owner.queue.record()?.export_semaphore())
        .unwrap();
    rig.queue.wait(&rig.device.import_semaphore(semaphore.as_fd()).unwrap()).unwrap();
    rig.queue.acquire(&imported).unwrap();
    assert_eq!(rig.read::<u32>(&imported), [crate::after_slow(0, 5_000_000); 64]);
}

#[test]
fn a_semaphore_signals_only_once_the_host_has_its_reads_bytes() {
    let rig = Rig::undisguised();
    let (sevens, mut found) = (rig.buffer(&vec![7_u8; 8 * MIB]), vec![0_u8; 8 * MIB]);
    rig.queue.fill(&sevens, 0, 4 * MIB as u64, &[7]).unwrap();
    // SAFETY: the queue is finished before the memory goes.
    unsafe { rig.queue.read_async(&sevens, 0, found.as_mut_ptr(), 8 * MIB as u64) }.unwrap();
    match rig.queue.record().unwrap().export_semaphore() {
        Ok(_) => assert!(found.iter().rev().all(|&byte| byte == 7)),
        refusal => assert_refused(refusal, "semaphores"),
    }
    rig.queue.finish().unwrap();
}

#[test]
fn a_pollable_descriptor_carries_completion_and_failure() {
    let (rig, gate) = (Rig::open(), Event::on_host());
    let through_descriptor =
        |event: &Event| Event::import_pollable(event.export_pollable().unwrap().as_fd()).unwrap();
    let (state, other) = (rig.zeros(256), rig.new_queue());
    rig.queue.wait(&gate).unwrap();
    rig.queue
        .launch(&rig.kernel("slow"), [1; 3], &[Arg::buffer(0, &state), Arg::push(&1000_u32)])
        .unwrap();
    let (done, unread) =
        (through_descriptor(&rig.queue.record().unwrap()), gate.export_pollable().unwrap());
    assert_fails(done.wait(Some(Duration::from_millis(20))), Timeout, &[]);
    drop(unread);
    gate.signal(Ok(())).and_then(|()| other.wait(&done)).unwrap();
    let mut first = [0; 4];
    other.read(&state, 0, &mut first).unwrap();
    assert_eq!(u32::from_le_bytes(first), crate::after_slow(0, 1000));

    let failing = Event::on_host();
    let failed = through_descriptor(&failing);
    failing.signal(Err(Error::new(InvalidValue, "planted"))).unwrap();
    assert_fails(failed.wait(None), Abandoned, &["imported event failed"]);
}

#[test]
fn what_is_in_outside_use_takes_no_command() {
    each_rig(|rig| {
        let (buffer, image) = (
            rig.buffer(&[1_u8; 4]),
            create(rig, ImageKind::D2, format(Channels::R, Encoding::Uint, 8), [1; 3]),
        );
        let view = image.view(format(Channels::R, Encoding::Unorm, 8)).unwrap();
        assert_fails(rig.queue.acquire(&buffer), InvalidValue, &["not in outside use"]);
        rig.queue.release(&buffer).and_then(|()| rig.queue.release(&image)).unwrap();
        assert_fails(rig.queue.release(&view), InvalidValue, &["released already"]);
        assert_fails(rig.queue.fill(&buffer, 0, 4, &[2]), InvalidValue, &["acquire it first"]);
        assert_fails(
            rig.queue.fill_image(&view, view.area(), [1.0; 4]),
            InvalidValue,
            &["acquire it first"],
        );
        rig.queue.acquire(&buffer).and_then(|()| rig.queue.acquire(&view)).unwrap();
        rig.assert_holds(&buffer, &[1; 4]);
        assert_eq!(contents(rig, &image), [0]);
    });
}

#[test]
fn custody_goes_by_the_order_of_calls_for_waits_and_for_other_devices_graphs() {
    let (rig, other) = (Rig::open(), shared_rig(Disguise::NoBar));
    let (buffer, writer) = (rig.zeros(256), rig.new_queue());
    let graph = other.device.create_graph().unwrap();
    graph.recorder().fill(&buffer, 128, 4, &[1]).unwrap();
    let is_seven = Condition { comparison: Comparison::Equal, value: 7, mask: u64::MAX };
    writer.suspend().and_then(|()| writer.write_value(&buffer, 0, 32, 7)).unwrap();
    rig.queue.suspend().and_then(|()| rig.queue.wait_value(&buffer, 0, 32, is_seven)).unwrap();
    rig.queue.release(&buffer).and_then(|()| rig.queue.resume()).unwrap();
    assert_fails(other.queue.replay(&graph), InvalidValue, &["outside use"]);
    assert_fails(rig.queue.record().unwrap().wait(BRIEFLY), Timeout, &[]);
    writer.resume().and_then(|()| rig.queue.acquire(&buffer)).unwrap();
    rig.queue.finish().and_then(|()| other.queue.replay(&graph)).unwrap();
    other.queue.finish().unwrap();
    let words = rig.read::<u32>(&buffer);
    assert_eq!([words[0], words[32]], [7, 0x0101_0101]);
}

#[test]
fn an_imported_descriptor_is_closed_when_its_event_goes() {
    let (reader, writer) = std::io::pipe().unwrap();
    let event = Event::import_pollable(reader.as_fd()).unwrap();
    drop(reader);
    assert_fails(Event::wait_any(&[event], BRIEFLY), Timeout, &[]);
    let mut entry = libc::pollfd { fd: writer.as_raw_fd(), events: 0, revents: 0 };
    // SAFETY: there is one entry.
    assert_eq!(unsafe { libc::poll(&mut entry, 1, 10_000) }, 1, "the pipe still has a reader");
}

#[test]
fn native_handles_name_the_device_and_each_buffers_place() {
    let rig = Rig::undisguised();
    if is_remote() {
        return assert_fails(rig.device.native_handles(), Unsupported, &["another process"]);
    }
    let (device, buffers) =
        (rig.device.native_handles().unwrap(), [rig.zeros(1000), rig.zeros(1000)]);
    let [first, second] =
        buffers.each_ref().map(|buffer| Shared::from(buffer).native_handles().unwrap());
    assert!(
        device.device != 0 && device.object == 0 && rig.queue.native_handles().unwrap().object != 0
    );
    assert!(first.device == device.device && first.context == device.context && first.object != 0);
    assert!(first.object != second.object || first.offset.abs_diff(second.offset) >= 1000);
}
