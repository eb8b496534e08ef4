use super::device::within_limit;
use super::{Gpu, GpuError};
use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages, TextureViewDimension};

/// A texture with its default view.
#[derive(Clone, Debug)]
pub struct Texture {
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
}

#[derive(Clone, Copy)]
pub struct TextureSpec {
    pub label: &'static str,
    pub size: UVec2,
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
    pub format: TextureFormat,
    pub usage: TextureUsages,
    pub dimension: TextureViewDimension,
}

impl TextureSpec {
    /// A 2D texture that is drawn to and then read.
    pub fn target(label: &'static str, size: UVec2, format: TextureFormat) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        Self { label, size, layers: 1, levels: 1, samples: 1, format, usage, dimension: TextureViewDimension::D2 }
    }

    /// A 2D texture that is filled from the CPU.
    pub fn uploaded(label: &'static str, size: UVec2, format: TextureFormat) -> Self {
        Self { usage: TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING, ..Self::target(label, size, format) }
    }

    /// With room for at least `count` layers, and every mip level.
    pub fn mipmapped_array(self, count: u32) -> Self {
        // OpenGL takes one layer for a plain texture, and a multiple of six for cube maps.
        let layers = (count..).find(|count| *count > 1 && count % 6 != 0).unwrap_or(2);
        Self { layers, levels: self.size.max_element().ilog2() + 1, dimension: TextureViewDimension::D2Array, ..self }
    }

    /// Drawn to and never read by a shader.
    pub fn multisampled(self, samples: u32) -> Self {
        Self { samples, usage: TextureUsages::RENDER_ATTACHMENT, ..self }
    }

    pub fn readable(self) -> Self {
        Self { usage: self.usage | TextureUsages::COPY_SRC, ..self }
    }

    pub fn create(self, gpu: &Gpu) -> Result<Texture, GpuError> {
        let limits = gpu.device.limits();
        let (max_side, max_layers) = (limits.max_texture_dimension_2d, limits.max_texture_array_layers);
        within_limit(
            || format!("the side of the {}, in pixels,", self.label),
            self.size.max_element().into(),
            max_side.into(),
        )?;
        within_limit(|| format!("the layers of the {}", self.label), self.layers.into(), max_layers.into())?;
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(self.label),
            size: wgpu::Extent3d { width: self.size.x, height: self.size.y, depth_or_array_layers: self.layers },
            mip_level_count: self.levels,
            sample_count: self.samples,
            dimension: wgpu::TextureDimension::D2,
            format: self.format,
            usage: self.usage,
            view_formats: &[],
        });
        let view =
            texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(self.dimension), ..Default::default() });
        Ok(Texture { texture, view })
    }

    /// The texture in `slot`, made anew if it is missing or differs from this.
    pub fn keep_in<'a>(self, gpu: &Gpu, slot: &'a mut Option<Texture>) -> Result<&'a Texture, GpuError> {
        let matches = |kept: &Texture| {
            let texture = &kept.texture;
            (kept.size(), texture.depth_or_array_layers(), texture.sample_count(), texture.format())
                == (self.size, self.layers, self.samples, self.format)
        };
        let texture = match slot.take().filter(matches) {
            Some(kept) => kept,
            None => self.create(gpu)?,
        };
        Ok(slot.insert(texture))
    }
}

impl Texture {
    pub fn size(&self) -> UVec2 {
        size_of_texture(&self.texture)
    }

    pub fn bytes(&self) -> u64 {
        let texture = &self.texture;
        let level = |level| {
            texture.format().theoretical_memory_footprint(texture.size().mip_level_size(level, texture.dimension()))
        };
        u64::from(texture.sample_count()) * (0..texture.mip_level_count()).map(level).sum::<u64>()
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.view)
    }

    /// One level of one layer, to draw to.
    pub fn face(&self, layer: u32, level: u32) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2),
            base_mip_level: level,
            mip_level_count: Some(1),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        })
    }

    /// Fills one level of one layer with tightly packed rows.
    pub fn upload<T: bytemuck::Pod>(&self, gpu: &Gpu, layer: u32, level: u32, texels: &[T]) {
        let size = (self.size() >> level).max(UVec2::ONE);
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                mip_level: level,
                origin: wgpu::Origin3d { x: 0, y: 0, z: layer },
                ..self.texture.as_image_copy()
            },
            bytemuck::cast_slice(texels),
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(size.x * size_of::<T>() as u32),
                rows_per_image: None,
            },
            wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        );
    }
}

pub fn size_of_texture(texture: &wgpu::Texture) -> UVec2 {
    UVec2::new(texture.width(), texture.height())
}

/// Filters linearly in every way. It clamps, except that `across` decides for u.
pub fn smooth_sampler(gpu: &Gpu, across: wgpu::AddressMode) -> wgpu::Sampler {
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: across,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}
