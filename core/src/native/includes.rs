//! Finds every file that a source could include, so that a change to any of them changes its cache key.
//!
//! It does not preprocess: a file that is named anywhere counts, in every folder that it could be in.

use crate::cache::Key;
use rustc_hash::FxHashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Real sources stay far below these; one that does not is built every time.
pub(super) const MAX_FILES: usize = 1000;
pub(super) const MAX_FILE_BYTES: u64 = 16 << 20;

/// `text` with the names in its `#include`s replaced where `rename` gives one. That is told whether a name is in quotes.
pub(super) fn renamed(
    text: &[u8],
    mut rename: impl FnMut(&[u8], bool) -> Option<Vec<u8>>,
) -> Vec<u8> {
    let mut rewrite = |line: &[u8]| {
        let directive = line
            .trim_ascii_start()
            .strip_prefix(b"#")?
            .trim_ascii_start()
            .strip_prefix(b"include")?;
        let (end, named) = match directive.trim_ascii_start() {
            [b'"', named @ ..] => (b'"', named),
            [b'<', named @ ..] => (b'>', named),
            _ => return None,
        };
        let (name, rest) = named.split_at(named.iter().position(|&byte| byte == end)?);
        Some([&b"#include \""[..], &rename(name, end == b'"')?, b"\"", &rest[1..]].concat())
    };
    text.split_inclusive(|&byte| byte == b'\n')
        .flat_map(|line| rewrite(line).unwrap_or_else(|| line.into()))
        .collect()
}

/// `text` with each `#include "name"` of a file in `folder` made absolute, unless it `is_given` otherwise.
/// A search path would do, but PoCL takes none that has a space.
pub(crate) fn anchored(text: &[u8], folder: &Path, is_given: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    renamed(text, |name, is_quoted| {
        let path = Some(folder.join(OsStr::from_bytes(name)))
            .filter(|path| is_quoted && !is_given(name) && path.is_file())?;
        // C has no way to escape these in a header's name.
        Some(path.as_os_str().as_bytes().to_vec())
            .filter(|path| !path.iter().any(|byte| b"\"\r\n".contains(byte)))
    })
}

/// `key` with all that `texts` may include, or `None` where that cannot be told.
pub(crate) fn with_includes(mut key: Key, texts: &[&[u8]], options: &str) -> Option<Key> {
    let searched = search_folders(options)?;
    let mut unread: Vec<(Vec<u8>, Option<PathBuf>)> =
        texts.iter().map(|text| (text.to_vec(), None)).collect();
    let mut seen = FxHashSet::default();
    while let Some((text, own_folder)) = unread.pop() {
        for name in included_names(&text)? {
            for path in own_folder
                .iter()
                .chain(&searched)
                .map(|folder| folder.join(OsStr::from_bytes(&name)))
            {
                let Some(size) = path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len())
                else {
                    continue;
                };
                let real = path.canonicalize().ok()?;
                key = key.and(&[&name, real.as_os_str().as_bytes()]);
                if !seen.insert((real, path.parent()?.canonicalize().ok()?)) {
                    continue;
                } else if seen.len() > MAX_FILES || size > MAX_FILE_BYTES {
                    return None;
                }
                let contents = std::fs::read(&path).ok()?;
                key = key.and(&[&contents]);
                unread.push((contents, path.parent().map(Path::to_owned)));
            }
        }
    }
    Some(key)
}

/// The working folder, which some drivers search, and those after `-I`.
pub(super) fn search_folders(options: &str) -> Option<Vec<PathBuf>> {
    let (mut folders, mut words) = (vec![PathBuf::from(".")], shlex::split(options)?.into_iter());
    while let Some(word) = words.next() {
        match word.strip_prefix("-I") {
            Some("") => folders.push(words.next()?.into()),
            Some(folder) => folders.push(folder.into()),
            // -include, -isystem and the like.
            None if word.starts_with("-i") || word.starts_with("--i") => return None,
            None => {}
        }
    }
    Some(folders)
}

fn included_names(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let text = String::from_utf8_lossy(text).replace("\\\r\n", "").replace("\\\n", "");
    if ["__has_include", "include_next", "__DATE__", "__TIME"]
        .iter()
        .any(|varying| text.contains(varying))
    {
        return None;
    }
    let mut names = Vec::new();
    for (at, word) in text.match_indices("include") {
        let (before, after) = (
            text[..at].trim_end_matches([' ', '\t']),
            text[at + word.len()..].trim_start_matches([' ', '\t']),
        );
        if before.ends_with('#') || before.ends_with("*/") {
            // Anything else is a macro, which could name any file.
            let (name, _) = after.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
            names.push((!name.contains('\u{fffd}')).then(|| name.into())?);
        }
    }
    Some(names)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn the_key_follows_nested_headers_and_gives_up_on_macros() {
        let folder = tempfile::Builder::new().prefix("with space").tempdir().unwrap();
        let options = format!("-DX=1 -I \"{}\"", folder.path().display());
        let key = |source: &str| {
            with_includes(Key::of(&[]), &[source.as_bytes()], &options).map(|key| key.hex())
        };
        fs::create_dir(folder.path().join("sub")).unwrap();
        fs::write(
            folder.path().join("sub/outer.h"),
            "#include \"inner.h\"\n#include \"../sub/outer.h\"",
        )
        .unwrap();

        let source = "// include nothing else\r\n  #  inc\\\r\nlude <sub/outer.h>\r\n";
        let mut keys = vec![key(source).unwrap()];
        for contents in ["1", "2"] {
            fs::write(folder.path().join("sub/inner.h"), contents).unwrap();
            assert!(!keys.contains(&key(source).unwrap()));
            keys.push(key(source).unwrap());
        }
        assert_eq!(key(source), keys.pop());
        assert_eq!([key("#include NAME\n"), key("int built = __DATE__[0];")], [None, None]);
    }
}
