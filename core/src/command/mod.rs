//! Commands as plain values. Only validation makes them, so an executor can trust them.
//!
//! A command borrows from its caller while it goes straight through, and is made to own everything
//! only if it has to wait.

mod uses;

pub use uses::{Object, Use};

use crate::executor::Resource;
use crate::host_copy::append_rows;
use crate::image::{Area, Backing, HardwareImage, Image, Sampler};
use crate::rect::{Extent, Pitches};
use crate::{Buffer, Kernel, Result, error};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// A range inside a buffer.
#[derive(Clone)]
pub struct Region<'a> {
    pub buffer: Cow<'a, Buffer>,
    pub offset: u64,
    pub size: u64,
}

/// Rows inside a buffer.
pub struct Rect<'a> {
    /// From the first row's first byte to the last row's last.
    pub hull: Region<'a>,
    pub pitches: Pitches,
    pub extent: Extent,
}

/// Host memory that the caller lends until the command is complete.
#[derive(Clone, Copy)]
pub struct Loan {
    address: *mut u8,
    is_awaited: bool,
}

// SAFETY: whoever made the loan promised the memory to whichever thread runs the command.
unsafe impl Send for Loan {}
// SAFETY: as above; it is only an address.
unsafe impl Sync for Loan {}

impl Loan {
    /// # Safety
    /// The memory is valid for the command's size, and untouched by others, until it is complete.
    pub unsafe fn new(address: *mut u8) -> Self {
        Self { address, is_awaited: false }
    }

    /// Says whether the lender waits for the command, so that nothing is gained by finishing it in the background.
    pub fn awaited(self, is_awaited: bool) -> Self {
        Self { is_awaited, ..self }
    }

    pub fn is_awaited(self) -> bool {
        self.is_awaited
    }

    /// # Safety
    /// The loan has that many bytes.
    pub unsafe fn skip(self, bytes: u64) -> Self {
        // SAFETY: the caller's promise.
        Self { address: unsafe { self.address.add(bytes as usize) }, ..self }
    }

    pub fn address(self) -> *mut u8 {
        self.address
    }
}

pub enum Payload<'a> {
    /// The bytes as they were when the command was made.
    Bytes(Cow<'a, [u8]>),
    /// The bytes as they are when the command's turn comes.
    Loan(Loan),
}

/// What one element of a kernel's binding gets.
pub enum Bound<'a> {
    Region(Region<'a>),
    Bytes(Cow<'a, [u8]>),
}

/// What one element of an image or sampler binding gets.
#[derive(Clone)]
pub struct Texture {
    /// Its index among the kernel's.
    pub binding: usize,
    pub image: Option<Image>,
    pub sampler: Sampler,
}

/// A box of a grid's workgroups.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct GridPart {
    pub first: [u32; 3],
    pub size: [u32; 3],
}

impl GridPart {
    pub fn groups(&self) -> u128 {
        self.size.map(u128::from).iter().product()
    }
}

pub struct Launch<'a> {
    pub kernel: Cow<'a, Kernel>,
    /// Workgroups on each axis; no count is zero.
    pub groups: [u32; 3],
    /// The groups to run, if not all. They still see the ids and the counts of the whole grid.
    pub part: Option<Box<GridPart>>,
    /// In the order of the kernel's bindings, each with the index of its binding.
    pub bound: SmallVec<[(usize, Bound<'a>); 6]>,
    /// In the same order.
    pub textures: Vec<Texture>,
    /// Of exactly the size that the kernel declares; or a native kernel's shape and parameters.
    pub push: Cow<'a, [u8]>,
}

impl Launch<'_> {
    pub fn whole(&self) -> GridPart {
        GridPart { first: [0; 3], size: self.groups }
    }
}

/// Launches that are replayed many times, none of which takes textures or bytes for a binding.
pub struct Sequence {
    commands: Vec<Arc<Command<'static>>>,
    /// What the executor has made of them, once it has looked.
    pub prepared: OnceLock<Option<Resource>>,
}

impl Sequence {
    pub(crate) fn new(commands: Vec<Arc<Command<'static>>>) -> Self {
        Self { commands, prepared: OnceLock::new() }
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command<'static>> {
        self.commands.iter().map(|command| &**command)
    }

    pub fn launches(&self) -> impl Iterator<Item = &Launch<'static>> {
        self.commands().filter_map(|command| {
            if let Command::Launch(launch) = command { Some(launch) } else { None }
        })
    }
}

/// Between an area of a hardware image and a range that holds its texels with no gaps.
pub struct ImageCopy<'a> {
    pub image: HardwareImage,
    pub area: Area,
    pub packed: Region<'a>,
    pub to_image: bool,
}

/// No region of a transfer is empty.
pub enum Command<'a> {
    Launch(Launch<'a>),
    Write {
        dst: Region<'a>,
        src: Payload<'a>,
    },
    /// An aligned word, once all earlier commands are complete.
    WriteLast {
        dst: Region<'a>,
        bytes: Cow<'a, [u8]>,
    },
    Read {
        src: Region<'a>,
        dst: Loan,
    },
    /// The regions are of one size, and may overlap.
    Copy {
        dst: Region<'a>,
        src: Region<'a>,
    },
    /// The pattern starts at the region's first byte.
    Fill {
        dst: Region<'a>,
        pattern: Cow<'a, [u8]>,
    },
    CopyImage(ImageCopy<'a>),
    Replay(Arc<Sequence>),
    /// Counts as a read, which brings the object to the device. The executor does nothing.
    Migrate(Backing),
    /// Does nothing; a timed queue stamps it.
    Mark,
    /// To outside use, or back from it.
    HandOver {
        object: Backing,
        outward: bool,
    },
    /// `src` starts at the first row, and has the rows `host` apart.
    WriteRect {
        dst: Rect<'a>,
        src: Payload<'a>,
        host: Pitches,
    },
    ReadRect {
        src: Rect<'a>,
        dst: Loan,
        host: Pitches,
    },
    /// The rects are of one extent, and may overlap.
    CopyRect {
        dst: Rect<'a>,
        src: Rect<'a>,
    },
    /// The pattern starts at each row's first byte.
    FillRect {
        dst: Rect<'a>,
        pattern: Cow<'a, [u8]>,
    },
}

impl Rect<'_> {
    pub(crate) fn is_dense(&self) -> bool {
        self.pitches.is_dense(self.extent)
    }

    fn to_owned(&self) -> Rect<'static> {
        Rect { hull: self.hull.to_owned(), pitches: self.pitches, extent: self.extent }
    }
}

impl Region<'_> {
    pub(crate) fn to_owned(&self) -> Region<'static> {
        Region {
            buffer: Cow::Owned(Buffer::clone(&self.buffer)),
            offset: self.offset,
            size: self.size,
        }
    }
}

impl Command<'_> {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Launch(_) => "launch",
            Self::Write { .. } => "write",
            Self::WriteLast { .. } => "write a value",
            Self::Read { .. } => "read",
            Self::Copy { .. } => "copy",
            Self::Fill { .. } => "fill",
            Self::CopyImage(_) => "copy texels",
            Self::Replay(_) => "replay",
            Self::Migrate(_) => "migrate",
            Self::Mark => "mark",
            Self::HandOver { .. } => "hand over",
            Self::WriteRect { .. } => "write a rect",
            Self::ReadRect { .. } => "read a rect",
            Self::CopyRect { .. } => "copy a rect",
            Self::FillRect { .. } => "fill a rect",
        }
    }

    /// A copy that retains its objects and owns its bytes.
    pub fn to_owned(&self) -> Result<Command<'static>> {
        Ok(match self {
            Self::Launch(launch) => {
                let own = |(binding, bound): &(usize, Bound)| {
                    Ok((
                        *binding,
                        match bound {
                            Bound::Region(region) => Bound::Region(region.to_owned()),
                            Bound::Bytes(bytes) => Bound::Bytes(owned(bytes)?),
                        },
                    ))
                };
                Command::Launch(Launch {
                    kernel: Cow::Owned(Kernel::clone(&launch.kernel)),
                    groups: launch.groups,
                    part: launch.part.clone(),
                    bound: launch.bound.iter().map(own).collect::<Result<_>>()?,
                    textures: launch.textures.clone(),
                    push: owned(&launch.push)?,
                })
            }
            Self::Write { dst, src } => {
                let src = match src {
                    Payload::Bytes(bytes) => Payload::Bytes(owned(bytes)?),
                    Payload::Loan(loan) => Payload::Loan(*loan),
                };
                Command::Write { dst: dst.to_owned(), src }
            }
            Self::Replay(sequence) => Command::Replay(sequence.clone()),
            Self::Migrate(object) => Command::Migrate(object.clone()),
            Self::WriteLast { dst, bytes } => {
                Command::WriteLast { dst: dst.to_owned(), bytes: owned(bytes)? }
            }
            Self::Mark => Command::Mark,
            Self::Read { src, dst } => Command::Read { src: src.to_owned(), dst: *dst },
            Self::Copy { dst, src } => Command::Copy { dst: dst.to_owned(), src: src.to_owned() },
            Self::Fill { dst, pattern } => {
                Command::Fill { dst: dst.to_owned(), pattern: owned(pattern)? }
            }
            Self::WriteRect { dst, src: Payload::Bytes(bytes), host } => {
                let rows = packed(bytes, *host, dst.extent)?;
                Command::WriteRect {
                    dst: dst.to_owned(),
                    src: Payload::Bytes(rows.into()),
                    host: Pitches::packed(dst.extent, 1),
                }
            }
            Self::WriteRect { dst, src: Payload::Loan(loan), host } => {
                Command::WriteRect { dst: dst.to_owned(), src: Payload::Loan(*loan), host: *host }
            }
            Self::CopyImage(ImageCopy { image, area, packed, to_image }) => {
                Command::CopyImage(ImageCopy {
                    image: image.clone(),
                    area: *area,
                    packed: packed.to_owned(),
                    to_image: *to_image,
                })
            }
            Self::HandOver { object, outward } => {
                Command::HandOver { object: object.clone(), outward: *outward }
            }
            Self::ReadRect { src, dst, host } => {
                Command::ReadRect { src: src.to_owned(), dst: *dst, host: *host }
            }
            Self::CopyRect { dst, src } => {
                Command::CopyRect { dst: dst.to_owned(), src: src.to_owned() }
            }
            Self::FillRect { dst, pattern } => {
                Command::FillRect { dst: dst.to_owned(), pattern: owned(pattern)? }
            }
        })
    }

    /// How many bytes of payload [`Self::to_owned`] would copy.
    pub(crate) fn payload_size(&self) -> usize {
        match self {
            Self::Write { src: Payload::Bytes(bytes), .. } => bytes.len(),
            Self::WriteRect { src: Payload::Bytes(_), dst, .. } => {
                dst.extent.iter().product::<u64>() as usize
            }
            _ => 0,
        }
    }
}

fn room_for(size: usize) -> Result<Vec<u8>> {
    let mut room = Vec::new();
    room.try_reserve_exact(size)
        .map_err(|_| error!(OutOfMemory, "no host memory to keep a copy of {size} bytes"))?;
    Ok(room)
}

pub(crate) fn owned(bytes: &[u8]) -> Result<Cow<'static, [u8]>> {
    let mut copy = room_for(bytes.len())?;
    copy.extend_from_slice(bytes);
    Ok(copy.into())
}

/// The rows alone.
fn packed(bytes: &[u8], pitches: Pitches, extent: Extent) -> Result<Vec<u8>> {
    let (hull, size) = (&bytes[..pitches.reach(extent) as usize], extent.iter().product::<u64>());
    let mut rows = room_for(size as usize)?;
    // SAFETY: the hull has every row.
    unsafe { append_rows(hull.as_ptr(), pitches, extent, &mut rows) };
    Ok(rows)
}
