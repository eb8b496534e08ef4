//! What several passes have in common.

pub mod forward;
pub mod meshes;
pub mod screen;

use glam::{UVec2, UVec3};

/// The workgroups for a thread for each of `count` items, at 64 threads each.
pub fn workgroups_1d(count: usize) -> UVec3 {
    UVec3::new(count.div_ceil(64) as u32, 1, 1)
}

/// The workgroups for a thread for each cell of a grid with several layers, at 8 by 8 threads each.
pub fn workgroups_2d(cells: UVec2, layers: u32) -> UVec3 {
    cells.map(|count| count.div_ceil(8)).extend(layers)
}

/// Has later draws fill one square of an atlas, and leave the rest of it alone.
pub fn draw_only_within(pass: &mut wgpu::RenderPass, origin: UVec2, side: u32) {
    pass.set_viewport(origin.x as f32, origin.y as f32, side as f32, side as f32, 0.0, 1.0);
    pass.set_scissor_rect(origin.x, origin.y, side, side);
}
