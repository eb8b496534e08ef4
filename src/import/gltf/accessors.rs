//! Reads accessors of any component type, with every offset checked.

use super::container::Container;
use super::json::{self, Whole};
use super::lookup;
use crate::import::{Fault, limits};
use std::borrow::Cow;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: Whole, place: &str) -> Result<Self, Fault> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Fault::new(place, format!("{code} is not a glTF component type"))),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The component at the start of `bytes`, or zero if they end before it.
    fn bits(self, bytes: &[u8]) -> u32 {
        match (self.size(), bytes) {
            (4, &[a, b, c, d, ..]) => u32::from_le_bytes([a, b, c, d]),
            (2, &[a, b, ..]) => u16::from_le_bytes([a, b]).into(),
            (1, &[a, ..]) => a.into(),
            _ => 0,
        }
    }

    fn number(self, bits: u32, normalized: bool) -> f32 {
        let (value, one) = match self {
            Self::I8 => ((bits as i8).into(), 127.0),
            Self::U8 => (bits as f32, 255.0),
            Self::I16 => ((bits as i16).into(), 32_767.0),
            Self::U16 => (bits as f32, 65_535.0),
            Self::U32 => (bits as f32, u32::MAX as f32),
            Self::F32 => return f32::from_bits(bits),
        };
        if normalized { f32::max(value / one, -1.0) } else { value }
    }
}

/// An accessor whose elements all lie within its bytes. Any one can be read without the rest.
pub struct Accessor<'a> {
    index: Whole,
    /// Empty, with a stride of zero, where every element is zero.
    bytes: Cow<'a, [u8]>,
    stride: usize,
    component: Component,
    /// The elements that a sparse accessor replaces, in order.
    replaced: Vec<(usize, &'a [u8])>,
    pub normalized: bool,
    pub width: usize,
    pub count: usize,
}

impl Accessor<'_> {
    pub fn packed(index: Whole, bytes: Vec<u8>, component: Component, width: usize, normalized: bool) -> Self {
        let stride = width * component.size();
        let count = bytes.len() / stride;
        Self { index, bytes: bytes.into(), stride, component, replaced: Vec::new(), normalized, width, count }
    }

    /// Whether it has no data at all, so that every element is zero.
    pub fn is_blank(&self) -> bool {
        self.bytes.is_empty() && self.replaced.is_empty()
    }

    fn fault(&self, problem: impl ToString) -> Fault {
        Fault::new(format!("accessors[{}]", self.index), problem)
    }

    /// Refuses elements with a number of components that `user` has no use for.
    pub fn of_width(self, widths: RangeInclusive<usize>, user: &str) -> Result<Self, Fault> {
        match widths.contains(&self.width) {
            true => Ok(self),
            false => {
                Err(self.fault(format!("its type has {} components, and {user} needs {}", self.width, widths.end())))
            }
        }
    }

    fn element(&self, element: usize) -> &[u8] {
        match self.replaced.binary_search_by_key(&element, |&(replaced, _)| replaced) {
            Ok(found) => self.replaced[found].1,
            Err(_) => &self.bytes[element * self.stride..],
        }
    }

    /// Overwrites as many of `numbers` as an element has. `element` is below `count`.
    pub fn read_into(&self, element: usize, numbers: &mut [f32]) -> Result<(), Fault> {
        let bytes = self.element(element);
        for (component, number) in numbers.iter_mut().take(self.width).enumerate() {
            let bits = self.component.bits(bytes.get(component * self.component.size()..).unwrap_or_default());
            *number = self.component.number(bits, self.normalized);
            if !number.is_finite() {
                return Err(self.fault(format!("element {element} is not a finite number")));
            }
        }
        Ok(())
    }

    /// A component that the element lacks is one, as a colour's alpha is.
    pub fn get<const N: usize>(&self, element: usize) -> Result<[f32; N], Fault> {
        let mut numbers = [1.0; N];
        self.read_into(element, &mut numbers).map(|()| numbers)
    }

    /// Every component of every element.
    pub fn numbers(&self) -> Result<Vec<f32>, Fault> {
        let mut numbers = vec![0.0; self.count * self.width];
        numbers.chunks_mut(self.width).enumerate().try_for_each(|(element, out)| self.read_into(element, out))?;
        Ok(numbers)
    }
}

impl json::Document {
    /// The counts of an accessor's elements and of their components, before any data is at hand.
    pub fn shape_of(&self, index: Whole, user: &str) -> Result<(u64, u64), Fault> {
        let accessor = lookup(&self.accessors, "accessors", index, user)?;
        limits::check(accessor.count.0 as u64, "elements", limits::ACCESSOR_ELEMENTS)
            .map_err(|problem| Fault::new(format!("accessors[{index}]"), problem))?;
        Ok((accessor.count.0 as u64, accessor.element_type.width() as u64))
    }
}

impl Container<'_> {
    pub fn indices(&self, index: Whole, user: &str) -> Result<Vec<u32>, Fault> {
        let (stated, place) =
            (lookup(&self.document.accessors, "accessors", index, user)?, format!("accessors[{index}]"));
        let component = Component::from_code(stated.component_type, &place)?;
        if !matches!(component, Component::U8 | Component::U16 | Component::U32) {
            return Err(Fault::new(place, "indices must be unsigned integers"));
        }
        let accessor = self.accessor(index, user)?.of_width(1..=1, "a list of indices")?;
        Ok((0..accessor.count).map(|element| component.bits(accessor.element(element))).collect())
    }

    pub fn accessor(&self, index: Whole, user: &str) -> Result<Accessor<'_>, Fault> {
        let (count, width) = self.document.shape_of(index, user)?;
        let (stated, place) = (&self.document.accessors[index.0], format!("accessors[{index}]"));
        let (component, width) = (Component::from_code(stated.component_type, &place)?, width as usize);
        let size = width * component.size();
        let (bytes, stride) = match stated.buffer_view {
            Some(view) => self.elements(view, stated.byte_offset, stated.count, size, &place)?,
            None => limits::check(count, "elements and no buffer view", limits::ACCESSOR_ELEMENTS_WITHOUT_VIEW)
                .map(|()| Default::default())
                .map_err(|problem| Fault::new(&place, problem))?,
        };
        let (count, mut replaced) = (stated.count.0, Vec::new());
        if let Some(sparse) = &stated.sparse {
            let index_type = Component::from_code(sparse.indices.component_type, &place)?;
            let part = |part: &json::SparsePart, size| {
                let (bytes, stride) = self.elements(part.buffer_view, part.byte_offset, sparse.count, size, &place)?;
                Ok(bytes.chunks(stride))
            };
            let targets = part(&sparse.indices, index_type.size())?.map(|bytes| index_type.bits(bytes) as usize);
            replaced.extend(targets.zip(part(&sparse.values, size)?).take(count + 1));
            replaced.sort_by_key(|&(element, _)| element);
            if replaced.last().is_some_and(|&(element, _)| element >= count) {
                return Err(Fault::new(place, "a sparse index is past its end"));
            }
        }
        Ok(Accessor {
            index,
            bytes: bytes.into(),
            stride,
            component,
            replaced,
            normalized: stated.normalized,
            width,
            count,
        })
    }

    /// The bytes of evenly spaced elements in a buffer view, and their stride.
    fn elements(
        &self,
        view: Whole,
        offset: Whole,
        count: Whole,
        size: usize,
        place: &str,
    ) -> Result<(&[u8], usize), Fault> {
        let (bytes, stride) = self.view(view, place)?;
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(Fault::new(place, format!("its elements are larger than the stride of bufferViews[{view}]")));
        }
        let needed = count.0.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size));
        let bytes = needed.and_then(|needed| bytes.get(offset.0..)?.get(..needed));
        Ok((bytes.ok_or_else(|| Fault::new(place, format!("it runs past the end of bufferViews[{view}]")))?, stride))
    }
}
