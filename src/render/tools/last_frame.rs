//! What a tool may see of a renderer: the last frame and its scene, and none of it to change.

use crate::render::frame::CameraView;
use crate::render::gpu_scene::{GpuScene, Voxels};
use crate::render::interface::Context;
use crate::render::plan::{GpuCulling, PathWaves};
use crate::render::stats::FrameStats;
use crate::render::view::ViewInputs;
use crate::render::world::World;
use crate::scene::ViewMode;
use crate::visibility::{Draw, LiveScene};

#[derive(Clone, Copy)]
pub struct LastFrame<'a> {
    context: &'a Context,
    world: &'a World,
    camera: &'a CameraView,
}

impl<'a> LastFrame<'a> {
    pub fn new(context: &'a Context, world: &'a World, camera: &'a CameraView) -> Self {
        Self { context, world, camera }
    }

    pub fn context(self) -> &'a Context {
        self.context
    }

    pub fn live(self) -> &'a LiveScene {
        &self.world.live
    }

    pub fn gpu_scene(self) -> &'a GpuScene {
        &self.world.gpu_scene
    }

    /// What its passes were given. None before the first frame, and once the scene has other items.
    pub fn inputs(self) -> Option<ViewInputs<'a>> {
        self.camera.state.last_inputs(self.live(), self.gpu_scene())
    }

    /// Fills in what the frame held.
    pub fn with_counts(self, mut stats: FrameStats) -> FrameStats {
        let Some(view) = self.inputs() else { return stats };
        let planner = self.camera.state.planner();
        let has_two_phases = view.plan.gpu_culling == Some(GpuCulling::Occlusion);
        let opaque_draws = view.opaque_draws.len() + usize::from(view.patch_count > 0);
        let prepass_draws = match (has_two_phases, view.settings().prepass) {
            (true, _) => opaque_draws + view.opaque_draws.len(),
            (false, has_prepass) => opaque_draws * usize::from(has_prepass),
        };
        let second_rounds = view.transparent_draws.iter().filter(|draw| draw.near_side.is_some()).count();
        let draws_per_batch = opaque_draws + view.transparent_draws.len() + second_rounds;

        stats.size = view.plan.request.size;
        stats.exposure_stops = view.plan.request.exposure_stops;
        self.count_objects(&view, &mut stats);
        if let Some(terrain) = &view.scene.terrain {
            stats.terrain_triangles =
                planner.patches().iter().map(|patch| patch.triangle_count(terrain.map.size())).sum();
        }
        stats.draw_calls = prepass_draws + view.plan.light_batches as usize * draws_per_batch;
        stats.light_batches = view.plan.light_batches;
        stats.cluster_threads = planner.clusters().threads_used();
        stats.shadow_views_drawn = self.world.shadows.tiles_drawn();
        stats.shadowed_lights = self.world.shadows.plan().shadowed_count() + self.world.shadows.plan().traced_count();
        stats.unshadowed_lights = self.world.shadows.plan().unshadowed_count();
        if view.settings().view == ViewMode::PathTraced {
            let waves = PathWaves::new(view.settings(), &view.gpu_scene.summary(&self.context.gpu), stats.size);
            stats.path_samples = waves.samples_after(view.plan.request.history.frames_since_change);
        }
        stats.probes_pending = self.world.probes_pending() as usize;
        stats
    }

    /// Fills in the counts of objects alone, for when the GPU has sent back later ones.
    pub fn with_culling_counts(self, mut stats: FrameStats) -> FrameStats {
        if let Some(view) = self.inputs().filter(|view| view.plan.gpu_culling.is_some()) {
            self.count_objects(&view, &mut stats);
        }
        stats
    }

    fn count_objects(self, view: &ViewInputs, stats: &mut FrameStats) {
        let list = self.camera.state.planner().draws();
        let triangles = |draw: &Draw| {
            let has_triangles = view.scene.meshes()[draw.mesh.index()].triangle_count() > 0;
            if has_triangles { draw.instances.len() * draw.indices.len() / 3 } else { 0 }
        };
        stats.objects_drawn = list.objects().len() - list.opaque_object_count();
        stats.triangles_drawn = view.transparent_draws.iter().map(triangles).sum();
        match view.buffers.culling.as_ref().and_then(|culling| culling.counts.latest()) {
            Some(counts) => {
                stats.objects_drawn += counts.drawn as usize;
                stats.triangles_drawn += counts.triangles as usize;
                stats.objects_occluded = counts.occluded as usize;
            }
            None => {
                stats.objects_drawn += list.opaque_object_count();
                stats.triangles_drawn += view.opaque_draws.iter().map(triangles).sum::<usize>();
            }
        }
    }

    /// Bytes on the device, by what they are for. They are counted from the sizes of the buffers and textures, to
    /// which drivers add some padding.
    pub fn memory_bytes(self) -> [(&'static str, u64); 9] {
        let scene = self.gpu_scene();
        let layer_bytes = scene.color_layers.texture().bytes() + scene.normal_layers.texture().bytes();
        let voxel_bytes = scene.voxels.as_ref().map_or(0, Voxels::bytes);
        let sky_bytes = scene.cube_atlas.texture().bytes() + scene.environment.bytes();
        [
            (
                "meshes and objects",
                scene.meshes.bytes() + scene.bends.as_ref().map_or(0, |bends| bends.bytes()) + scene.objects.bytes(),
            ),
            ("terrain", scene.terrain.bytes()),
            ("materials", scene.materials.bytes()),
            ("lights and decals", scene.lights.bytes() + scene.decals.bytes() + layer_bytes),
            ("shadows", scene.shadow_atlas.bytes() + scene.rays.bytes() + self.camera.state.shadow_bytes()),
            ("probes and sky", sky_bytes + self.world.probes.bytes()),
            ("voxels and smoke", voxel_bytes + scene.smoke.words().bytes()),
            ("cluster lists", self.camera.state.list_bytes()),
            ("pictures", self.camera.target_bytes()),
        ]
    }
}
