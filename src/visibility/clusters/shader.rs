//! What a shader needs in order to read the cluster lists.

use super::grid::ClusterGrid;
use crate::geometry::View;
use glam::UVec3;

/// A [`ClusterGrid`] as a shader reads it. Its bytes are those of the WGSL struct `ClusterGrid`.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ClusterGridUniform {
    size: UVec3,
    is_orthographic: u32,
    near: f32,
    first_slice: f32,
    slice_scale: f32,
    has_own_ends: u32,
}

impl ClusterGridUniform {
    /// WGSL that finds a point's lights, decals and probes in [`ClusterLists::words`](super::ClusterLists::words).
    ///
    /// Put it before your own shader. Its first lines say how to use it, and `examples/own_lighting.rs` does so.
    pub const WGSL: &str = include_str!("../../../shaders/standalone/cluster_lists.wgsl");

    /// Describes a grid. `view` is the one that its lists were built for.
    pub fn new(grid: &ClusterGrid, view: &View) -> Self {
        let depths = grid.slice_depths();
        // Nothing has been built yet.
        let (Some(&first_slice), Some(&far)) = (depths.get(1), depths.last()) else { return Self::default() };
        let slices = depths.len() - 1;
        let slice_scale = if view.orthographic {
            slices as f32 / (far - view.near)
        } else if slices == 1 {
            // Any scale will do: it only has to tell the one slice from what lies beyond it.
            1.0
        } else {
            let doublings = (f64::from(far) / f64::from(first_slice)).log2();
            ((slices - 1) as f64 / doublings) as f32
        };
        Self {
            size: grid.size().into(),
            is_orthographic: view.orthographic.into(),
            near: view.near,
            first_slice,
            slice_scale,
            has_own_ends: 0,
        }
    }

    /// For lists that lie in any order, so that each cluster has a fourth offset for its end.
    #[cfg(feature = "render")]
    pub(crate) fn with_own_ends(self) -> Self {
        Self { has_own_ends: 1, ..self }
    }

    /// Its bytes, for a uniform buffer.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }

    #[cfg(all(test, feature = "render"))]
    pub(crate) const FIELD_OFFSETS: [(&str, usize); 6] = [
        ("size", std::mem::offset_of!(Self, size)),
        ("is_orthographic", std::mem::offset_of!(Self, is_orthographic)),
        ("near", std::mem::offset_of!(Self, near)),
        ("first_slice", std::mem::offset_of!(Self, first_slice)),
        ("slice_scale", std::mem::offset_of!(Self, slice_scale)),
        ("has_own_ends", std::mem::offset_of!(Self, has_own_ends)),
    ];
}
