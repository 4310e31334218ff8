//! Arrays in numpy's format.

use super::array::{Array, Shape, swap_bytes};
use super::element::{Element, with_type};
use anyhow::{Result, bail, ensure};
use bytes::Bytes;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriterBuilder};

impl Array {
    pub(super) fn from_npy(file: Bytes) -> Result<Self> {
        let mut rest = &file[..];
        let header = NpyHeader::from_reader(&mut rest)?;
        let DType::Plain(plain) = header.dtype() else { bail!("it holds records, not numbers") };
        let letter = match plain.type_char() {
            TypeChar::Bool | TypeChar::Uint => 'u',
            TypeChar::Int => 'i',
            TypeChar::Float => 'f',
            _ => bail!("it holds {plain}, not integers or real numbers"),
        };
        let element = Element::named(&format!("{letter}{}", plain.size_field().saturating_mul(8)))?;
        let axes = header.shape().iter().map(|&length| length as usize).collect();
        let shape = Shape { element, axes };
        ensure!(
            rest.len() == shape.bytes()?,
            "it has {} bytes of data, which {shape} has not",
            rest.len()
        );
        let mut bytes = file.slice_ref(rest);
        if plain.endianness() == Endianness::Big {
            let mut swapped = bytes.to_vec();
            swap_bytes(&mut swapped, element);
            bytes = swapped.into();
        }
        let array = Self { shape, bytes };
        Ok(if header.order() == Order::Fortran { array.with_last_axis_innermost() } else { array })
    }

    fn with_last_axis_innermost(self) -> Self {
        let size = self.shape.element.size();
        let mut bytes = vec![0; self.bytes.len()];
        for (index, element) in self.bytes.chunks(size).enumerate() {
            let step = |(place, rest), length| (place * length + rest % length, rest / length);
            let (place, _) = self.shape.axes.iter().copied().fold((0, index), step);
            bytes[place * size..][..size].copy_from_slice(element);
        }
        Self { bytes: bytes.into(), ..self }
    }

    pub(super) fn to_npy(&self) -> Result<Vec<u8>> {
        let (mut file, axes) =
            (Vec::new(), Vec::from_iter(self.shape.axes.iter().map(|&length| length as u64)));
        with_type!(self.shape.element, T => {
            let mut writer = npyz::WriteOptions::<T>::new().default_dtype().shape(&axes).writer(&mut file).begin_nd()?;
            writer.extend(self.bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>))?;
            writer.finish()?;
        });
        Ok(file)
    }
}
