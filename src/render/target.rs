//! Refuses a target before the device sees it, since the device's own error would fail every later frame.

use super::error::RenderError;
use crate::gpu::Gpu;

const NO_COLOR_FORMAT: &str = "must have a colour format, such as Rgba8Unorm";

pub fn check_target(target: &wgpu::Texture) -> Result<(), RenderError> {
    let problem = if !target.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
        "needs the usage RENDER_ATTACHMENT"
    } else if target.dimension() != wgpu::TextureDimension::D2 {
        "must be a 2D texture"
    } else if target.sample_count() != 1 {
        "must have one sample; the `msaa` setting does the multisampling"
    } else if !takes_colors(target.format()) {
        NO_COLOR_FORMAT
    } else {
        return Ok(());
    };
    Err(RenderError::Target(problem))
}

/// For a target that may not exist yet.
pub fn check_format(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<(), RenderError> {
    let features = gpu.device().features();
    let usages = format.guaranteed_format_features(features).allowed_usages;
    let can_be_drawn_to =
        features.contains(format.required_features()) && usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT);
    if takes_colors(format) && can_be_drawn_to { Ok(()) } else { Err(RenderError::Target(NO_COLOR_FORMAT)) }
}

fn takes_colors(format: wgpu::TextureFormat) -> bool {
    matches!(format.sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }))
}
