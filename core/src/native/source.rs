//! OpenCL C as a user gave it, made ready for a driver's compiler.

use super::NativeCode;
use super::includes::{anchored, with_includes};
use crate::cache::Key;
use crate::{Result, ensure};
use std::path::{Component, Path};
use std::time::SystemTime;

/// All that goes into compiling one source.
pub struct SourceUnit {
    pub text: Vec<u8>,
    pub options: String,
    pub headers: Vec<(String, Vec<u8>)>,
    /// `None` where what it includes cannot be told.
    pub key: Option<Key>,
    /// Whether it includes files, which could change before a later compile.
    pub reads_files: bool,
}

/// Without a byte-order mark, or the NUL of a C string.
pub(super) fn plain(text: &[u8]) -> &[u8] {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    text.strip_suffix(b"\0").unwrap_or(text)
}

impl SourceUnit {
    /// `compiler` is the key of whatever else decides what a build makes.
    pub fn new(code: &NativeCode, compiler: Key) -> Result<Self> {
        let options = code.build.options.replace(['\r', '\n', '\t'], " ").trim().to_owned();
        let is_given =
            |name: &[u8]| code.build.headers.iter().any(|header| header.name.as_bytes() == name);
        let text = code.folder.map_or(plain(code.bytes).into(), |folder| {
            anchored(plain(code.bytes), folder, is_given)
        });
        let (mut key, mut texts) = (compiler.and(&[&text, options.as_bytes()]), vec![&text[..]]);
        for header in code.build.headers {
            // Some drivers write each header to a file of that name.
            let is_relative = Path::new(header.name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
            ensure!(
                is_relative && !header.name.is_empty(),
                InvalidValue,
                "header name {:?} is not a plain relative path",
                header.name
            );
            key = key.and(&[header.name.as_bytes(), header.text]);
            texts.push(header.text);
        }
        let (without_files, key) = (key, with_includes(key, &texts, &options));
        // Drivers have caches of their own, and NVIDIA's does not notice a changed header.
        let version = key.map_or_else(|| format!("{:?}", SystemTime::now()), |key| key.hex());
        let text = [&text[..], b"\n\n// ", version.as_bytes(), b"\n"].concat();
        let headers = code
            .build
            .headers
            .iter()
            .map(|header| (header.name.into(), plain(header.text).into()))
            .collect();
        Ok(Self { text, options, headers, key, reads_files: key != Some(without_files) })
    }
}
