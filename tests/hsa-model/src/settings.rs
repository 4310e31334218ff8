//! The `HSA_MODEL_*` environment variables.

use std::ops::RangeInclusive;
use std::time::Duration;

pub const MAX_GPUS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemoryKind {
    SmallBar,
    LargeBar,
    Apu,
}

pub struct Settings {
    pub seed: u64,
    pub gpus: usize,
    pub memory: MemoryKind,
    pub peers: bool,
    /// Of each GPU.
    pub memory_bytes: u64,
    pub delay: Duration,
}

impl Settings {
    pub fn from_environment() -> Self {
        let mut settings = Self {
            seed: 0,
            gpus: MAX_GPUS,
            memory: MemoryKind::SmallBar,
            peers: true,
            memory_bytes: 8 << 30,
            delay: Duration::from_micros(100),
        };
        for (variable, value) in std::env::vars_os() {
            let (variable, value) = (variable.to_string_lossy(), value.to_string_lossy());
            if let Some(name) = variable.strip_prefix("HSA_MODEL_")
                && let Err(problem) = settings.set(name, &value)
            {
                fatal!("{variable}={value}: {problem}");
            }
        }
        settings
    }

    pub fn host_reaches_device_memory(&self) -> bool {
        self.memory != MemoryKind::SmallBar
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        match name {
            "SEED" => self.seed = number(value, 0..=u64::MAX)?,
            "GPUS" => self.gpus = number(value, 0..=MAX_GPUS as u64)? as usize,
            "MEMORY" => self.memory = memory_kind(value)?,
            "PEERS" => self.peers = number(value, 0..=1)? == 1,
            "MEMORY_MIB" => self.memory_bytes = number(value, 16..=1 << 18)? << 20,
            "DELAY_US" => self.delay = Duration::from_micros(number(value, 0..=1_000_000)?),
            _ => return Err("no such setting".into()),
        }
        Ok(())
    }
}

fn number(value: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let number = value.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

fn memory_kind(value: &str) -> Result<MemoryKind, String> {
    match value {
        "small-bar" => Ok(MemoryKind::SmallBar),
        "large-bar" => Ok(MemoryKind::LargeBar),
        "apu" => Ok(MemoryKind::Apu),
        _ => Err("expected small-bar, large-bar or apu".into()),
    }
}
