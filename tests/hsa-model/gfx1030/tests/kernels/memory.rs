//! LDS, private memory, flat addresses and atomics.

use crate::WAVE_SIZES;
use crate::gpu::Gpu;
use crate::program::Program;

fn random_words(count: usize) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(7);
    (0..count).map(|_| rng.u32(..)).collect()
}

#[test]
fn a_group_sums_through_lds() {
    let source = "kernel void run(global const uint *in, global ulong *out) {
        local ulong sums[256];
        sums[LOCAL_ID] = in[ID];
        for (uint step = 128; step; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (LOCAL_ID < step) sums[LOCAL_ID] += sums[LOCAL_ID + step];
        }
        if (LOCAL_ID == 0) out[GROUP_ID] = sums[0];
    }";
    let words = random_words(256 * 20);
    let expected: Vec<u64> =
        words.chunks(256).map(|group| group.iter().copied().map(u64::from).sum()).collect();
    for lanes in WAVE_SIZES {
        let program = Program::compile(source, lanes, &[]);
        let mut gpu = Gpu::new(&program);
        let arguments = [gpu.constant(&words), gpu.buffer(&[0u64; 20])];
        gpu.launch("run", words.len(), 256, &arguments);
        assert_eq!(gpu.read::<u64>(arguments[1]), expected);
    }
}

#[test]
fn calls_reach_private_local_and_global_memory_through_flat_pointers() {
    let source = "
        __attribute__((noinline)) uint mix_up(uint *words, uint seed) {
            uchar bytes[90];
            for (uint i = 0; i < 90; i++) bytes[(i + seed % 90) % 90] = i;
            for (uint i = 0; i < 4; i++) words[i] = seed + i;
            return bytes[seed / 7 % 90];
        }
        kernel void run(global const uint *in, global uint *out) {
            local uint shared[128][4];
            uint own[70], seed = in[ID];
            uint *words = seed % 3 == 0 ? (uint *)own + seed % 60 : seed % 3 == 1 ? (uint *)shared[LOCAL_ID] : (uint *)out + 4 * ID;
            uint byte = mix_up(words, seed);
            out[4 * ID] = byte + words[seed % 4];
        }";
    let seeds = random_words(300);
    let expected: Vec<_> = seeds
        .iter()
        .map(|&seed| seed.wrapping_add((seed / 7 % 90 + 90 - seed % 90) % 90 + seed % 4))
        .collect();
    let flat_scratch = ["-Xclang", "-target-feature", "-Xclang", "+enable-flat-scratch"];
    for (lanes, options) in [
        (32, &[][..]),
        (64, &[]),
        (32, &["-O0"]),
        (64, &["-O0"]),
        (32, &flat_scratch),
        (64, &flat_scratch),
    ] {
        let program = Program::compile(source, lanes, options);
        let mut gpu = Gpu::new(&program);
        let arguments = [gpu.constant(&seeds), gpu.buffer(&[[0u32; 4]; 300])];
        gpu.launch("run", seeds.len(), 128, &arguments);
        let got: Vec<_> = gpu.read::<[u32; 4]>(arguments[1]).iter().map(|words| words[0]).collect();
        assert_eq!(got, expected, "wave{lanes} {options:?}");
    }
}

#[test]
fn atomics_of_both_widths_work_in_lds_and_global_memory() {
    let source = "
        #define FETCH(name, type, at) __atomic_fetch_##name((type *)cells + at, value, __ATOMIC_RELAXED)
        #define APPLY(space, T) { \\
            u##T value = (T)in[ID] * 0x1234567, seen = 0, old; \\
            FETCH(add, space T, 0); FETCH(sub, space T, 1); FETCH(xor, space T, 2); FETCH(or, space T, 3); \\
            FETCH(min, space T, 4); FETCH(max, space T, 5); FETCH(max, space u##T, 6); \\
            while ((old = __sync_val_compare_and_swap(cells + 7, seen, seen + value)) != seen) seen = old; \\
        }
        #define KERNELS(T) \\
            kernel void global_##T(global const int *in, global u##T *cells) APPLY(global, T) \\
            kernel void local_##T(global const int *in, global u##T *out) { \\
                local u##T cells[8]; \\
                cells[ID % 8] = 0; \\
                barrier(CLK_LOCAL_MEM_FENCE); \\
                APPLY(local, T) \\
                barrier(CLK_LOCAL_MEM_FENCE); \\
                out[ID % 8] = cells[ID % 8]; \\
            }
        KERNELS(int) KERNELS(long)";
    let words: Vec<i32> = random_words(200).iter().map(|&word| word as i32 >> 25).collect();
    let values = || words.iter().map(|&word| i64::from(word) * 0x1234567);
    let (sum, fold) =
        (values().sum::<i64>(), |combine: fn(i64, i64) -> i64| values().fold(0, combine));
    let unsigned_max = fold(|a, b| (a as u64).max(b as u64) as i64);
    let expected = [
        sum,
        -sum,
        fold(|a, b| a ^ b),
        fold(|a, b| a | b),
        fold(i64::min),
        fold(i64::max),
        unsigned_max,
        sum,
    ];
    for lanes in WAVE_SIZES {
        let program = Program::compile(source, lanes, &[]);
        for space in ["global", "local"] {
            let mut gpu = Gpu::new(&program);
            let (input, narrow, wide) =
                (gpu.constant(&words), gpu.buffer(&[0i32; 8]), gpu.buffer(&[0i64; 8]));
            gpu.launch(&format!("{space}_int"), 200, 200, &[input, narrow]);
            gpu.launch(&format!("{space}_long"), 200, 200, &[input, wide]);
            assert_eq!(gpu.read::<i32>(narrow), expected.map(|value| value as i32), "{space}");
            assert_eq!(gpu.read::<i64>(wide), expected, "{space}");
        }
    }
}

#[test]
fn global_atomics_hold_between_threads() {
    let program = Program::assemble(
        "v_mov_b32 v0, 0; v_mov_b32 v1, 1; global_atomic_add v0, v1, s[12:13]",
        64,
    );
    let mut gpu = Gpu::new(&program);
    let counter = gpu.buffer(&[0u32]);
    let dispatch = gpu.prepare_line("run", 1 << 20, 64, &[counter]);
    std::thread::scope(|scope| {
        scope.spawn(|| gpu.run(&dispatch).unwrap());
        gpu.run(&dispatch).unwrap();
    });
    assert_eq!(gpu.read::<u32>(counter), [2 << 20]);
}

#[test]
fn an_access_may_straddle_two_regions() {
    let body = "v_mov_b32 v0, 0; global_load_dwordx2 v[2:3], v0, s[12:13] offset:1; global_store_dwordx2 v0, v[2:3], s[12:13]";
    let program = Program::assemble(body, 32);
    let mut gpu = Gpu::new(&program);
    let (first, second) =
        (gpu.map(0x1000, &[1u8, 2, 3], true), gpu.map(0x1003, &[4u8, 5, 6, 7, 8, 9], true));
    gpu.launch("run", 1, 1, &[first]);
    assert_eq!([gpu.read::<u8>(first), gpu.read(second)].concat(), [2, 3, 4, 5, 6, 7, 8, 9, 9]);
}
