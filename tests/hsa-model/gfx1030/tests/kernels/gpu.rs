//! An address space of test buffers, and a stand-in for the command processor.

use bytemuck::Pod;
use gpuproxy_gfx1030::{AddressSpace, Dispatch, Region, Scratch, Stop, run};

use crate::program::Program;

pub const SCRATCH_WAVE_BYTES: u32 = 64 << 10;
const SCRATCH_WAVES: u32 = 8;

pub struct Gpu<'a> {
    program: &'a Program,
    code: u64,
    scratch: Scratch,
    regions: Vec<Region>,
    storage: Vec<Vec<u64>>,
}

// SAFETY: each region's bytes are in `storage`, whose elements are neither resized nor dropped.
unsafe impl AddressSpace for Gpu<'_> {
    fn region(&self, address: u64) -> Option<Region> {
        self.regions.iter().copied().find(|region| address.wrapping_sub(region.start) < region.size)
    }
}

// SAFETY: a shared `Gpu` only hands out pointers, and the test that shares one uses them for
// atomics.
unsafe impl Sync for Gpu<'_> {}

impl<'a> Gpu<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut gpu = Self {
            program,
            code: 0,
            scratch: Scratch::default(),
            regions: Vec::new(),
            storage: Vec::new(),
        };
        gpu.code = gpu.constant(&program.image);
        let size = SCRATCH_WAVE_BYTES * SCRATCH_WAVES;
        let base = gpu.buffer(&vec![0u8; size as usize]);
        // Swizzled, and adding the lane's number.
        let resource_descriptor = [base as u32, (base >> 32) as u32 | 1 << 31, size, 1 << 23];
        gpu.scratch = Scratch {
            resource_descriptor,
            base,
            wave_bytes: SCRATCH_WAVE_BYTES,
            waves: SCRATCH_WAVES,
        };
        gpu
    }

    pub fn map<T: Pod>(&mut self, start: u64, data: &[T], writable: bool) -> u64 {
        let mut words: Vec<u64> = bytemuck::pod_collect_to_vec(data);
        let size = size_of_val(data) as u64;
        self.regions.push(Region { start, size, host: words.as_mut_ptr().cast(), writable });
        self.storage.push(words);
        start
    }

    /// Just below a multiple of 4 GiB, so that address arithmetic carries.
    fn free_address(&self) -> u64 {
        ((self.regions.len() as u64 + 1) << 33) - 256
    }

    pub fn buffer<T: Pod>(&mut self, data: &[T]) -> u64 {
        self.map(self.free_address(), data, true)
    }

    pub fn constant<T: Pod>(&mut self, data: &[T]) -> u64 {
        self.map(self.free_address(), data, false)
    }

    pub fn read<T: Pod>(&self, start: u64) -> Vec<T> {
        let index = self.regions.iter().position(|region| region.start == start).unwrap();
        let bytes: &[u8] = bytemuck::cast_slice(&self.storage[index]);
        bytemuck::pod_collect_to_vec(&bytes[..self.regions[index].size as usize])
    }

    pub fn prepare(
        &mut self,
        kernel: &str,
        grid: [u32; 3],
        workgroup: [u32; 3],
        arguments: &[u64],
    ) -> Dispatch {
        let descriptor = self.program.symbols[&format!("{kernel}.kd")];
        let size =
            |at: usize| bytemuck::pod_read_unaligned(&self.program.image[descriptor + at..][..4]);
        let mut packet = [0; 16];
        packet[1..3].copy_from_slice(&[workgroup[0] | workgroup[1] << 16, workgroup[2]]);
        packet[3..6].copy_from_slice(&grid);
        Dispatch {
            kernel_object: self.code + descriptor as u64,
            // The hidden arguments are zero.
            kernarg: self.constant(&[arguments, &[0; 8]].concat()),
            packet: self.constant(&packet),
            grid,
            workgroup,
            group_segment_size: size(0),
            private_segment_size: size(4),
            scratch: self.scratch,
            shared_aperture: 1 << 48,
            private_aperture: 2 << 48,
            seed: self.regions.len() as u64,
            ..Dispatch::default()
        }
    }

    pub fn prepare_line(
        &mut self,
        kernel: &str,
        items: usize,
        workgroup: u32,
        arguments: &[u64],
    ) -> Dispatch {
        self.prepare(kernel, [items as u32, 1, 1], [workgroup, 1, 1], arguments)
    }

    pub fn run(&self, dispatch: &Dispatch) -> Result<(), Stop> {
        run(dispatch, self, &|| false)
    }

    #[track_caller]
    pub fn launch(&mut self, kernel: &str, items: usize, workgroup: u32, arguments: &[u64]) {
        let dispatch = self.prepare_line(kernel, items, workgroup, arguments);
        self.run(&dispatch).unwrap();
    }
}
