//! What a client and its worker say to each other.
//!
//! On the control channel, [`Order`]s go one way without replies, and [`Report`]s come back. On each other channel a
//! [`Request`] gets a `Result`, so that slow work and bulk data hold up nothing else.

use crate::greeting::Ticket;
use gpuproxy_core::command::GridPart;
use gpuproxy_core::executor::{Marks, Standing};
use gpuproxy_core::image::{Area, ImageShape, Sampler};
use gpuproxy_core::native::NativeFormat;
use gpuproxy_core::rect::{Extent, Pitches};
use gpuproxy_core::{DeviceInfo, Error, clock};
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};
use smallvec::SmallVec;

/// To be raised with any change to what is sent, core's own types included.
pub const VERSION: u32 = 3;
/// That a client has in one session, besides its control channel.
pub const MAX_CALL_CHANNELS: usize = 64;
/// How many other sessions' workers can reach into one at once. Each has two channels.
pub const MAX_GUESTS: usize = 64;

/// Creating memory is answered with this much credit, or with none. Buffers within it need no call, since the server
/// keeps enough in reserve that they cannot fail.
pub const CREDIT: u64 = 16 << 20;
/// The least that a buffer takes of that.
pub const MIN_CHARGE: u64 = 64 << 10;

/// A larger read is a call, so that its bytes delay no report.
pub const MAX_FETCHED_BYTES: u64 = 32 << 10;

/// Of an object. The client chooses it.
pub type Id = u64;
/// A view of an object's texels.
pub type Image = (ImageShape, Id);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    pub buffer: Id,
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Rows {
    pub hull: Span,
    pub pitches: Pitches,
    pub extent: Extent,
}

impl From<Span> for Rows {
    fn from(hull: Span) -> Self {
        let extent = [hull.size, 1, 1];
        Self { hull, pitches: Pitches::packed(extent, 1), extent }
    }
}

impl Rows {
    pub fn bytes(&self) -> u64 {
        self.extent.into_iter().fold(1, u64::saturating_mul)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Direction {
    ToServer,
    FromServer,
}

#[derive(Serialize, Deserialize)]
pub enum Bound<'a> {
    Span(Span),
    Bytes(#[serde(borrow)] &'a Bytes),
}

#[derive(Serialize, Deserialize)]
pub struct Launch<'a> {
    pub kernel: Id,
    pub groups: [u32; 3],
    pub part: Option<GridPart>,
    #[serde(borrow)]
    pub bound: SmallVec<[(usize, Bound<'a>); 6]>,
    pub textures: Vec<(usize, Option<Image>, Sampler)>,
    pub push: &'a Bytes,
}

/// Core's commands, with ids for objects.
#[derive(Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "the large one is the common one")]
pub enum Command<'a> {
    Launch(#[serde(borrow)] Launch<'a>),
    /// The rows' bytes, with no gaps.
    Write(Rows, &'a Bytes),
    WriteLast(Span, &'a Bytes),
    Copy {
        dst: Span,
        src: Span,
    },
    CopyRect {
        dst: Rows,
        src: Rows,
    },
    Fill(Span, &'a Bytes),
    FillRect(Rows, &'a Bytes),
    CopyImage {
        image: Id,
        area: Area,
        packed: Span,
        to_image: bool,
    },
    HandOver {
        object: Id,
        outward: bool,
    },
    Mark,
}

#[derive(Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "the large one is the common one")]
pub enum Order<'a> {
    CreateStream {
        stream: Id,
        priority: i32,
        timed: bool,
    },
    /// Within the credit that the last call to create memory gave.
    CreateBuffer {
        id: Id,
        size: u64,
    },
    Release(Id),
    /// The times of a timed one are reported with the stream's next point.
    Issue {
        stream: Id,
        timed: bool,
        #[serde(borrow)]
        command: Command<'a>,
    },
    SetPaced {
        stream: Id,
        is_paced: bool,
    },
    /// The marks are the client's: a count of points for each timeline.
    Follow {
        stream: Id,
        marks: Marks,
    },
    /// Adds a point to a timeline, which is reached after what the stream has been given.
    Point {
        stream: Id,
        timeline: u8,
        /// To be read first, and reported with the point.
        fetch: Option<Span>,
    },
    /// Has the worker look for another of the client's sessions among the servers that it trusts.
    Meet {
        peer: Id,
        ticket: Ticket,
        /// For points, and for data.
        channels: [u32; 2],
    },
    /// Ends a channel that another session's worker has in this one.
    Dismiss(u32),
    /// Holds the stream until that session has reached the marks, as it or a verdict tells.
    Await {
        stream: Id,
        gate: Id,
        peer: Id,
        marks: Marks,
        /// How many of that session's orders come first.
        after: u64,
    },
    /// A stream whose marks will never be reached drops its commands.
    Verdict {
        gate: Id,
        is_reached: bool,
    },
    /// It runs commands again.
    Revive(Id),
    Show(Dated),
    Close,
}

/// With the time on the clock that its deadline is by.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Dated(Standing, u64);

impl Dated {
    pub fn now(standing: Standing) -> Self {
        Self(standing, clock::now())
    }

    pub fn on_own_clock(self) -> Standing {
        self.0.shifted(self.1, clock::now())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Opened {
    pub info: DeviceInfo,
    pub has_peers: bool,
    pub rivals: Dated,
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    /// `times` and `now` are on the server's clock.
    Reached {
        timeline: u8,
        points: u64,
        times: Vec<u64>,
        /// For each of those points that fetches. `None` where the read would have held up other orders.
        fetched: Vec<Option<ByteBuf>>,
        now: u64,
    },
    /// What the device's other clients want of it.
    Rivals(Dated),
    Lost(Error),
}

#[derive(Serialize, Deserialize)]
pub struct Source<'a> {
    pub format: NativeFormat,
    pub bytes: &'a Bytes,
    pub options: &'a str,
    pub headers: Vec<(&'a str, &'a Bytes)>,
    pub compile_only: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Call<'a> {
    Devices {
        backend: &'a str,
    },
    Open {
        backend: &'a str,
        index: usize,
    },
    CreateBuffer {
        id: Id,
        size: u64,
    },
    HasImage(ImageShape),
    CreateImage(Id, ImageShape),
    CreateKernel {
        id: Id,
        words: &'a Bytes,
        entry: &'a str,
        confined: bool,
    },
    Build(Id, Source<'a>),
    Link {
        id: Id,
        objects: Vec<Id>,
        options: &'a str,
    },
    Binary(Id),
    CreateNativeKernel {
        id: Id,
        module: Id,
        entry: &'a str,
        workgroup_size: [u32; 3],
    },
    CanSlice(Id, Launch<'a>),
    /// For a command that the device may refuse.
    Try(Id, Command<'a>),
    /// Writes the rows from a slot of the channel's window.
    Put {
        stream: Id,
        rows: Rows,
        slot: u8,
    },
    /// Reads them into one, after all that the stream has been given.
    Get {
        stream: Id,
        rows: Rows,
        slot: u8,
    },
    /// Makes host memory that both ends map. Its descriptor comes before the answer.
    Share {
        id: Id,
        size: u64,
    },
    /// Moves the rows from such memory or to it, and is answered when that is complete.
    Move {
        stream: Id,
        rows: Rows,
        /// The same extent, in the shared memory.
        shared: (Id, u64, Pitches),
        direction: Direction,
    },
    AwaitUses {
        object: Id,
        writes: bool,
    },
    AwaitPoints(Marks),
    /// Copies from another session's buffer. The answer says whether that session could be reached.
    Pull {
        peer: Id,
        /// How many of that session's orders come first.
        after: u64,
        /// Each with a stream of its session.
        dst: (Id, Span),
        src: (Id, Span),
    },
}

#[derive(Serialize, Deserialize)]
pub struct Request<'a> {
    /// How many orders come before it.
    pub after: u64,
    #[serde(borrow)]
    pub call: Call<'a>,
}
