//! Frames without a window: rendering, saving, comparing and measuring them.

mod cielab;
mod compare;
mod files;
mod light_error;
mod paths;
mod report;

pub use compare::{Difference, compare};
pub use files::{FileError, load_image, save_exr, save_png};
pub use light_error::LightError;
pub use report::{Measurement, Summary};

#[cfg(feature = "app")]
pub(crate) use {compare::compare_values, files::*, paths::real_path};

use crate::gpu::readback::read_texture;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::{RenderError, Renderer};
use crate::scene::Image;
use glam::UVec2;

/// Renders one settled frame: probes captured and exposure found. The pixels are sRGB with straight alpha.
pub fn frame(renderer: &mut Renderer, size: UVec2) -> Result<Image, RenderError> {
    let target = Offscreen::new(renderer.gpu(), size)?;
    renderer.settle(size)?;
    renderer.render(target.texture())?;
    target.read()
}

/// A texture to render into and read back.
#[derive(Clone, Debug)]
pub struct Offscreen {
    gpu: Gpu,
    target: Texture,
}

impl Offscreen {
    /// The format of [`Offscreen::texture`].
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    /// Fails if the size is zero, or beyond the device.
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self, RenderError> {
        Self::check_size(size)?;
        Ok(Self {
            gpu: gpu.clone(),
            target: TextureSpec::target("picture", size, Self::FORMAT).readable().create(gpu)?,
        })
    }

    /// What can be said without a device.
    pub(crate) fn check_size(size: UVec2) -> Result<(), RenderError> {
        // A frame takes about 60 bytes for each pixel, so this is some gigabytes.
        const MOST_PIXELS: u64 = 1 << 26;
        match u64::from(size.x) * u64::from(size.y) {
            0 => Err(RenderError::EmptyPicture),
            needed if needed > MOST_PIXELS => {
                Err(GpuError::TooLarge { what: "the picture, in pixels,".into(), needed, limit: MOST_PIXELS }.into())
            }
            _ => Ok(()),
        }
    }

    /// What to pass to [`Renderer::render`].
    pub fn texture(&self) -> &wgpu::Texture {
        &self.target.texture
    }

    /// Waits for the GPU, and returns the pixels.
    pub fn read(&self) -> Result<Image, RenderError> {
        Ok(Image::new(self.target.size(), read_texture(&self.gpu, self.texture())?)?)
    }
}
