//! The depth texture that all shadows share, and the record of each tile in it.

use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::{CachedTexture, Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::formats::DEPTH_FORMAT;
use crate::render::interface::records;
use crate::visibility::shadows::Tile;
use glam::UVec2;

#[derive(Debug)]
pub struct ShadowAtlas {
    /// None while no light casts a shadow.
    texture: Option<Texture>,
    /// Laid out as the atlas is, with the still casters alone. Made when something first moves in a still light.
    cache: CachedTexture,
    tiles: GrowingBuffer,
    tile_count: usize,
}

impl ShadowAtlas {
    pub fn new(gpu: &Gpu) -> Self {
        let tiles = GrowingBuffer::new(gpu, "shadow tiles", wgpu::BufferUsages::STORAGE);
        Self { texture: None, cache: CachedTexture::default(), tiles, tile_count: 0 }
    }

    /// In texels.
    pub fn side(&self) -> Option<u32> {
        self.texture.as_ref().map(|texture| texture.size().x)
    }

    /// Replaces the atlas by an empty one of this side, or by none.
    pub fn resize(&mut self, gpu: &Gpu, side: Option<u32>) -> Result<(), GpuError> {
        self.texture = side.map(|side| spec("shadow atlas", side).create(gpu)).transpose()?;
        self.cache = CachedTexture::default();
        self.tile_count = 0;
        Ok(())
    }

    pub fn texture(&self) -> Option<&Texture> {
        self.texture.as_ref()
    }

    pub fn cache(&mut self, gpu: &Gpu) -> Result<Texture, GpuError> {
        self.cache.get(gpu, spec("shadow cache", self.side().unwrap_or(1)))
    }

    pub fn upload_tiles(&mut self, gpu: &Gpu, tiles: &[Tile]) -> Result<(), GpuError> {
        let atlas_side = self.side().unwrap_or(1) as f32;
        self.tile_count = tiles.len();
        self.tiles.reserve(gpu, (tiles.len() * size_of::<records::ShadowTile>()) as u64)?;
        self.tiles.write_each_at(gpu, 0, tiles.iter().map(|tile| record_of(tile, atlas_side)));
        Ok(())
    }

    pub fn tiles(&self) -> wgpu::BindingResource<'_> {
        self.tiles.binding()
    }

    pub fn tile_count(&self) -> usize {
        self.tile_count
    }

    pub fn bytes(&self) -> u64 {
        self.texture.as_ref().map_or(0, Texture::bytes) + self.cache.bytes()
    }
}

fn spec(label: &'static str, side: u32) -> TextureSpec {
    TextureSpec::target(label, UVec2::splat(side), DEPTH_FORMAT)
}

fn record_of(tile: &Tile, atlas_side: f32) -> records::ShadowTile {
    let half_side = 0.5 * tile.side_texels as f32;
    records::ShadowTile {
        clip_from_offset: tile.view.clip_from_offset().to_cols_array(),
        eye: tile.view.eye,
        texel_size: tile.view.half_extent.y / half_side,
        forward: tile.view.forward,
        strength: tile.strength,
        center_uv: (tile.origin_texels.as_vec2() + half_side) / atlas_side,
        half_size_uv: half_side / atlas_side,
        count: tile.count,
    }
}
