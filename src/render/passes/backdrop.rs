use super::bloom::Bloom;
use crate::gpu::Gpu;
use crate::gpu::GpuError;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::render::{GpuStage, HDR_FORMAT, Recorder};
use glam::UVec2;

/// The picture of the opaque surfaces, ever more blurred in its mip levels, for glass to show.
#[derive(Debug, Default)]
pub struct Backdrop(pub Option<Texture>);

impl Backdrop {
    /// With no size, a single texel that only fills the binding.
    pub fn texture(&mut self, gpu: &Gpu, size: Option<UVec2>) -> Result<Texture, GpuError> {
        let size = size.unwrap_or(UVec2::ONE);
        let spec = TextureSpec::target("backdrop", size, HDR_FORMAT);
        let (levels, usage) = (size.max_element().ilog2() + 1, spec.usage | wgpu::TextureUsages::COPY_DST);
        TextureSpec { levels, usage, ..spec }.keep_in(gpu, &mut self.0).cloned()
    }

    pub fn fill(&self, recorder: &mut Recorder, blur: &Bloom, picture: &Texture) {
        let Some(backdrop) = &self.0 else { return };
        let (from, to) = (picture.texture.as_image_copy(), backdrop.texture.as_image_copy());
        recorder.encoder.copy_texture_to_texture(from, to, picture.texture.size());
        for level in 1..backdrop.texture.mip_level_count() {
            blur.halve(recorder, GpuStage::Transparent, &backdrop.face(0, level - 1), &backdrop.face(0, level));
        }
    }
}
