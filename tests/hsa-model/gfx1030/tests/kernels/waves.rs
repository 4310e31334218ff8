//! Work-item numbering, control flow, and what lanes and waves do together.

use std::cell::Cell;

use gpuproxy_gfx1030::{Dispatch, Stop, run};

use crate::WAVE_SIZES;
use crate::gpu::Gpu;
use crate::program::Program;

#[test]
fn each_work_item_of_a_ragged_grid_runs_once() {
    let source = "kernel void run(global uint *out) {
        uint at = (get_global_id(2) * 11 + get_global_id(1)) * 23 + get_global_id(0);
        out[at] += 1 + get_local_id(0) + 10 * get_local_id(1) + 100 * get_local_id(2);
    }";
    for lanes in WAVE_SIZES {
        let program = Program::compile(source, lanes, &[]);
        let mut gpu = Gpu::new(&program);
        let out = gpu.buffer(&[0u32; 23 * 11 * 7]);
        let dispatch = gpu.prepare("run", [23, 11, 7], [9, 4, 3], &[out]);
        gpu.run(&dispatch).unwrap();
        let expected = (0..23 * 11 * 7)
            .map(|at| 1 + at % 23 % 9 + 10 * (at / 23 % 11 % 4) + 100 * (at / 253 % 3));
        assert_eq!(gpu.read::<u32>(out), expected.collect::<Vec<_>>());
    }
}

#[test]
fn the_seed_decides_the_order_of_groups_and_waves() {
    let source =
        "kernel void run(global uint *next, global uint *out) { out[ID] = atomic_inc(next); }";
    let program = Program::compile(source, 32, &[]);
    for workgroup in [32, 256] {
        let order = |seed| {
            let mut gpu = Gpu::new(&program);
            let arguments = [gpu.buffer(&[0u32]), gpu.buffer(&[0u32; 256])];
            let dispatch = gpu.prepare_line("run", 256, workgroup, &arguments);
            gpu.run(&Dispatch { seed, ..dispatch }).unwrap();
            gpu.read::<u32>(arguments[1])
        };
        assert_eq!(order(1), order(1));
        assert_ne!(order(1), order(2));
    }
}

#[test]
fn a_spinning_wave_yields_and_an_ended_one_has_reached_the_barrier() {
    let source = "kernel void run(global uint *out) {
        local volatile uint turn;
        if (LOCAL_ID >= 192) return;
        turn = 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (LOCAL_ID % 64) return;
        while (turn != LOCAL_ID / 64) {}
        out[turn] = atomic_inc(out + 3);
        turn--;
    }";
    for lanes in WAVE_SIZES {
        let program = Program::compile(source, lanes, &[]);
        let mut gpu = Gpu::new(&program);
        let out = gpu.buffer(&[0u32; 4]);
        gpu.launch("run", 256, 256, &[out]);
        assert_eq!(gpu.read::<u32>(out), [2, 1, 0, 3]);
    }
}

#[test]
fn an_endless_kernel_can_be_cancelled() {
    let program = Program::assemble("again: s_branch again", 32);
    let mut gpu = Gpu::new(&program);
    let (dispatch, polls) = (gpu.prepare_line("run", 1, 1, &[]), Cell::new(0));
    assert!(matches!(
        run(&dispatch, &gpu, &|| polls.replace(polls.get() + 1) == 3),
        Err(Stop::Cancelled)
    ));
}

#[test]
fn lanes_exchange_values() {
    const KEPT: u32 = 63;
    type Case = (&'static str, fn(u32) -> u32);
    // Lane n holds n in v0 and four times 37 - n in v2. Lane 2 is inactive.
    fn active(lane: u32) -> u32 {
        if lane == 2 { 0 } else { lane }
    }
    let cases: &[Case] = &[
        ("v_mov_b32_dpp v1, v0 quad_perm:[1,0,3,2] fi:1", |lane| lane ^ 1),
        ("v_mov_b32_dpp v1, v0 row_shr:1", |lane| {
            if lane % 16 == 0 || lane == 3 { KEPT } else { lane - 1 }
        }),
        ("v_mov_b32_dpp v1, v0 row_shl:2 bound_ctrl:1", |lane| {
            if lane % 16 > 13 { 0 } else { active(lane + 2) }
        }),
        ("v_mov_b32_dpp v1, v0 row_ror:3 fi:1", |lane| lane & !15 | ((lane + 13) % 16)),
        ("v_mov_b32_dpp v1, v0 row_mirror row_mask:6 bank_mask:9", |lane| {
            if matches!(lane / 16, 1 | 2) && matches!(lane % 16 / 4, 0 | 3) {
                lane ^ 15
            } else {
                KEPT
            }
        }),
        ("v_add_nc_u32_dpp v1, v0, v0 row_xmask:5 bound_ctrl:1", |lane| active(lane ^ 5) + lane),
        ("v_mov_b32_dpp v1, v0 dpp8:[7,6,5,4,3,2,1,0]", |lane| active(lane ^ 7)),
        ("s_mov_b32 s20, 0x55555555; v_permlanex16_b32 v1, v0, s20, 0", |lane| {
            (lane & !15 ^ 16) + if lane % 16 < 8 { 5 } else { 0 }
        }),
        ("ds_swizzle_b32 v1, v0 offset:swizzle(SWAP, 8)", |lane| active(lane ^ 8)),
        ("ds_bpermute_b32 v1, v2, v0", |lane| active(lane & 32 | ((101 - lane) % 32))),
        ("ds_permute_b32 v1, v2, v0", |lane| active(lane & 32 | ((101 - lane) % 32))),
        (
            "v_readlane_b32 s20, v0, 2; v_writelane_b32 v1, s20, 7",
            |lane| if lane == 7 { 2 } else { KEPT },
        ),
        ("v_mbcnt_lo_u32_b32 v1, exec_lo, 0; v_mbcnt_hi_u32_b32 v1, exec_hi, v1", |lane| {
            lane - u32::from(lane > 2)
        }),
    ];
    let body = cases.iter().enumerate().map(|(index, (code, _))| {
        format!(
            "v_mov_b32 v1, {KEPT}; {code}; v_lshl_add_u32 v3, v0, 2, {}; global_store_dword v3, v1, s[12:13]\n",
            256 * index
        )
    });
    let body = format!(
        "v_mad_i32_i24 v2, v0, -4, 148; s_bitset0_b32 exec_lo, 2; {}",
        body.collect::<String>()
    );
    for lanes in WAVE_SIZES {
        let program = Program::assemble(&body, lanes);
        let mut gpu = Gpu::new(&program);
        let out = gpu.buffer(&vec![[0u32; 64]; cases.len()]);
        gpu.launch("run", lanes as usize, lanes, &[out]);
        for ((code, expected), got) in cases.iter().zip(gpu.read::<[u32; 64]>(out)) {
            let expected: Vec<_> =
                (0..lanes).map(|lane| if lane == 2 { 0 } else { expected(lane) }).collect();
            assert_eq!(got[..lanes as usize], expected, "{code}");
        }
    }
}
