//! The terrain's heights, its slopes, and the one patch that it is drawn with.

use super::materials::Materials;
use crate::gpu::bindings::BindGroup;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::Context;
use crate::render::interface::formats::PATCH_SLOT;
use crate::render::plan::terrain_place;
use crate::scene::Terrain;
use crate::spatial::HeightMap;
use crate::spatial::raster::Raster;
use crate::visibility::terrain::patch_indices;
use glam::{UVec2, Vec2};
use half::f16;
use std::ops::Range;
use std::sync::Arc;
use wgpu::{BindingResource, BufferUsages, TextureFormat};

#[derive(Debug)]
pub struct GpuTerrain {
    /// Every view binds this, even without a terrain.
    place: GrowingBuffer,
    uploaded: Option<Uploaded>,
}

#[derive(Debug)]
struct Uploaded {
    images: MapImages,
    textures: BindGroup,
    indices: GrowingBuffer,
    index_count: u32,
}

#[derive(Debug)]
struct MapImages {
    map: Arc<HeightMap>,
    /// See shaders/lib/height_map.wgsl.
    heights: Texture,
    slopes: Texture,
}

impl MapImages {
    fn upload(gpu: &Gpu, map: &Arc<HeightMap>) -> Result<Self, GpuError> {
        let heights = TextureSpec::uploaded("terrain's height map", map.size(), TextureFormat::Rg8Unorm).create(gpu)?;
        heights.upload(gpu, 0, 0, map.samples());
        Ok(Self { map: map.clone(), heights, slopes: upload_slopes(gpu, map)? })
    }
}

impl GpuTerrain {
    pub fn new(gpu: &Gpu) -> Self {
        Self { place: GrowingBuffer::new(gpu, "terrain's place", BufferUsages::UNIFORM), uploaded: None }
    }

    /// Uploads the map only if it is another. The materials must have been uploaded.
    pub fn upload(
        &mut self,
        context: &Context,
        terrain: Option<&Terrain>,
        materials: &Materials,
    ) -> Result<(), GpuError> {
        let gpu = &context.gpu;
        let old_images = self.uploaded.take().map(|uploaded| uploaded.images);
        let Some(terrain) = terrain else { return Ok(()) };
        let images = match old_images.filter(|images| Arc::ptr_eq(&images.map, &terrain.map)) {
            Some(images) => images,
            None => MapImages::upload(gpu, &terrain.map)?,
        };
        self.place.write(gpu, &[terrain_place(terrain)])?;
        let patch = patch_indices();
        let mut indices = GrowingBuffer::new(gpu, "terrain's patch", BufferUsages::INDEX);
        indices.write(gpu, &patch)?;
        let textures = materials.bind_terrain(context, &images.heights, &images.slopes);
        self.uploaded = Some(Uploaded { images, textures, indices, index_count: patch.len() as u32 });
        Ok(())
    }

    pub fn place(&self) -> BindingResource<'_> {
        self.place.binding()
    }

    /// What stands in place of a material's textures. None without a terrain.
    pub fn textures(&self) -> Option<&BindGroup> {
        self.uploaded.as_ref().map(|uploaded| &uploaded.textures)
    }

    /// Draws some of the patches in a buffer. The pipeline and the camera must be set.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, patches: &wgpu::Buffer, instances: Range<u32>) {
        let Some(uploaded) = &self.uploaded else { return };
        uploaded.textures.set(pass);
        pass.set_index_buffer(uploaded.indices.buffer().slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(PATCH_SLOT, patches.slice(..));
        pass.draw_indexed(0..uploaded.index_count, 0, instances);
    }

    pub fn bytes(&self) -> u64 {
        self.uploaded.as_ref().map_or(0, |Uploaded { images, .. }| images.heights.bytes() + images.slopes.bytes())
    }
}

/// Each texel holds how much the map's value rises over half a cell, along X and Z. A half float could not hold a whole
/// cell's rise. Slopes, unlike normals, can be averaged for the mip levels.
fn upload_slopes(gpu: &Gpu, map: &HeightMap) -> Result<Texture, GpuError> {
    let spec = TextureSpec::uploaded("terrain's slopes", map.size(), TextureFormat::Rg16Float).mipmapped();
    let texture = spec.create(gpu)?;
    let mut slopes = Raster::from_fn(map.size(), |sample| texel_of(slope_at(map, sample)));
    texture.upload(gpu, 0, 0, &slopes.values);
    for level in 1..spec.levels {
        slopes = halved(&slopes);
        texture.upload(gpu, 0, level, &slopes.values);
    }
    Ok(texture)
}

fn texel_of(slope: Vec2) -> [f16; 2] {
    slope.to_array().map(f16::from_f32)
}

/// The next mip level.
fn halved(slopes: &Raster<[f16; 2]>) -> Raster<[f16; 2]> {
    let slope_of = |texel: UVec2| Vec2::from(slopes.at(texel.min(slopes.size - 1)).map(f16::to_f32));
    Raster::from_fn((slopes.size / 2).max(UVec2::ONE), |texel| {
        let under = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| slope_of(2 * texel + step));
        texel_of(0.25 * under.iter().sum::<Vec2>())
    })
}

/// From the samples on either side, or at an edge from the sample itself and the one beside it.
fn slope_at(map: &HeightMap, sample: UVec2) -> Vec2 {
    let value = |sample: UVec2| f32::from(map.samples()[(sample.y * map.size().x + sample.x) as usize]);
    let before = sample.saturating_sub(UVec2::ONE);
    let after = (sample + 1).min(map.size() - 1);
    let rise_along_x = value(sample.with_x(after.x)) - value(sample.with_x(before.x));
    let rise_along_z = value(sample.with_y(after.y)) - value(sample.with_y(before.y));
    0.5 * Vec2::new(rise_along_x, rise_along_z) / (after - before).as_vec2()
}
