use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::HDR_FORMAT;
use glam::UVec2;
use wgpu::TextureViewDimension;

const DIFFUSE_SIDE: u32 = 16;
/// The side of the roughest level.
const ROUGHEST_SIDE: u32 = 8;

/// Prefiltered surroundings, for the probes or for the environment.
#[derive(Debug)]
pub struct CubeMaps {
    /// Rougher with each level.
    pub specular: Texture,
    /// The cosine-weighted mean radiance around each normal.
    pub diffuse: Texture,
    /// Holds one cube's plain faces and mip levels while it is filtered.
    pub unfiltered: Texture,
}

impl CubeMaps {
    pub fn new(gpu: &Gpu, count: u32, side: u32) -> Result<Self, GpuError> {
        let side = if count == 0 { ROUGHEST_SIDE } else { side };
        // OpenGL takes six layers for a single cube and not an array.
        let array = |label, side| TextureSpec {
            layers: 6 * count.max(2),
            dimension: TextureViewDimension::CubeArray,
            ..TextureSpec::target(label, UVec2::splat(side), HDR_FORMAT)
        };
        let single =
            TextureSpec { layers: 6, dimension: TextureViewDimension::Cube, ..array("unfiltered cube map", side) };
        Ok(Self {
            specular: TextureSpec { levels: (side / ROUGHEST_SIDE).ilog2() + 1, ..array("specular cube maps", side) }
                .create(gpu)?,
            diffuse: array("diffuse cube maps", DIFFUSE_SIDE).create(gpu)?,
            unfiltered: TextureSpec { levels: side.ilog2() + 1, ..single }.create(gpu)?,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.specular.bytes() + self.diffuse.bytes() + self.unfiltered.bytes()
    }

    pub fn last_level(&self) -> u32 {
        self.specular.texture.mip_level_count() - 1
    }
}
