//! A model of AMD's kernel driver and two GPUs, preloaded under unmodified ROCr.
