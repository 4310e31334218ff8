//! OpenCL C with the files that it includes, for a compiler that cannot see them.

use super::includes::{MAX_FILE_BYTES, MAX_FILES, renamed, search_folders};
use super::source::plain;
use super::{NativeCode, NativeFormat};
use crate::{Result, ensure, error};
use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Each file is one more header, under a name that is unique to it and that every `#include` of it has been changed to.
pub struct Bundle<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub headers: Vec<(String, Vec<u8>)>,
}

/// It keeps the file's own name, for the compiler's messages.
fn header_name(index: usize, path: &Path) -> String {
    let own = path.file_name().unwrap_or_default().to_string_lossy();
    format!(
        "included_{index}_{}",
        own.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.', "_")
    )
}

impl<'a> Bundle<'a> {
    pub fn of(code: &NativeCode<'a>) -> Result<Self> {
        if code.format != NativeFormat::OpenClC {
            return Ok(Self { bytes: code.bytes.into(), headers: Vec::new() });
        }
        let (given, mut searched) =
            (code.build.headers, search_folders(code.build.options).unwrap_or_default());
        // The working folder comes last.
        let working = searched.len().min(1);
        searched.rotate_left(working);
        let adapt = |text: &[u8], folder: Option<&Path>, files: &mut Vec<PathBuf>| {
            renamed(plain(text), |name, is_quoted| {
                let folders = folder
                    .filter(|_| is_quoted)
                    .into_iter()
                    .chain(searched.iter().map(PathBuf::as_path));
                let is_given = given.iter().any(|header| header.name.as_bytes() == name);
                let mut paths = folders.map(|folder| folder.join(OsStr::from_bytes(name)));
                let path = paths.find(|path| !is_given && path.is_file())?.canonicalize().ok()?;
                let index = files.iter().position(|known| *known == path).unwrap_or(files.len());
                files.extend((index == files.len()).then_some(path));
                Some(header_name(index, &files[index]).into())
            })
        };
        let mut files = Vec::new();
        let bytes = adapt(code.bytes, code.folder, &mut files).into();
        let mut headers: Vec<_> =
            given.iter().map(|it| (it.name.into(), adapt(it.text, None, &mut files))).collect();
        for index in 0.. {
            let Some(path) = files.get(index).cloned() else { break };
            let unreadable = |cause| error!(Io, "cannot read {}: {cause}", path.display());
            ensure!(
                index < MAX_FILES && path.metadata().map_err(unreadable)?.len() <= MAX_FILE_BYTES,
                Limit,
                "with {}, the source includes over {MAX_FILES} files, or one of over {MAX_FILE_BYTES} bytes",
                path.display()
            );
            let text = std::fs::read(&path).map_err(unreadable)?;
            headers.push((header_name(index, &path), adapt(&text, path.parent(), &mut files)));
        }
        Ok(Self { bytes, headers })
    }
}
