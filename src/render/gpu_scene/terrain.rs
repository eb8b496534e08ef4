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
use crate::visibility::terrain::patch_indices;
use glam::{UVec2, Vec2};
use half::f16;
use rayon::prelude::*;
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
    let mut size = map.size();
    let mut texels = texels_from(size, |sample| slope_at(map, sample));
    texture.upload(gpu, 0, 0, &texels);
    for level in 1..spec.levels {
        let slope_of = |texel: UVec2| {
            let texel = texel.min(size - 1);
            Vec2::from(texels[(texel.y * size.x + texel.x) as usize].map(f16::to_f32))
        };
        let mean_under = |texel: UVec2| {
            0.25 * [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
                .map(|step| slope_of(2 * texel + step))
                .iter()
                .sum::<Vec2>()
        };
        let halved_size = (size / 2).max(UVec2::ONE);
        texels = texels_from(halved_size, mean_under);
        size = halved_size;
        texture.upload(gpu, 0, level, &texels);
    }
    Ok(texture)
}

fn texels_from(size: UVec2, slope: impl Fn(UVec2) -> Vec2 + Sync) -> Vec<[f16; 2]> {
    let texel = |index: u32| slope(UVec2::new(index % size.x, index / size.x)).to_array().map(f16::from_f32);
    (0..size.element_product()).into_par_iter().map(texel).collect()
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
