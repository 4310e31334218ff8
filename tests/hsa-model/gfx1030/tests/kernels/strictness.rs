//! Each check, tripped by a planted bug.

use std::cell::Cell;

use gpuproxy_gfx1030::{Dispatch, Scratch, Stop, run};

use crate::gpu::{Gpu, SCRATCH_WAVE_BYTES};
use crate::program::Program;

const WRITABLE: u64 = 0x1_0000;
const READ_ONLY: u64 = 0x2_0000;

/// Runs two waves, with 16 bytes behind each argument and 64 of LDS. v1 is zero.
fn attempt(body: &str, plant: impl Fn(&mut Dispatch)) -> Result<(), Stop> {
    let program = Program::assemble(&format!("v_mov_b32 v1, 0; {body}"), 32);
    let mut gpu = Gpu::new(&program);
    let arguments = [gpu.map(WRITABLE, &[0u32; 4], true), gpu.map(READ_ONLY, &[0u32; 4], false)];
    let mut dispatch =
        Dispatch { group_segment_size: 64, ..gpu.prepare_line("run", 64, 64, &arguments) };
    plant(&mut dispatch);
    gpu.run(&dispatch)
}

#[track_caller]
fn assert_faults(body: &str, at: u64, writing: bool) {
    match attempt(body, |_| ()) {
        Err(Stop::Fault { address, write, pc }) => {
            assert_eq!((address, write, pc != 0), (at, writing, true))
        }
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_violation(result: Result<(), Stop>, words: &str) {
    assert!(matches!(&result, Err(Stop::Violation(what)) if what.contains(words)), "{result:?}");
}

/// `body` passes with `LIMIT` replaced by `allowed`, and not with `refused`.
#[track_caller]
fn assert_limit(body: &str, allowed: u32, refused: u32, words: &str) {
    attempt(&body.replace("LIMIT", &allowed.to_string()), |_| ()).unwrap();
    assert_violation(attempt(&body.replace("LIMIT", &refused.to_string()), |_| ()), words);
}

#[test]
fn unmapped_memory_faults() {
    assert_faults("global_load_dword v2, v1, s[12:13] offset:13", WRITABLE + 16, false);
    assert_faults("global_store_byte v1, v1, s[12:13] offset:16", WRITABLE + 16, true);
    assert_faults("s_load_dwordx8 s[16:23], s[12:13], 0", WRITABLE + 16, false);
    assert_faults("s_mov_b64 s[16:17], 64; s_setpc_b64 s[16:17]", 64, false);
}

#[test]
fn read_only_memory_faults() {
    assert_faults(
        "global_load_dword v2, v1, s[14:15]; global_store_dword v1, v1, s[14:15]",
        READ_ONLY,
        true,
    );
    assert_faults("global_atomic_or v1, v1, s[14:15]", READ_ONLY, true);
}

#[test]
fn registers_lds_and_scratch_start_poisoned_in_every_group() {
    let body = "
        v_mov_b32 v1, 0; v_mov_b32 v3, s30; ds_read_b32 v4, v1; buffer_load_dword v5, off, s[0:3], 0 offset:400
        v_lshlrev_b32 v0, 4, s8; global_store_dwordx4 v0, v[2:5], s[12:13]
        v_mov_b32 v2, 0; s_mov_b32 s30, 0; ds_write_b32 v1, v1; buffer_store_dword v1, off, s[0:3], 0 offset:400";
    let program = Program::assemble(body, 64);
    let mut gpu = Gpu::new(&program);
    let out = gpu.buffer(&[0f32; 12]);
    let dispatch = Dispatch { group_segment_size: 4, ..gpu.prepare_line("run", 3, 1, &[out]) };
    gpu.run(&dispatch).unwrap();
    assert!(gpu.read::<f32>(out).iter().all(|value| value.is_nan()));
}

#[test]
fn vgprs_end_at_the_descriptors_count() {
    assert_limit("v_mov_b32 v[LIMIT], 0", 15, 16, "v16");
    assert_limit("v_cvt_f32_f64 v2, v[LIMIT:LIMIT+1]", 14, 15, "v16");
    assert_limit("ds_read_b128 v[LIMIT:LIMIT+3], v1", 12, 13, "v16");
    assert_limit("s_mov_b32 m0, LIMIT; v_movreld_b32 v2, 0", 13, 14, "v16");
}

#[test]
fn indexed_sgprs_end_before_vcc() {
    assert_limit("s_mov_b32 m0, LIMIT; s_movreld_b32 s100, 0", 5, 6, "s106");
}

#[test]
fn lds_ends_at_the_packets_size() {
    assert_limit("ds_write_b32 v1, v1 offset:LIMIT", 60, 61, "LDS");
    assert_limit("ds_read_u8 v2, v1 offset:LIMIT", 63, 64, "LDS");
}

#[test]
fn private_memory_ends_at_the_waves_share() {
    let size = SCRATCH_WAVE_BYTES / 32;
    assert_limit("buffer_store_dword v1, off, s[0:3], 0 offset:LIMIT", size - 4, size, "beyond");
    assert_limit("v_mov_b32 v1, LIMIT; scratch_load_ubyte v2, v1, off", size - 1, size, "beyond");
}

#[test]
fn private_memory_needs_sound_scratch() {
    let with = |plant: fn(&mut Scratch)| {
        attempt("buffer_store_dword v1, off, s[0:3], 0", |dispatch| plant(&mut dispatch.scratch))
    };
    assert_violation(with(|scratch| *scratch = Scratch::default()), "no scratch");
    assert_violation(with(|scratch| scratch.waves = 1), "cannot hold");
    assert_violation(
        with(|scratch| scratch.resource_descriptor[0] ^= 1 << 30),
        "not in the wave's scratch",
    );
    assert_violation(with(|scratch| scratch.resource_descriptor[3] = 0), "interleave");
}

#[test]
fn misaligned_atomics_and_scalar_loads_are_refused() {
    assert_limit(
        "global_atomic_add_x2 v1, v[2:3], s[12:13] offset:LIMIT",
        8,
        4,
        "misaligned atomic",
    );
    assert_limit("ds_add_u32 v1, v1 offset:LIMIT", 4, 2, "misaligned atomic");
    assert_limit("s_load_dword s16, s[12:13], LIMIT", 4, 2, "misaligned scalar load");
}

#[test]
fn bad_dispatches_are_refused() {
    assert_violation(attempt("", |dispatch| dispatch.kernarg += 8), "misaligned kernel arguments");
    assert_violation(
        attempt("", |dispatch| dispatch.kernel_object += 4),
        "misaligned kernel descriptor",
    );
    assert_violation(attempt("", |dispatch| dispatch.workgroup[1] = 0), "workgroup");
    assert_violation(attempt("", |dispatch| dispatch.workgroup[1] = 17), "workgroup");
    assert_violation(attempt("", |dispatch| dispatch.grid = [u32::MAX; 3]), "grid");
    assert_violation(attempt("", |dispatch| dispatch.group_segment_size = 65537), "group segment");
}

#[test]
fn bad_descriptors_are_refused() {
    let with = |byte: usize, flipped: u8| {
        let mut program = Program::assemble("", 32);
        program.image[program.symbols["run.kd"] + byte] ^= flipped;
        let mut gpu = Gpu::new(&program);
        let dispatch = gpu.prepare_line("run", 1, 1, &[]);
        gpu.run(&dispatch)
    };
    assert_violation(with(16, 4), "entry");
    assert_violation(with(56, 2), "user SGPRs");
}

#[test]
fn flat_private_memory_needs_flat_scratch_and_has_no_atomics() {
    let attempt = |body: &str| attempt(&format!("v_mov_b32 v2, 0x20000; {body}"), |_| ());
    let (load, moved) = (
        "flat_load_dword v3, v[1:2]",
        "s_add_u32 s6, s6, 128; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s6",
    );
    attempt(load).unwrap();
    assert_violation(attempt(&format!("{moved}; {load}")), "FLAT_SCRATCH");
    assert_violation(attempt("flat_atomic_add v[1:2], v1"), "atomic on private");
}

#[test]
fn other_rounding_modes_are_refused() {
    assert_limit("s_round_mode LIMIT", 0, 3, "rounding");
}

#[test]
fn a_trap_stops_the_dispatch() {
    assert!(matches!(attempt("s_trap 2", |_| ()), Err(Stop::Trap { id: 2, .. })));
}

#[test]
fn an_unknown_instruction_stops_the_dispatch_if_it_is_reached() {
    let unknown = "v_cubeid_f32 v1, v1, v1, v1";
    attempt(&format!("s_branch over; {unknown}; over:"), |_| ()).unwrap();
    let result = attempt(unknown, |_| ());
    assert!(
        matches!(&result, Err(Stop::Unknown { words, .. }) if words == &[0xd544_0001, 0x0406_0301]),
        "{result:?}"
    );
}

#[test]
fn random_words_run_or_stop_without_a_panic() {
    const COUNT: u64 = 40_000;
    const HIGH_BYTES: [u32; 14] =
        [0x00, 0x40, 0x7c, 0x7e, 0x80, 0xb0, 0xbe, 0xbf, 0xcc, 0xd4, 0xd8, 0xdc, 0xe0, 0xf4];
    let mut rng = fastrand::Rng::with_seed(3);
    // Jumps to the slot at the offset in the first argument.
    let mut body = "s_getpc_b64 s[16:17]; s_add_u32 s16, s16, s12; s_addc_u32 s17, s17, 0; s_setpc_b64 s[16:17]".to_owned();
    for _ in 0..COUNT {
        // Sparse bits keep more register numbers in range.
        let small = |rng: &mut fastrand::Rng| {
            rng.u32(..) & if rng.bool() { !0 } else { rng.u32(..) & rng.u32(..) }
        };
        let first =
            HIGH_BYTES[rng.usize(..HIGH_BYTES.len())] << 24 | small(&mut rng) >> rng.u32(2..10);
        body += &format!("; .long {first}, {}, {}; s_endpgm", small(&mut rng), small(&mut rng));
    }
    let mut program = Program::assemble(&body, 64);
    // Allows all 256 VGPRs.
    program.image[program.symbols["run.kd"] + 48] |= 63;
    let mut gpu = Gpu::new(&program);
    let arguments: Vec<_> = (0..COUNT).flat_map(|slot| [12 + 16 * slot, 0]).collect();
    let first = Dispatch { group_segment_size: 64, ..gpu.prepare_line("run", 64, 64, &arguments) };
    let ends = |slot: &u64| {
        let (dispatch, polled) =
            (Dispatch { kernarg: first.kernarg + 16 * slot, ..first }, Cell::new(false));
        run(&dispatch, &gpu, &|| polled.replace(true)).is_ok()
    };
    let ended = (0..COUNT).filter(ends).count() as u64;
    assert!(0 < ended && ended < COUNT, "{ended}");
}
