//! Builds code objects, and lays them out as a loader would.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

const PRELUDE: &str = "
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #define LOCAL_ID __builtin_amdgcn_workitem_id_x()
    #define GROUP_ID __builtin_amdgcn_workgroup_id_x()
    #define ID (GROUP_ID * __builtin_amdgcn_workgroup_size_x() + LOCAL_ID)
";

pub struct Program {
    pub image: Vec<u8>,
    pub symbols: HashMap<String, usize>,
}

impl Program {
    pub fn compile(source: &str, lanes: u32, options: &[&str]) -> Self {
        let libraries = format!("--rocm-device-lib-path={}", device_libraries().display());
        let defaults =
            ["-O2", "-cl-std=CL2.0", "-cl-fp32-correctly-rounded-divide-sqrt", &libraries];
        Self::build(
            "kernel.cl",
            &format!("{PRELUDE}{source}"),
            lanes,
            &[&defaults, options].concat(),
        )
    }

    /// A kernel named `run` with 16 VGPRs. It starts with the scratch descriptor in s[0:3], its two
    /// arguments in s[12:13] and s[14:15], and FLAT_SCRATCH set. s8 is the group and s9 the scratch
    /// offset.
    pub fn assemble(body: &str, lanes: u32) -> Self {
        let is_wave32 = u32::from(lanes == 32);
        let source = format!(
            ".text
            .p2align 8
            .globl run
            .protected run
            run:
                s_load_dwordx4 s[12:15], s[4:5], 0
                s_add_u32 s6, s6, s9
                s_addc_u32 s7, s7, 0
                s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s6
                s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s7
                s_add_u32 s0, s0, s9
                s_addc_u32 s1, s1, 0
                {}
                s_endpgm
            .rodata
            .p2align 6
            .amdhsa_kernel run
                .amdhsa_user_sgpr_private_segment_buffer 1
                .amdhsa_user_sgpr_kernarg_segment_ptr 1
                .amdhsa_user_sgpr_flat_scratch_init 1
                .amdhsa_system_sgpr_private_segment_wavefront_offset 1
                .amdhsa_wavefront_size32 {is_wave32}
                .amdhsa_float_denorm_mode_32 3
                .amdhsa_next_free_vgpr 16
                .amdhsa_next_free_sgpr 32
            .end_amdhsa_kernel",
            body.replace(';', "\n")
        );
        Self::build("kernel.s", &source, lanes, &[])
    }

    fn build(name: &str, source: &str, lanes: u32, options: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (input, output) = (folder.path().join(name), folder.path().join("kernel.co"));
        fs::write(&input, source).unwrap();
        let clang = std::env::var("GFX1030_CLANG").unwrap_or("clang-15".into());
        let result = Command::new(&clang)
            .args(["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-mcode-object-version=4"])
            .args((lanes == 64).then_some("-mwavefrontsize64"))
            .args(options)
            .args([&input, &"-o".into(), &output])
            .output()
            .unwrap_or_else(|error| panic!("cannot run {clang}: {error}"));
        assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
        Self::load(&fs::read(output).unwrap())
    }

    fn load(elf: &[u8]) -> Self {
        const LOADED_SEGMENT: usize = 1;
        const DYNAMIC_SYMBOLS: usize = 11;
        let number = |at: usize, size: usize| {
            elf[at..at + size].iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte))
        };
        let table = |start: usize, count: usize, size: usize| {
            (0..count).map(move |index| start + index * size)
        };
        let mut image = Vec::new();
        for header in
            table(number(32, 8), number(56, 2), 56).filter(|&at| number(at, 4) == LOADED_SEGMENT)
        {
            let [offset, address, size, size_in_memory] =
                [8, 16, 32, 40].map(|at| number(header + at, 8));
            image.resize(address + size_in_memory, 0);
            image[address..][..size].copy_from_slice(&elf[offset..][..size]);
        }
        let sections: Vec<_> = table(number(40, 8), number(60, 2), 64).collect();
        let symbols = *sections.iter().find(|&at| number(at + 4, 4) == DYNAMIC_SYMBOLS).unwrap();
        let names = number(sections[number(symbols + 40, 4)] + 24, 8);
        let symbols =
            table(number(symbols + 24, 8), number(symbols + 32, 8) / 24, 24).map(|symbol| {
                let name = std::ffi::CStr::from_bytes_until_nul(&elf[names + number(symbol, 4)..])
                    .unwrap();
                (name.to_str().unwrap().to_owned(), number(symbol + 8, 8))
            });
        Self { symbols: symbols.collect(), image }
    }
}

fn device_libraries() -> PathBuf {
    let folders =
        fs::read_dir("/usr/lib").unwrap().map(|entry| entry.unwrap().path().join("amdgcn/bitcode"));
    folders.into_iter().find(|folder| folder.is_dir()).expect("rocm-device-libs is installed")
}
