//! The record of every box of smoke that is shown, and the grids that those have.

use super::smoke_words::SmokeWords;
use crate::gpu::buffer::create_buffer;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError, within_limit};
use crate::render::interface::constants::{MAX_SMOKE_BOXES, SMOKE_WORDS_ACROSS};
use crate::render::interface::records::SmokeBox;
use crate::scene::{GridId, Scene, Smoke};
use glam::{Mat3, UVec2, UVec3};
use std::collections::HashMap;
use wgpu::{BindingResource, BufferUsages, TextureFormat};

/// Every device takes a square texture of that width.
const MAX_WORDS: u32 = SMOKE_WORDS_ACROSS * SMOKE_WORDS_ACROSS;

#[derive(Debug)]
pub struct SmokeBoxes {
    records: wgpu::Buffer,
    words: Texture,
    /// What the records hold.
    uploaded: Vec<Smoke>,
    /// Where each grid starts among the words.
    root_words: HashMap<GridId, u32>,
}

impl SmokeBoxes {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let bytes = MAX_SMOKE_BOXES as usize * size_of::<SmokeBox>();
        Ok(Self {
            records: create_buffer(gpu, "smoke", BufferUsages::UNIFORM | BufferUsages::COPY_DST, bytes as u64),
            words: upload_words(gpu, vec![0])?,
            uploaded: Vec::new(),
            root_words: HashMap::new(),
        })
    }

    /// Uploads the records again if any box differs, and the grids if one is missing.
    pub fn sync(&mut self, gpu: &Gpu, scene: &Scene) -> Result<(), GpuError> {
        if scene.shown_smoke().eq(&self.uploaded) {
            return Ok(());
        }
        if scene.shown_smoke().filter_map(|smoke| smoke.grid).any(|id| !self.root_words.contains_key(&id)) {
            self.upload_grids(gpu, scene)?;
        }
        let mut records = Vec::new();
        for smoke in scene.shown_smoke() {
            let mut record = uniform_box(smoke);
            if let Some(id) = smoke.grid {
                let grid = scene.grid(id);
                record.root_word = self.root_words[&id];
                record.grid_size = grid.size();
                record.max_value = *grid.value_bounds(UVec3::ZERO, grid.size()).end();
            }
            records.push(record);
        }
        gpu.write_buffer(&self.records, 0, bytemuck::cast_slice(&records));
        self.uploaded = scene.shown_smoke().copied().collect();
        Ok(())
    }

    fn upload_grids(&mut self, gpu: &Gpu, scene: &Scene) -> Result<(), GpuError> {
        let mut words = SmokeWords::new(MAX_WORDS as usize);
        let mut root_words = HashMap::new();
        for id in scene.shown_smoke().filter_map(|smoke| smoke.grid) {
            root_words.entry(id).or_insert_with(|| words.append_grid(scene.grid(id)));
        }
        self.words = upload_words(gpu, words.into_words())?;
        self.root_words = root_words;
        Ok(())
    }

    pub fn count(&self) -> u32 {
        self.uploaded.len() as u32
    }

    pub fn records(&self) -> BindingResource<'_> {
        self.records.as_entire_binding()
    }

    pub fn words(&self) -> &Texture {
        &self.words
    }
}

fn uniform_box(smoke: &Smoke) -> SmokeBox {
    let Mat3 { x_axis, y_axis, z_axis } =
        Mat3::from_quat(smoke.volume.rotation) * Mat3::from_diagonal(smoke.volume.size.recip());
    SmokeBox {
        center: smoke.volume.center,
        density: smoke.density,
        x_axis,
        y_axis,
        z_axis,
        max_value: 1.0,
        color: smoke.color,
        grid_size: UVec3::ONE,
        ..SmokeBox::default()
    }
}

fn upload_words(gpu: &Gpu, mut words: Vec<u32>) -> Result<Texture, GpuError> {
    within_limit(|| "the grids of the smoke, in words,".into(), words.len() as u64, MAX_WORDS.into())?;
    let count = words.len() as u32;
    let size = UVec2::new(count.min(SMOKE_WORDS_ACROSS), count.div_ceil(SMOKE_WORDS_ACROSS));
    words.resize(size.element_product() as usize, 0);
    let texture = TextureSpec::uploaded("grids of smoke", size, TextureFormat::R32Uint).create(gpu)?;
    texture.upload(gpu, 0, 0, &words);
    Ok(texture)
}
