//! `standalone/cluster_lists.wgsl` finds, for a point of each cluster, the lists that the CPU built for that cluster.

use super::compute::{self, Job};
use crate::catalog;
use crate::scene::random::Random;
use crate::selftest::check::{Check, Limit, Unit};
use crate::selftest::rig::{NoFigure, Rig, require};
use crate::selftest::scenes::orthographic;
use crate::visibility::{ClusterBuilder, ClusterGrid, ClusterGridUniform, LiveScene, VolumeKind};
use glam::{UVec2, Vec2, Vec3, Vec4};

pub const LOOKUP: Check = Check {
    name: "wgsl.clusters",
    measures: "points that get another cluster's lights than on the CPU",
    unit: Unit::Count,
    limit: Limit::AtMost(0.0),
    measure,
};

/// Points keep this share of a cluster away from its faces. WGSL's `log2` may be off by 0.000001 slices or so.
const MARGIN: f32 = 0.01;

/// A point is a `uv` and a depth.
const SHADER: &str = "
@group(0) @binding(0) var<storage> cluster_words: array<u32>;
@group(0) @binding(1) var<storage> grid: ClusterGrid;
@group(0) @binding(2) var<storage> points: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> found: array<ClusterList>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    found[id.x] = cluster_lists_at(grid, points[id.x].xy, points[id.x].z).lights;
}";

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut live = LiveScene::new(catalog::swarm(300), 0.0)?;
    let settings = live.scene().settings;
    let own_camera = live.scene().camera;
    let library = rig.standalone_shader("standalone/cluster_lists", ClusterGridUniform::WGSL);

    let mut wrong_count = 0;
    for camera in [own_camera, orthographic(own_camera.position, own_camera.look_at, 20.0)] {
        let view = camera.view(UVec2::new(1920, 1080));
        let mut builder = ClusterBuilder::default();
        let lists = live.build_clusters(&mut builder, &view, &settings)?;
        require(lists.pairs(VolumeKind::Light) > 1000, "the lists are nearly empty")?;
        let grid = ClusterGridUniform::new(lists.grid(), &view);
        let points = point_in_each_cluster(lists.grid());
        let job = Job {
            source: format!("{library}{SHADER}"),
            inputs: &[bytemuck::cast_slice(lists.words()), grid.as_bytes(), bytemuck::cast_slice(&points)],
            output_words: 2 * points.len(),
            workgroups: points.len() as u32,
        };
        let found = compute::run(rig.gpu(), job)?;
        for (cluster, &[start, end]) in found.as_chunks().0.iter().enumerate() {
            let lights = lists.words().get(start as usize..end as usize);
            wrong_count += u32::from(lights != Some(lists.list(cluster, VolumeKind::Light)));
        }
    }
    Ok(wrong_count.into())
}

/// In the order of the clusters' numbers.
fn point_in_each_cluster(grid: &ClusterGrid) -> Vec<Vec4> {
    let mut random = Random::new(4, 0);
    let tile_counts = UVec2::from_slice(&grid.size());
    let mut points = Vec::new();
    for &[near, far] in grid.slice_depths().array_windows() {
        for y in 0..tile_counts.y {
            for x in 0..tile_counts.x {
                let within = random.in_box(Vec3::splat(MARGIN), Vec3::splat(1.0 - MARGIN));
                let uv = (Vec2::new(x as f32, y as f32) + within.truncate()) / tile_counts.as_vec2();
                points.push(uv.extend(near + within.z * (far - near)).extend(0.0));
            }
        }
    }
    points
}
