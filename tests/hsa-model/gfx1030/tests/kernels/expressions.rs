//! Checks OpenCL C expressions of `a`, `b` and `c` against Rust closures.

use std::fmt::{Debug, Write};

use bytemuck::Pod;
use fastrand::Rng;

use crate::WAVE_SIZES;
use crate::gpu::Gpu;
use crate::program::Program;

pub type Case<T> = (&'static str, fn(T, T, T) -> T);

pub struct Suite<'a, T> {
    pub type_name: &'a str,
    pub options: &'a [&'a str],
    pub inputs: Vec<[T; 3]>,
    pub agree: fn(T, T) -> bool,
}

/// Every pair of `edges`, then `count` random triples.
pub fn inputs<T: Copy>(edges: &[T], count: usize, random: impl Fn(&mut Rng) -> T) -> Vec<[T; 3]> {
    let mut rng = Rng::with_seed(1030);
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    let mut inputs: Vec<_> = pairs.map(|(a, b)| [a, b, edges[rng.usize(..edges.len())]]).collect();
    inputs.extend((0..count).map(|_| [(); 3].map(|()| random(&mut rng))));
    inputs
}

impl<T: Pod + Debug> Suite<'_, T> {
    /// Runs each case in wave32 and wave64.
    pub fn check(&self, cases: &[Case<T>]) {
        WAVE_SIZES.into_iter().for_each(|lanes| self.check_with(cases, lanes, "ID", 96));
    }

    /// Gives each wave one input, which makes the compiler use the scalar unit.
    pub fn check_uniform(&self, cases: &[Case<T>]) {
        self.check_with(cases, 32, "GROUP_ID", 1);
    }

    pub fn check_with(&self, cases: &[Case<T>], lanes: u32, index: &str, workgroup: u32) {
        let mut source = format!("typedef {} T;", self.type_name);
        for (number, (expression, _)) in cases.iter().enumerate() {
            writeln!(
                source,
                "kernel void case{number}(global const T *restrict in, global T *restrict out) {{
                    uint i = {index};
                    T a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
                    out[i] = {expression};
                }}"
            )
            .unwrap();
        }
        let program = Program::compile(&source, lanes, self.options);
        let mut gpu = Gpu::new(&program);
        let input = gpu.constant(self.inputs.as_flattened());
        let mut failures = String::new();
        for (number, (expression, reference)) in cases.iter().enumerate() {
            let output = gpu.buffer(&vec![T::zeroed(); self.inputs.len()]);
            let dispatch = gpu.prepare_line(
                &format!("case{number}"),
                self.inputs.len(),
                workgroup,
                &[input, output],
            );
            gpu.run(&dispatch).unwrap_or_else(|stop| panic!("{expression}: {stop}"));
            let results = self
                .inputs
                .iter()
                .zip(gpu.read(output))
                .map(|(&[a, b, c], got)| ([a, b, c], got, reference(a, b, c)));
            for (input, got, expected) in
                results.filter(|&(_, got, expected)| !(self.agree)(got, expected)).take(3)
            {
                writeln!(failures, "{expression} of {input:?} is {got:?}, not {expected:?}")
                    .unwrap();
            }
        }
        assert!(failures.is_empty(), "{} in wave{lanes} by {index}:\n{failures}", self.type_name);
    }
}
