//! A crate of its own, so that Rust programs are not given this allocator.

#[global_allocator]
static ALLOCATOR: api::c::WithReserve = api::c::WithReserve;
