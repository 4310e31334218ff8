//! `GPUPROXY_LOG`: a level, or any other word for `debug`. Unset, the library prints nothing.

use gpuproxy_core::settings;
use tracing_subscriber::filter::LevelFilter;

pub(crate) fn start() {
    let Some(setting) = settings::switch("GPUPROXY_LOG") else { return };
    let level = match &*setting {
        // As a level it would mean errors only, which is not what someone who sets it wants.
        "1" => LevelFilter::DEBUG,
        name => name.parse().unwrap_or(LevelFilter::DEBUG),
    };
    // A Rust program that has a subscriber of its own keeps it.
    _ = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .try_init();
}
