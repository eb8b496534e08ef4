//! `KHR_draco_mesh_compression`.

use super::accessors::{Accessor, Component};
use super::json::Whole;
use crate::import::guard::guarded;
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointIndex};

/// The stream's own counts often differ a little from those of the accessors, which the budget went by.
const SLACK: u64 = 4;
const MOST_BYTES_PER_VERTEX: u64 = 256;

pub struct Stream(draco_core::Mesh);

impl Stream {
    /// `stated_count` is the larger of the primitive's counts of vertices and of indices.
    pub fn decode(bytes: &[u8], stated_count: u64) -> Result<Self, String> {
        let most = SLACK * stated_count + 1024;
        let limits = DecodeLimits::default().with_max_points(most).with_max_faces(most / 3);
        let limits = limits.with_max_decoded_bytes(limits.max_decoded_bytes.min(MOST_BYTES_PER_VERTEX * most));
        let mut mesh = draco_core::Mesh::new();
        let mut buffer = DecoderBuffer::new(bytes).with_limits(limits);
        guarded(|| MeshDecoder::new().decode(&mut buffer, &mut mesh).map_err(|error| error.to_string()))?;
        if mesh.num_points() as u64 > most {
            return Err(format!("it has {} vertices, far more than its accessors say", mesh.num_points()));
        }
        Ok(Self(mesh))
    }

    /// None for a cloud of points.
    pub fn indices(&self) -> Option<Vec<u32>> {
        (self.0.num_faces() > 0).then(|| self.0.faces().as_flattened().iter().map(|point| point.0).collect())
    }

    /// `index` and `normalized` are those of the accessor that the attribute stands for.
    pub fn attribute(&self, id: Whole, index: Whole, normalized: bool) -> Option<Accessor<'static>> {
        let attribute = self.0.attribute_by_unique_id(id.0.try_into().ok()?)?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Int32 | DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return None,
        };
        let width = Some(attribute.num_components().into()).filter(|width| (1..=4).contains(width))?;
        let (stride, mut bytes) = (usize::try_from(attribute.byte_stride()).ok()?, Vec::new());
        for point in 0..self.0.num_points() as u32 {
            let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
            bytes.extend_from_slice(attribute.buffer().data().get(start..)?.get(..width * component.size())?);
        }
        Some(Accessor::packed(index, bytes, component, width, normalized))
    }
}
