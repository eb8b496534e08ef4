//! Counts a frame's shadow rays, from what each pixel has noted beside its shadows.

use super::last_frame::LastFrame;
use crate::gpu::GpuError;
use crate::gpu::readback::read_texture;

/// Waits for the GPU. Zero if the frame traced no shadows.
pub fn count_shadow_rays(frame: LastFrame) -> Result<u64, GpuError> {
    let Some(shadows) = frame.inputs().and_then(|view| view.targets.pixel_shadows.as_ref()) else { return Ok(0) };
    // The first layer, as in shaders/lib/shadow_slots.wgsl.
    let states: Vec<[u32; 4]> = read_texture(&frame.context().gpu, &shadows.traced.texture)?;
    Ok(states.into_iter().map(|[.., rays_cast]| u64::from(rays_cast)).sum())
}
