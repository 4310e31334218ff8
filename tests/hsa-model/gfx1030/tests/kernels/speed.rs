//! Measures wave-instructions a second:
//! `cargo test -p gpuproxy-gfx1030 speed -- --ignored --nocapture`.

use std::time::Instant;

use crate::WAVE_SIZES;
use crate::gpu::Gpu;
use crate::program::Program;

/// The instructions that `Program::assemble` adds.
const OVERHEAD: usize = 8;

/// Runs `body`, which must leave 7 in the last word of its first argument, `rounds` times in each
/// wave.
fn measure(name: &str, body: &str, rounds: usize, groups: usize, words: usize) {
    let looped = format!(
        "s_mov_b32 s16, {rounds}; again: {body}; s_sub_u32 s16, s16, 1; s_cmp_lg_u32 s16, 0; s_cbranch_scc1 again"
    );
    let each_wave = OVERHEAD + 1 + rounds * (body.split([';', '\n']).count() + 3);
    for lanes in WAVE_SIZES {
        let program = Program::assemble(
            &looped.replace("VCC", if lanes == 32 { "vcc_lo" } else { "vcc" }),
            lanes,
        );
        let mut gpu = Gpu::new(&program);
        let arguments = [gpu.buffer(&vec![1u32; words]), gpu.constant(&vec![7u32; words])];
        let start = Instant::now();
        gpu.launch("run", 64 * groups, 64, &arguments);
        let (seconds, count) =
            (start.elapsed().as_secs_f64(), each_wave * groups * 64 / lanes as usize);
        println!(
            "{name}, wave{lanes}: {:.1} million a second, {seconds:.3} s",
            count as f64 / seconds / 1e6
        );
        assert_eq!(gpu.read::<u32>(arguments[0]).last(), Some(&7));
    }
}

#[test]
#[ignore = "a measurement"]
fn wave_instructions_a_second() {
    let arithmetic = "v_mov_b32 v1, 0; v_mov_b32 v2, 7; v_cvt_f32_u32 v3, v0; v_fma_f32 v4, v3, v3, 1.0
        v_mul_f32 v5, v4, v3; v_add_co_u32 v6, VCC, s16, v0; v_add_co_ci_u32 v7, VCC, 0, v1, VCC
        v_mul_lo_u32 v8, v6, v6; v_xor_b32 v9, v8, v6; v_cmp_lt_u32 VCC, v8, v9; v_cndmask_b32 v10, v8, v9, VCC
        v_lshlrev_b64 v[12:13], 2, v[6:7]; global_store_dword v1, v2, s[12:13]";
    measure("arithmetic", arithmetic, 1000, 200, 1);
    let copy = "v_lshl_add_u32 v0, s8, 6, v0; v_lshlrev_b32 v0, 4, v0
        global_load_dwordx4 v[4:7], v0, s[14:15]; global_store_dwordx4 v0, v[4:7], s[12:13]";
    measure("a copy by 100,000 groups", copy, 1, 100_000, 100_000 * 256);
}
