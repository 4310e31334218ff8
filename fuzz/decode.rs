//! Decodes any bytes as each kind of the protocol's messages. What decodes must survive being sent again.
#![no_main]

use gpuproxy_remote::{Order, Report, Request};

macro_rules! check {
    ($bytes:expr, $($kind:ty),*) => {$(
        if let Ok(message) = postcard::from_bytes::<$kind>($bytes) {
            let sent = postcard::to_stdvec(&message).unwrap();
            assert_eq!(postcard::to_stdvec(&postcard::from_bytes::<$kind>(&sent).unwrap()).unwrap(), sent);
        }
    )*};
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check!(bytes, Order, Request, Report);
});
