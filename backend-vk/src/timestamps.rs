//! A batch's timestamp queries.

use crate::device::Context;
use crate::failed;
use ash::vk;
use gpuproxy_core::Result;
use std::sync::Arc;

const POOL_SIZE: usize = 16;

pub(crate) struct Timestamps {
    pools: Vec<vk::QueryPool>,
    written: usize,
    context: Arc<Context>,
}

impl Timestamps {
    pub fn new(context: Arc<Context>) -> Self {
        Self { pools: Vec::new(), written: 0, context }
    }

    pub fn recycle(&mut self) {
        self.written = 0;
    }

    /// # Safety
    /// The command buffer is recording, on a queue that has timestamps.
    pub unsafe fn write(&mut self, commands: vk::CommandBuffer) -> Result<()> {
        let (device, index) = (&self.context.raw, (self.written % POOL_SIZE) as u32);
        // SAFETY: the caller's promise, and each pool is reset before its first query.
        unsafe {
            if self.written == self.pools.len() * POOL_SIZE {
                let info = vk::QueryPoolCreateInfo::default()
                    .query_type(vk::QueryType::TIMESTAMP)
                    .query_count(POOL_SIZE as u32);
                self.pools.push(
                    device.create_query_pool(&info, None).map_err(failed("vkCreateQueryPool"))?,
                );
            }
            let pool = self.pools[self.written / POOL_SIZE];
            if index == 0 {
                device.cmd_reset_query_pool(commands, pool, 0, POOL_SIZE as u32);
            }
            device.cmd_write_timestamp(
                commands,
                vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                pool,
                index,
            );
        }
        self.written += 1;
        Ok(())
    }

    /// In nanoseconds, once the batch is complete.
    pub fn read(&self) -> Result<Vec<u64>> {
        let (mut ticks, flags) =
            (vec![0_u64; self.written], vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
        for (&pool, ticks) in self.pools.iter().zip(ticks.chunks_mut(POOL_SIZE)) {
            // SAFETY: that many of the pool's queries were written.
            unsafe { self.context.raw.get_query_pool_results(pool, 0, ticks, flags) }
                .map_err(failed("vkGetQueryPoolResults"))?;
        }
        // Intel's clock has 36 bits, and starts again about once an hour.
        let (first, valid) = (
            ticks.first().copied().unwrap_or(0),
            u64::MAX >> (64 - self.context.physical.compute_family.timestamp_bits.max(1)),
        );
        ticks
            .iter_mut()
            .for_each(|tick| *tick = first.wrapping_add(tick.wrapping_sub(first) & valid));
        // In fixed point, since a clock that counts from 1970 is past a double's precision.
        let period = (f64::from(self.context.physical.timestamp_period) * 2_f64.powi(32)) as u128;
        Ok(ticks.into_iter().map(|ticks| ((u128::from(ticks) * period) >> 32) as u64).collect())
    }
}

impl Drop for Timestamps {
    fn drop(&mut self) {
        // SAFETY: the engine keeps a batch until the device is done with it.
        self.pools
            .iter()
            .for_each(|&pool| unsafe { self.context.raw.destroy_query_pool(pool, None) });
    }
}
