//! Reads accessors of any component type, with every offset checked.

use super::container::Container;
use super::lookup;
use crate::import::Fault;

/// An accessor with no buffer view may claim any count, so there has to be a limit.
const MAX_ELEMENTS: usize = 1 << 28;
const MAX_ELEMENTS_WITHOUT_VIEW: usize = 1 << 22;

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32, place: &str) -> Result<Self, Fault> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Fault::new(place, format!("{code} is not a glTF component type"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// `bytes` has [`Component::size`] bytes. An `f64` holds every type exactly.
    fn read(self, bytes: &[u8], normalized: bool) -> f64 {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
        let (value, one) = match self {
            Self::I8 => ((bits as i8).into(), 127.0),
            Self::U8 => (bits.into(), 255.0),
            Self::I16 => ((bits as i16).into(), 32_767.0),
            Self::U16 => (bits.into(), 65_535.0),
            Self::U32 => (bits.into(), u32::MAX.into()),
            Self::F32 => return f32::from_bits(bits).into(),
        };
        if normalized { f64::max(value / one, -1.0) } else { value }
    }
}

/// Evenly spaced elements in a buffer view.
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    size: usize,
}

impl Elements<'_> {
    fn get(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..self.size]
    }
}

impl Container<'_> {
    /// Reads up to `N` components of each element; `missing` supplies those that it lacks.
    pub fn floats<const N: usize>(&self, index: usize, user: &str, missing: [f32; N]) -> Result<Vec<[f32; N]>, Fault> {
        let values = self.read(index, user, missing, |value| value as f32)?;
        match values.iter().position(|value| !value.iter().all(|component| component.is_finite())) {
            Some(element) => {
                Err(Fault::new(format!("accessors[{index}]"), format!("element {element} is not a finite number")))
            }
            None => Ok(values),
        }
    }

    pub fn indices(&self, index: usize, user: &str) -> Result<Vec<u32>, Fault> {
        let (accessor, place) =
            (lookup(&self.document.accessors, "accessors", index, user)?, format!("accessors[{index}]"));
        if !matches!(
            Component::from_code(accessor.component_type, &place)?,
            Component::U8 | Component::U16 | Component::U32
        ) {
            return Err(Fault::new(place, "indices must be unsigned integers"));
        }
        Ok(self.read(index, user, [0], |value| value as u32)?.into_flattened())
    }

    fn read<T: Copy, const N: usize>(
        &self,
        index: usize,
        user: &str,
        missing: [T; N],
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<[T; N]>, Fault> {
        let (accessor, place) =
            (lookup(&self.document.accessors, "accessors", index, user)?, format!("accessors[{index}]"));
        let component = Component::from_code(accessor.component_type, &place)?;
        let width =
            ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|name| *name == accessor.element_type).map(|i| i + 1);
        // Only a colour may be one component short.
        let width = width.filter(|&width| width == N || (N, width) == (4, 3));
        let width =
            width.ok_or_else(|| Fault::new(&place, format!("{user} cannot use the type {}", accessor.element_type)))?;
        let limit = if accessor.buffer_view.is_some() { MAX_ELEMENTS } else { MAX_ELEMENTS_WITHOUT_VIEW };
        if accessor.count > limit {
            return Err(Fault::new(place, format!("it has {} elements, and the limit is {limit}", accessor.count)));
        }

        let size = width * component.size();
        let decode = |bytes: &[u8]| {
            let mut element = missing;
            for (out, bytes) in element.iter_mut().zip(bytes.chunks(component.size())) {
                *out = convert(component.read(bytes, accessor.normalized));
            }
            element
        };
        let mut values: Vec<_> = match accessor.buffer_view {
            Some(view) => {
                let elements = self.elements(view, accessor.byte_offset, accessor.count, size, &place)?;
                (0..accessor.count).map(|i| decode(elements.get(i))).collect()
            }
            None => vec![decode(&[0; 16][..size]); accessor.count],
        };
        if let Some(sparse) = &accessor.sparse {
            let index_type = Component::from_code(sparse.indices.component_type, &place)?;
            let part = |part: &super::json::SparsePart, size| {
                self.elements(part.buffer_view, part.byte_offset, sparse.count, size, &place)
            };
            let (targets, replacements) = (part(&sparse.indices, index_type.size())?, part(&sparse.values, size)?);
            for i in 0..sparse.count {
                let target = values.get_mut(index_type.read(targets.get(i), false) as usize);
                *target.ok_or_else(|| Fault::new(&place, "a sparse index is past its end"))? =
                    decode(replacements.get(i));
            }
        }
        Ok(values)
    }

    fn elements(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        size: usize,
        place: &str,
    ) -> Result<Elements<'_>, Fault> {
        let (bytes, stride) = self.view(view, place)?;
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(Fault::new(place, format!("its elements are larger than the stride of bufferViews[{view}]")));
        }
        let needed = count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size));
        let bytes = needed.and_then(|needed| bytes.get(offset..)?.get(..needed));
        let bytes = bytes.ok_or_else(|| Fault::new(place, format!("it runs past the end of bufferViews[{view}]")))?;
        Ok(Elements { bytes, stride, size })
    }
}
