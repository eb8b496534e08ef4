//! Whether the GPU culls a view's opaque objects, and how.

use super::request::{Purpose, ViewRequest};
use super::summary::GpuSceneSummary;
use crate::render::interface::constants::{MAX_PYRAMID_LEVELS, PYRAMID_TEXEL_PIXELS, PYRAMID_TILE_LEVELS};
use crate::render::interface::records;
use crate::scene::Culling;
use crate::visibility::DrawList;
use glam::UVec2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GpuCulling {
    /// Against the frustum.
    Frustum,
    /// Against the depth pyramid too.
    Occlusion,
}

impl GpuCulling {
    /// None if the CPU's list is drawn as it is.
    pub fn of(summary: &GpuSceneSummary, request: &ViewRequest) -> Option<Self> {
        let settings = &request.settings;
        if !summary.can_cull_objects || request.purpose == Purpose::Voxels {
            return None;
        }
        // A pyramid that missed some samples could hide what shows in those.
        if settings.occlusion_culling && (settings.msaa == 1 || summary.can_read_depth_samples) {
            return Some(Self::Occlusion);
        }
        (settings.culling == Culling::Gpu).then_some(Self::Frustum)
    }

    /// `size` is the picture's, in pixels.
    pub fn record(self, draws: &DrawList, size: UVec2) -> records::Culling {
        let mut record = records::Culling {
            candidate_count: draws.opaque_object_count() as u32,
            instance_count: draws.objects().len() as u32,
            draw_count: draws.opaque().len() as u32,
            ..Default::default()
        };
        if self == Self::Frustum {
            return record;
        }
        let mut level = records::PyramidLevel {
            size: size.map(|pixels| pixels.div_ceil(PYRAMID_TEXEL_PIXELS)),
            ..Default::default()
        };
        for count in 1..=MAX_PYRAMID_LEVELS {
            record.pyramid_levels[count as usize - 1] = level;
            record.pyramid_level_count = count;
            if count >= PYRAMID_TILE_LEVELS && level.size == UVec2::ONE {
                break;
            }
            level.first_texel += level.size.element_product();
            level.size = (level.size + 1) / 2;
        }
        record
    }
}

impl records::Culling {
    pub fn pyramid_texel_count(&self) -> usize {
        let levels = &self.pyramid_levels[..self.pyramid_level_count as usize];
        levels.iter().map(|level| level.size.element_product() as usize).sum()
    }

    /// One for each 64 candidates, and for the place after the last.
    pub fn mark_count(&self) -> u32 {
        self.candidate_count / 64 + 1
    }
}
