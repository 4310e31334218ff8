//! Core's values as the protocol's.

use super::executor::Object;
use crate::protocol::{self, Rows, Span};
use gpuproxy_core::command::{Bound, Launch, Rect, Region, Texture};
use serde_bytes::Bytes;

pub fn span(region: &Region) -> Span {
    Span {
        buffer: Object::of(region.buffer.resource()).id,
        offset: region.offset,
        size: region.size,
    }
}

pub fn rows(rect: &Rect) -> Rows {
    Rows { hull: span(&rect.hull), pitches: rect.pitches, extent: rect.extent }
}

pub fn launch<'a>(launch: &'a Launch) -> protocol::Launch<'a> {
    let bound = |(binding, bound): &'a (usize, Bound)| match bound {
        Bound::Region(region) => (*binding, protocol::Bound::Span(span(region))),
        Bound::Bytes(bytes) => (*binding, protocol::Bound::Bytes(Bytes::new(bytes))),
    };
    let texture = |Texture { binding, image, sampler }: &Texture| {
        let image = image.as_ref().map(|it| (*it.shape(), Object::of(it.backing().resource()).id));
        (*binding, image, *sampler)
    };
    protocol::Launch {
        kernel: Object::of(launch.kernel.resource()).id,
        groups: launch.groups,
        part: launch.part.as_deref().copied(),
        bound: launch.bound.iter().map(bound).collect(),
        textures: launch.textures.iter().map(texture).collect(),
        push: Bytes::new(&launch.push),
    }
}
