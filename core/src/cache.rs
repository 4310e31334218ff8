//! Built kernels, kept on disk between runs. Whatever goes wrong here costs only the time to build again.
//!
//! An entry is a file named by its key, holding a checksum and the data. It appears by a rename, so
//! processes need no lock. There are 16 folders, each with its share of the size cap, so that making room
//! reads only one of them.

use crate::settings;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const DEFAULT_MIB: u64 = 1024;
const FOLDERS: u64 = 16;
/// What a file takes on disk is about a multiple of this.
const BLOCK: u64 = 4096;

/// A digest of all that affects a build.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key(blake3::Hash);

impl Key {
    pub fn of(parts: &[&[u8]]) -> Self {
        Self(blake3::hash(concat!("gpuproxy ", env!("CARGO_PKG_VERSION")).as_bytes())).and(parts)
    }

    #[must_use]
    pub fn and(self, parts: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new_keyed(self.0.as_bytes());
        for part in parts {
            hasher.update(&part.len().to_le_bytes()).update(part);
        }
        Self(hasher.finalize())
    }

    pub fn hex(&self) -> String {
        self.0.to_string()
    }
}

pub struct KernelCache {
    /// `None` where the cache is off.
    root: Option<PathBuf>,
    folder_bytes: u64,
}

impl KernelCache {
    /// In the XDG cache folder, with the cap in `GPUPROXY_CACHE_MIB`.
    pub fn from_environment() -> Self {
        let mib = match &*settings::variable("GPUPROXY_CACHE_MIB") {
            "" => DEFAULT_MIB,
            text if settings::is_off(text) => 0,
            text => text
                .parse()
                .inspect_err(|_| tracing::warn!("GPUPROXY_CACHE_MIB={text} is not a number"))
                .unwrap_or(DEFAULT_MIB),
        };
        let root = dirs::cache_dir().filter(|_| mib > 0).map(|folder| folder.join("gpuproxy"));
        Self { root, folder_bytes: mib.saturating_mul((1 << 20) / FOLDERS) }
    }

    pub fn is_on(&self) -> bool {
        self.root.is_some()
    }

    fn path(&self, key: Key) -> Option<PathBuf> {
        let name = key.hex();
        Some(self.root.as_ref()?.join(&name[..1]).join(name))
    }

    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        let path = self.path(key)?;
        fs::metadata(&path).ok().filter(|it| it.is_file() && it.len() <= self.folder_bytes)?;
        let mut entry = fs::read(&path).ok()?;
        let (checksum, data) = entry.split_at_checked(blake3::OUT_LEN)?;
        if key.and(&[data]).0 != *checksum {
            tracing::warn!("{} is damaged", path.display());
            return None;
        }
        // The time of last use decides what goes first.
        _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        tracing::debug!("loaded {} from the cache", path.display());
        entry.drain(..blake3::OUT_LEN);
        Some(entry)
    }

    pub fn put(&self, key: Key, data: &[u8]) {
        let Some(path) = self.path(key) else { return };
        if let Err(cause) = self.write(&path, key, data) {
            tracing::warn!("cannot write {}: {cause}", path.display());
        }
    }

    /// What `make` makes, or what it once made for the same key.
    pub fn get_or_make(
        &self,
        key: Option<Key>,
        make: impl FnOnce() -> crate::Result<Vec<u8>>,
    ) -> crate::Result<Vec<u8>> {
        let stored = key.and_then(|key| self.get(key));
        stored.map_or_else(|| make().inspect(|made| _ = key.map(|key| self.put(key, made))), Ok)
    }

    fn write(&self, path: &Path, key: Key, data: &[u8]) -> io::Result<()> {
        let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
        let room = self
            .folder_bytes
            .checked_sub(on_disk((blake3::OUT_LEN + data.len()) as u64))
            .ok_or(io::ErrorKind::FileTooLarge)?;
        // What is in it gets run, so it is its owner's alone.
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        shrink(folder, room)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(key.and(&[data]).0.as_bytes())?;
        file.write_all(data)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    }
}

fn on_disk(size: u64) -> u64 {
    size.next_multiple_of(BLOCK)
}

/// Removes the files that were used longest ago, until the rest take at most `room`.
fn shrink(folder: &Path, room: u64) -> io::Result<()> {
    let describe = |entry: io::Result<fs::DirEntry>| {
        let entry = entry.ok()?;
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, on_disk(metadata.len()), entry.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder)?.filter_map(describe).collect();
    files.sort_unstable();
    let mut kept = 0;
    for (_, size, path) in files.into_iter().rev() {
        kept += size;
        if kept > room {
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(number: u32) -> Key {
        Key::of(&[&number.to_le_bytes()])
    }

    #[test]
    fn entries_come_back_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let cache = KernelCache { root: Some(folder.path().into()), folder_bytes: 1 << 20 };
        std::thread::scope(|scope| {
            for writer in 0..4_u8 {
                let cache = &cache;
                scope.spawn(move || {
                    for _ in 0..50 {
                        cache.put(key(1), &[writer; 50_000]);
                        assert!(cache.get(key(1)).is_some_and(|data| data == [data[0]; 50_000]));
                    }
                });
            }
        });
        let path = cache.path(key(1)).unwrap();
        let entry = fs::read(&path).unwrap();
        for damaged in [&entry[..0], &entry[..20], &entry[..40_000], &[&entry[..], &[0]].concat()] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(cache.get(key(1)), None);
        }
        assert!(Key::of(&[b"ab", b"c"]) != Key::of(&[b"a", b"bc"]));
    }

    #[test]
    fn the_cap_holds_and_spares_what_is_in_use() {
        let folder = tempfile::tempdir().unwrap();
        let cache = KernelCache { root: Some(folder.path().into()), folder_bytes: 8 * BLOCK };
        cache.put(key(0), &[0; 100]);
        for number in 1..500 {
            cache.put(key(number), &[0; 100]);
            assert!(cache.get(key(0)).is_some());
        }
        let files = fs::read_dir(folder.path())
            .unwrap()
            .map(|shard| fs::read_dir(shard.unwrap().path()).unwrap().count());
        assert_eq!(files.sum::<usize>(), 8 * FOLDERS as usize);
    }
}
