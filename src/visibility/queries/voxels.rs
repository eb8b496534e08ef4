//! A live scene's surfaces as voxels.

use crate::geometry::Triangle;
use crate::spatial::{SpatialError, VoxelOctree};
use crate::visibility::LiveScene;
use glam::Vec3;

/// The objects that follow once there are this many triangles are left out.
const MAX_TRIANGLES: usize = 1_000_000;

/// In world space, each with its material's base colour.
pub(super) fn colored_triangles(live: &LiveScene) -> Vec<(Triangle, Vec3)> {
    let scene = live.scene();
    let mut triangles = Vec::new();
    for object in &scene.objects {
        if triangles.len() >= MAX_TRIANGLES {
            break;
        }
        let Some(instance) = object.instance_at(live.seconds()) else { continue };
        let color = scene.materials()[object.material.index()].base_color.truncate();
        for triangle in scene.triangles_of(instance.mesh as usize) {
            triangles.push((triangle.transformed(&instance.world_from_mesh), color));
        }
    }
    triangles
}

/// The octree of the scene's first million triangles as they lie now, with `svo.resolution` voxels a side.
pub fn voxelize(live: &LiveScene) -> Result<VoxelOctree, SpatialError> {
    VoxelOctree::build(&colored_triangles(live), live.scene().settings.svo_resolution)
}
