//! Single instructions and modifiers that a compiler seldom picks, against fixed results.

use crate::gpu::Gpu;
use crate::program::Program;

/// Code that leaves a result in v1, and that result.
type Case = (&'static str, u32);

/// Each case starts with these, and with v1 holding 0xaaaabbbb.
const SET_UP: &str = "
    v_mov_b32 v1, 0xaaaabbbb; v_mov_b32 v2, 0x80f17f02; v_mov_b32 v3, 0x04030201
    v_mov_b32 v4, 0xc0003c00; v_mov_b32 v5, 0x42003800; s_mov_b32 s20, 0x00f0000c; s_mov_b32 s21, 0x80000000
    s_setreg_imm32_b32 hwreg(HW_REG_MODE), 0x3f0
";

fn check(cases: &[Case]) {
    let body = cases.iter().enumerate().map(|(index, (code, _))| {
        format!(
            "{SET_UP}{code}; v_mov_b32 v0, {}; global_store_dword v0, v1, s[12:13]\n",
            4 * index
        )
    });
    let program = Program::assemble(&body.collect::<String>(), 32);
    let mut gpu = Gpu::new(&program);
    let (output, spare) = (gpu.buffer(&vec![0u32; cases.len()]), gpu.buffer(&[0u32; 4]));
    let mut dispatch = gpu.prepare_line("run", 1, 1, &[output, spare]);
    dispatch.group_segment_size = 1024;
    gpu.run(&dispatch).unwrap();
    let wrong =
        cases.iter().zip(gpu.read::<u32>(output)).filter(|((_, expected), got)| got != expected);
    let wrong: Vec<_> = wrong
        .map(|((code, expected), got)| format!("{code}: {got:#x}, not {expected:#x}"))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn integer_operations() {
    check(&[
        ("v_perm_b32 v1, v2, v3, 0x0c0b0500", 0x00ff_7f01),
        ("v_alignbyte_b32 v1, v2, v3, 1", 0x0204_0302),
        ("v_bfe_i32 v1, v2, 20, 4", !0),
        ("v_bfm_b32 v1, 3, 4", 0x70),
        ("v_sad_u8 v1, v2, v3, 1", 1 + 1 + 0x7d + 0xee + 0x7c),
        ("v_lerp_u8 v1, v2, v3, 1", 0x427a_4002),
        ("v_ffbh_i32 v1, -16", 28),
        ("v_mul_hi_i32_i24 v1, v2, v3", 0xffff_ffd4),
        ("v_sub_nc_u32 v1, v3, v2 clamp", 0),
        ("v_mad_i32_i16 v1, v2, 2, 0 op_sel:[1,0,0,0]", 0xffff_01e2),
        ("v_mad_u16 v1, v3, 2, 1 op_sel:[1,0,0,1]", 0x0807_bbbb),
        ("v_add_nc_u16 v1, v3, 1", 0xaaaa_0202),
        ("v_cvt_pk_i16_i32 v1, v2, v3", 0x7fff_8000),
        ("v_dot4_i32_i8 v1, v2, v3, 1", (1 + 2 + 254 - 45 - 512) as u32),
        ("v_dot4_u32_u8 v1, v2, v3, -1 clamp", !0),
        ("v_mov_b32 v1, 0; v_dot4c_i32_i8 v1, v3, v3", 30),
        ("v_dot8_u32_u4 v1, v3, v3, 0", 30),
        ("v_dot2_i32_i16 v1, v3, -1, 0", -0x604i32 as u32),
        ("v_swap_b32 v1, v3", 0x0403_0201),
        ("s_mov_b32 m0, 1; v_movrels_b32 v1, v2", 0x0403_0201),
        ("s_mov_b32 m0, 1; v_movreld_b32 v0, 9", 9),
    ]);
}

#[test]
fn sub_word_operands() {
    check(&[
        ("v_mov_b32_sdwa v1, sext(v2) src0_sel:BYTE_2", 0xffff_fff1),
        ("v_mov_b32_sdwa v1, s20 src0_sel:WORD_1", 0xf0),
        ("v_mov_b32_sdwa v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", 0xaaaa_02bb),
        (
            "v_mov_b32_sdwa v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_3",
            0xffff_8000,
        ),
        (
            "v_add_f16_sdwa v1, |v4|, -v5 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:WORD_0",
            0x3e00_0000,
        ),
        ("v_cmp_eq_u32_sdwa s22, v2, v3 src0_sel:BYTE_0 src1_sel:BYTE_1; v_mov_b32 v1, s22", 1),
    ]);
}

#[test]
fn float_operations_and_modes() {
    check(&[
        ("v_dot2_f32_f16 v1, v4, v5, 1.0 neg_hi:[1,0,0]", 7.5f32.to_bits()),
        ("v_fma_mix_f32 v1, |v4|, v5, 1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0]", 2f32.to_bits()),
        ("v_fma_mixhi_f16 v1, v4, 2.0, 1.0 op_sel_hi:[1,0,0]", 0x4200_bbbb),
        ("v_mov_b32 v1, v4; v_pk_fmac_f16 v1, v4, v5", 0xc800_3e00),
        ("v_pk_mul_f16 v1, v4, v5 clamp", 0x0000_3800),
        ("v_cvt_pkrtz_f16_f32 v1, 0x3f801fff, 4.0", 0x4400_3c00),
        ("v_cvt_pknorm_i16_f32 v1, -4.0, 0.5", 0x4000_8001),
        ("v_cvt_i32_f32 v1, 0x7f800000", 0x7fff_ffff),
        ("v_fract_f32 v1, 0x80000001", 0x3f7f_ffff),
        ("v_sin_f32 v1, 0x3f400000", (-1f32).to_bits()),
        ("v_cos_f32 v1, -0.5", (-1f32).to_bits()),
        ("v_rcp_f32 v1, 0x00400000", 0x7f80_0000),
        ("v_mul_legacy_f32 v1, 0, 0x7f800000", 0),
        ("v_med3_f32 v1, 4.0, -1.0, 2.0", 2f32.to_bits()),
        ("v_min_f32 v1, 0, 0x80000000", 0x8000_0000),
        ("v_max_f32 v1, 0x7f800001, 1.0", 0x7fc0_0001),
        (
            "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 0; v_max_f32 v1, 0x7f800001, 1.0",
            0x3f80_0000,
        ),
        ("v_add_f32 v1, 0x7fc00000, 0 clamp", 0),
        (
            "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 8, 1), 0; v_add_f32 v1, 0x7fc00000, 0 clamp",
            0x7fc0_0000,
        ),
        ("v_add_f32 v1, 1.0, 1.0 mul:4", 2f32.to_bits()),
        ("s_setreg_imm32_b32 hwreg(HW_REG_MODE), 0; v_add_f32 v1, 1.0, 1.0 mul:4", 8f32.to_bits()),
        ("s_denorm_mode 3; v_add_f16 v1, 1, 1", 0xaaaa_0000),
        ("s_denorm_mode 3; v_add_f32 v1, 1, 1", 2),
    ]);
}

#[test]
fn scalar_operations() {
    check(&[
        ("s_wqm_b32 s22, s20; v_mov_b32 v1, s22", 0x00f0_000f),
        ("s_quadmask_b32 s22, s20; v_mov_b32 v1, s22", 0x21),
        ("s_bitreplicate_b64_b32 s[22:23], s20; v_mov_b32 v1, s23", 0xff00),
        ("s_bfe_i64 s[22:23], s[20:21], 0x4003c; v_mov_b32 v1, s22", -8i32 as u32),
        ("s_flbit_i32_i64 s22, s[20:21]; v_mov_b32 v1, s22", 1),
        ("s_ff0_i32_b32 s22, -1; v_mov_b32 v1, s22", !0),
        ("s_bitset1_b64 s[20:21], 33; v_mov_b32 v1, s21", 0x8000_0002),
        ("s_pack_hh_b32_b16 s22, s20, s21; v_mov_b32 v1, s22", 0x8000_00f0),
        ("s_lshl2_add_u32 s22, s21, 1; v_mov_b32 v1, src_scc", 1),
        ("s_sub_i32 s22, s21, 1; v_mov_b32 v1, src_scc", 1),
        ("s_bitcmp1_b64 s[20:21], 63; s_cmovk_i32 s20, 0xfffe; v_mov_b32 v1, s20", !1),
        ("s_mov_b32 m0, 1; s_movrels_b32 s22, s20; v_mov_b32 v1, s22", 0x8000_0000),
        ("s_call_b64 s[22:23], 1; s_branch 2; v_mov_b32 v1, 5; s_setpc_b64 s[22:23]", 5),
        ("s_add_u32 null, 1, 1; v_mov_b32 v1, null", 0),
    ]);
}

#[test]
fn narrow_and_unaligned_accesses() {
    check(&[
        (
            "v_mov_b32 v0, 0; ds_write2st64_b32 v0, v2, v3 offset1:1; ds_read_i8_d16_hi v1, v0 offset:3",
            0xff80_bbbb,
        ),
        ("v_mov_b32 v0, -4; ds_read2_b32 v[0:1], v0 offset0:1 offset1:65", 0x0403_0201),
        (
            "v_mov_b32 v0, 0; ds_mskor_b32 v0, v2, v3; ds_dec_rtn_u32 v1, v0, v2; ds_read_b32 v1, v0",
            0x0403_0200,
        ),
        (
            "v_mov_b32 v0, 4; global_store_dwordx2 v0, v[2:3], s[14:15] offset:-3; global_load_dword v1, v0, s[14:15]",
            0x0302_0180,
        ),
        (
            "v_mov_b32 v0, 0; global_store_short_d16_hi v0, v2, s[14:15]; global_load_sshort v1, v0, s[14:15]",
            0xffff_80f1,
        ),
        (
            "s_mov_b32 s22, 8; scratch_store_dwordx2 off, v[2:3], s22; buffer_load_dword v1, off, s[0:3], 0 offset:12",
            0x0403_0201,
        ),
        ("v_mov_b32 v0, 12; scratch_load_dword v1, v0, off offset:-2", 0x0201_80f1),
        ("s_mov_b32 s22, 8 * 32; buffer_load_ubyte_d16 v1, off, s[0:3], s22 offset:1", 0xaaaa_007f),
    ]);
}
