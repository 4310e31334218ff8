//! Every function of the header with each kind of bad argument, and in random sequences. Arguments are made from the
//! header's own declarations, and are never memory that a caller could not lend.
#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each pointer is NULL or to memory that is never freed"
)]

use crate::c_api::{self, made, ok, text};
use crate::resources::{eventually, our_threads};
use crate::scheduling::alone;
use fastrand::Rng;
use gpuproxy::c::*;
use gpuproxy_tests::{in_own_process, seeds};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use tempfile::TempDir;

struct Function {
    name: &'static str,
    parameters: &'static [&'static str],
    call: fn(&[u64]) -> gp_status,
}

/// # Safety
/// The bits, with zeros after them, are a `T`.
unsafe fn from_bits<T>(bits: u64) -> T {
    unsafe { std::mem::transmute_copy(&[bits, 0]) }
}

const FUNCTIONS: &[Function] = include!(concat!(env!("OUT_DIR"), "/c_functions.rs"));
const KINDS: [&str; 9] =
    ["device", "queue", "buffer", "image", "module", "kernel", "event", "group", "graph"];
/// No sum or product with one of these fits an address.
const VAST: [u64; 2] = [u64::MAX, u64::MAX << 62];
/// In one world. Opening is slow.
const MAX_DEVICES: usize = 3;
const NO_HANDLE: u64 = 0x7fff_1234_5678;

/// Its type and its name.
fn split(parameter: &str) -> (&str, &str) {
    parameter.split_at(parameter.rfind([' ', '*']).unwrap() + 1)
}

fn kind_of(ty: &str, stars: &str) -> Option<&'static str> {
    KINDS.into_iter().find(|kind| ty == format!("struct gp_{kind} {stars}"))
}

fn leaked<T>(values: impl Into<Vec<T>>) -> u64 {
    values.into().leak().as_ptr().expose_provenance() as u64
}

extern "C" fn do_nothing() -> gp_status {
    GP_OK
}

struct World {
    handles: Mutex<BTreeMap<&'static str, Vec<u64>>>,
    released: u64,
    /// All zeros, so that no grid or size that is read from it is large.
    host: u64,
    grid: u64,
    pointer: u64,
    bad_selectors: Vec<u64>,
    schedules: Vec<u64>,
    _folder: TempDir,
}

impl World {
    fn new() -> Self {
        let (device, queue, buffer) = c_api::open();
        let (module, rgba) = (c_api::module(&device, "double"), c_api::rgba8(8, 0));
        let new_buffer = || made(|out| unsafe { gp_buffer_create(device.0, 64, null(), out) });
        let kept = |handle: *mut c_void| {
            gp_retain(handle);
            handle.addr() as u64
        };
        let first = unsafe {
            [
                kept(device.0.cast()),
                kept(queue.0.cast()),
                kept(buffer.0.cast()),
                kept(made(|out| gp_image_create(device.0, &rgba, out)).0.cast()),
                kept(module.0.cast()),
                kept(made(|out| gp_kernel_create(module.0, null(), null(), out)).0.cast()),
                kept(made(|out| gp_event_create(out)).0.cast()),
                kept(made(|out| gp_group_create(0, out)).0.cast()),
                kept(made(|out| gp_graph_create(device.0, out)).0.cast()),
            ]
        };
        let folder = tempfile::tempdir().unwrap();
        let (own, long) = (folder.path().display(), "x".repeat(100_000));
        let c_string = |text: &str| leaked([text.as_bytes(), b"\xff\0"].concat());
        let bad_selectors = [
            "nothing",
            ":",
            "vulkan:99999999999999999999",
            "opencl:\n:-1",
            "remote",
            &long,
            &format!("unix:{own}/absent"),
            &format!("unix:{own}/{long}#vulkan"),
        ];
        Self {
            bad_selectors: bad_selectors.map(c_string).into(),
            schedules: ["", "/../%s\n", &long]
                .map(|end| c_string(&format!("schedule of {}{end}", env!("CARGO_TARGET_TMPDIR"))))
                .into(),
            _folder: folder,
            handles: Mutex::new(KINDS.into_iter().zip(first.map(|handle| vec![handle])).collect()),
            released: new_buffer().0.addr() as u64,
            host: leaked(vec![0_u64; 1 << 20]),
            grid: kept(new_buffer().0.cast()),
            pointer: c_api::asked(|out| unsafe { gp_malloc(device.0, 4096, GP_MEMORY_DEVICE, out) })
                .addr() as u64,
        }
    }

    fn all(&self, kind: &str) -> Vec<u64> {
        self.handles.lock().unwrap()[kind].clone()
    }

    fn handle(&self, kind: &str, random: &mut Rng) -> u64 {
        random.choice(self.all(kind)).unwrap()
    }

    fn bad_handles(&self, kind: &str) -> [u64; 4] {
        [
            0,
            self.released,
            NO_HANDLE,
            self.all(if kind == "module" { "group" } else { "module" })[0],
        ]
    }

    /// As 32-bit words, of which those that are no pointer or descriptor may be changed.
    fn options(ty: &str, random: &mut Rng, is_wild: bool) -> u64 {
        let (mut words, changeable): ([u32; 16], &[usize]) = match ty {
            _ if ty.contains("image_desc") => (
                [0, GP_IMAGE_2D, 3, 1, 8, 4, 4, 1, 0, 0, 0, 0, 0, 0, 0, 0],
                &[0, 1, 2, 3, 4, 5, 6, 7, 10],
            ),
            _ if ty.contains("shared_memory") => {
                (std::array::from_fn(|at| if at == 1 { u32::MAX } else { 0 }), &[0, 2, 4])
            }
            _ if ty.contains("buffer_desc") => ([0; 16], &[0, 1, 6]),
            _ if ty.contains("kernel_desc") => ([0; 16], &[0, 1, 2, 3, 6]),
            _ if ty.contains("module_desc") => ([0; 16], &[0, 1, 2, 8]),
            _ if ty.contains("area") => {
                ([0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], &[0, 1, 2, 3, 4, 5])
            }
            _ => ([0; 16], &[0, 1, 2, 4]),
        };
        for _ in 0..if is_wild { 2 } else { 0 } {
            words[*random.choice(changeable).unwrap()] =
                random.choice([0, 1, 2, 3, 8, 64, u32::MAX]).unwrap();
        }
        leaked(
            words
                .chunks(2)
                .map(|pair| u64::from(pair[0]) | u64::from(pair[1]) << 32)
                .collect::<Vec<_>>(),
        )
    }

    /// A likely value, or if it `is_wild` an unlikely one.
    fn value(&self, parameter: &str, random: &mut Rng, is_wild: bool) -> u64 {
        let mut pick = |likely: &[u64], wild: &[u64]| {
            *random.choice(if is_wild { wild } else { likely }).unwrap()
        };
        match split(parameter) {
            ("struct gp_buffer *", "grid") => pick(&[self.grid], &self.bad_handles("buffer")),
            (ty, _) if kind_of(ty, "*").is_some() => {
                kind_of(ty, "*").map_or(0, |kind| pick(&self.all(kind), &self.bad_handles(kind)))
            }
            (_, "object" | "handle") => {
                pick(&[self.all("buffer"), self.all("image")].concat(), &self.bad_handles("buffer"))
            }
            (_, "timeout_ns") => pick(&[0, 1000], &[1]),
            (_, "groups_x" | "groups_y" | "groups_z" | "value") => pick(&[1, 2], &[0]),
            (_, "condition") => pick(&[0, 1], &[4, VAST[0]]),
            (_, "mask") => 0,
            (_, "fd") => pick(&[u32::MAX.into()], &[99_999]),
            (_, "bits") => pick(&[32, 64], &[0, 8, VAST[0]]),
            (_, "count") => pick(&[1], &[0, 2, VAST[0], VAST[1]]),
            (_, "offset" | "dst_offset" | "src_offset") => {
                pick(&[0, 0, 8], &[1, 255, 4097, VAST[0], VAST[1]])
            }
            (_, "size" | "capacity" | "pattern_size") if !parameter.contains('*') => {
                pick(&[4, 16, 64], &[0, 3, 4097, VAST[0], VAST[1]])
            }
            ("gp_event_callback " | "gp_host_function ", _) => {
                pick(&[do_nothing as *const () as u64], &[0])
            }
            (ty, _) if !ty.contains('*') => pick(&[0, 1], &[2, 3, 77, VAST[0]]),
            // The only socket is in the test's own folder, and the schedules are its own.
            (_, "selector") if self.all("device").len() < MAX_DEVICES => {
                pick(&[0], &self.bad_selectors)
            }
            (_, "selector") => pick(&self.bad_selectors, &self.bad_selectors),
            (_, "schedule_name") => pick(&self.schedules[..1], &self.schedules),
            _ if is_wild && random.bool() => 0,
            ("const char *", "entry") if !is_wild => 0,
            ("const char *", _) => leaked(*b"nothing \xff\0"),
            (_, "pointer") => random.choice([self.pointer, self.pointer + 64, self.host]).unwrap(),
            (_, "args") => {
                let mut arg =
                    gp_arg_buffer(0, self.value("struct gp_buffer *buffer", random, false) as _);
                if is_wild {
                    (arg.slot, arg.offset) =
                        (random.choice([0, 1, GP_PUSH]).unwrap(), random.u64(..3) * 128);
                    (arg.kind, arg.size) = (
                        random
                            .choice([0, GP_ARG_RANGE, GP_ARG_LOCAL, GP_ARG_NULL, GP_ARG_IMAGE, 99])
                            .unwrap(),
                        random.u64(..300),
                    );
                }
                leaked([arg, gp_arg_null(7)])
            }
            (_, "events") => leaked([(); 2].map(|()| self.handle("event", random))),
            (_, "objects") => leaked([(); 2].map(|()| self.handle("module", random))),
            ("const struct gp_layout *" | "const uint64_t *", name) => {
                let likely = if name == "extent" { [4, 2, 1, 0, 0] } else { [0; 5] };
                leaked(likely.map(|number| {
                    if is_wild { random.choice([0, 1, 2, 16, VAST[0]]).unwrap() } else { number }
                }))
            }
            ("const uint32_t *", _) => leaked([(); 3].map(|()| random.u32(..2))),
            (ty, _) if ty.starts_with("const struct") => Self::options(ty, random, is_wild),
            ("const void *" | "const double *" | "void *", _) => self.host,
            _ => leaked([0_u64; 128]),
        }
    }

    /// It may be refused, but must say why, and not have panicked.
    fn call(&self, function: &Function, given: &[u64]) -> gp_status {
        println!("{} {given:x?}", function.name);
        let status = (function.call)(given);
        assert!(
            status != GP_ERROR_INTERNAL && (status == GP_OK || !text(gp_last_error()).is_empty()),
            "{}",
            text(gp_last_error())
        );
        let made = function
            .parameters
            .iter()
            .zip(given)
            .find_map(|(it, &out)| Some((kind_of(split(it).0, "**")?, out)));
        match (status, made, function.name) {
            (GP_OK, Some((kind, out)), _) => self
                .handles
                .lock()
                .unwrap()
                .entry(kind)
                .or_default()
                .push(unsafe { *(out as *const u64) }),
            // It would keep its device open.
            (GP_OK, _, "gp_malloc") => ok(gp_free(unsafe { *(given[3] as *const _) })),
            (GP_OK, _, "gp_host_register") => _ = gp_host_unregister(given[1] as _),
            // An open task lets a program wait for itself.
            (GP_OK, _, "gp_group_begin") => ok(gp_group_end(given[0] as _, given[1] as _)),
            _ => {}
        }
        status
    }

    /// Runs `calls`, and meanwhile frees whatever they have made themselves wait for.
    fn with_rescuer(&self, calls: impl FnOnce()) {
        let (alive, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(Duration::from_millis(5)) == Err(RecvTimeoutError::Timeout)
                {
                    self.all("event")
                        .into_iter()
                        .for_each(|event| _ = gp_event_signal(event as _, GP_OK));
                    self.all("queue").into_iter().for_each(|queue| _ = gp_queue_resume(queue as _));
                }
            });
            let _alive = alive;
            calls();
        });
    }

    fn assert_device_works(&self) {
        let device = self.all("device")[0] as _;
        let (queue, mut byte) =
            (made(|out| unsafe { gp_queue_create(device, null(), out) }), [1_u8]);
        ok(unsafe { gp_read(queue.0, self.grid as _, 63, byte.as_mut_ptr().cast(), 1) });
        assert_eq!(byte, [0]);
    }
}

#[test]
fn each_function_refuses_each_bad_handle_and_a_null_output_and_survives_any_number() {
    let _alone = alone();
    in_own_process(|| {
        let (world, mut random) = (World::new(), Rng::with_seed(1));
        assert!(FUNCTIONS.len() > 90);
        world.with_rescuer(|| {
            for function in FUNCTIONS {
                for (at, parameter) in function.parameters.iter().enumerate() {
                    let refused = match split(parameter) {
                        (_, "out") => vec![0],
                        (_, "selector") => world.bad_selectors.clone(),
                        // These may be NULL.
                        (_, "counter") => world.bad_handles("buffer")[1..].into(),
                        (_, "device") if function.name == "gp_event_import" => vec![],
                        (_, "object" | "handle") => world.bad_handles("buffer").into(),
                        (ty, _) => {
                            kind_of(ty, "*").map_or(vec![], |kind| world.bad_handles(kind).into())
                        }
                    };
                    let wild =
                        Vec::from_iter((0..8).map(|_| world.value(parameter, &mut random, true)));
                    for (index, &bad) in refused.iter().chain(&wild).enumerate() {
                        let mut given = Vec::from_iter(
                            function
                                .parameters
                                .iter()
                                .map(|it| world.value(it, &mut random, false)),
                        );
                        given[at] = bad;
                        assert!(
                            world.call(function, &given) != GP_OK || index >= refused.len(),
                            "{parameter}"
                        );
                    }
                }
            }
        });
        world.assert_device_works();
    });
}

#[test]
fn random_sequences_of_calls_neither_crash_nor_hang() {
    let _alone = alone();
    in_own_process(|| {
        for mut random in (0..seeds()).map(Rng::with_seed) {
            let (world, mut accepted) = (World::new(), 0);
            world.with_rescuer(|| {
                for _ in 0..3000 {
                    let function = random.choice(FUNCTIONS).unwrap();
                    let mut value = |parameter| {
                        let is_wild = random.u8(..12) == 0;
                        world.value(parameter, &mut random, is_wild)
                    };
                    let given = Vec::from_iter(function.parameters.iter().map(|it| value(it)));
                    accepted += u32::from(world.call(function, &given) == GP_OK);
                    let (kind, mut handles) =
                        (random.choice(KINDS).unwrap(), world.handles.lock().unwrap());
                    let all = handles.get_mut(kind).unwrap();
                    let gone = (all.len() > 3).then(|| all.swap_remove(random.usize(1..all.len())));
                    drop(handles);
                    gp_release(gone.map_or(null_mut(), |handle| handle as _));
                }
            });
            assert!(accepted > 1000, "{accepted}");
            world.assert_device_works();
            KINDS
                .into_iter()
                .rev()
                .flat_map(|kind| world.all(kind))
                .chain([world.grid])
                .for_each(|handle| gp_release(handle as _));
            gp_free(world.pointer as _);
        }
        eventually("a device is still open", || our_threads().is_empty());
    });
}
