//! Fills a view's buffers, and makes its textures and bind groups.

use super::{Drawn, Purpose, Request, SceneView, Setup, fog_columns};
use crate::gpu::pipeline::DEPTH_FORMAT;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, bindings};
use crate::render::passes::{Passes, RefinedLayout};
use crate::render::shaders::{VIEW_LIGHT_COUNTS, feature};
use crate::render::world::World;
use crate::render::{HDR_FORMAT, RenderError, records, shading};
use crate::scene::{Lighting, ViewMode};
use crate::visibility::{Draw, VolumeKind};
use glam::UVec2;

/// Software adapters silently end a shader's loops after 65,535 iterations in all.
const MOST_LIGHTS_IN_A_PASS: u32 = 16_384;
/// Brute force keeps a pass to about this many light-pixel pairs, so that no driver's watchdog fires.
const MOST_BRUTE_FORCE_PAIRS: u64 = 1 << 31;

impl SceneView {
    pub(super) fn upload(
        &mut self,
        gpu: &Gpu,
        passes: &Passes,
        world: &World,
        request: &Request,
    ) -> Result<Setup, RenderError> {
        let &Request { ref view, size, ref settings, exposure, purpose, .. } = request;
        let (lists, is_counting) = (self.clusters.lists(), purpose == Purpose::CountingLights);
        let (longest, batch_size) = match settings.lighting {
            Lighting::Clustered => (lists.longest(VolumeKind::Light), MOST_LIGHTS_IN_A_PASS),
            Lighting::BruteForce => {
                let affordable = MOST_BRUTE_FORCE_PAIRS / (u64::from(size.x) * u64::from(size.y));
                (world.live.scene().lights.len(), affordable.clamp(64, MOST_LIGHTS_IN_A_PASS.into()) as u32)
            }
        };
        let batches = if settings.view == ViewMode::Lit { (longest as u32).div_ceil(batch_size).max(1) } else { 1 };
        let has_entries = lists.total_pairs() > 0;
        let can_refine =
            has_entries && settings.cluster_refine && settings.prepass && settings.lighting == Lighting::Clustered;
        let refined =
            RefinedLayout::new(settings, size, lists.words().len(), self.lists.limit(gpu)).filter(|_| can_refine);

        let mut features = shading::features(world, settings) | refined.map_or(0, |_| feature::REFINED);
        let mut shading = records::Shading {
            batch_size,
            ..shading::record(world, settings, view, lists.grid(), refined.unwrap_or_default(), exposure)
        };
        if is_counting {
            (features, shading.view_mode) = (features & !feature::FOG | feature::DEBUG_VIEW, VIEW_LIGHT_COUNTS);
        }
        self.lists.reserve(gpu, 4 * u64::from(shading.pool_end))?;
        self.lists.write(gpu, lists.words())?;
        self.shading.write(gpu, &[shading])?;
        self.camera.write(gpu, &[records::Camera::new(view, size, features | feature::OF_MATERIALS)])?;
        self.instances.add(&world.live, self.draw_list.objects());
        self.instances.upload(gpu)?;

        let color = TextureSpec::target("picture", size, HDR_FORMAT);
        let samples = settings.msaa;
        let depth_spec = TextureSpec::target("depth buffer", size, DEPTH_FORMAT);
        // On OpenGL, wgpu cannot make a multisampled texture that shaders can read, so there the depth is drawn twice.
        let unreadable_depth = (samples > 1 && gpu.is_opengl())
            .then(|| depth_spec.multisampled(samples).keep_in(gpu, &mut self.unreadable_depth).cloned())
            .transpose()?;
        let depth_samples = if unreadable_depth.is_some() { 1 } else { samples };
        let depth = TextureSpec { samples: depth_samples, ..depth_spec }.keep_in(gpu, &mut self.depth)?.clone();
        let multisampled = (samples > 1)
            .then(|| color.multisampled(samples).keep_in(gpu, &mut self.multisampled).cloned())
            .transpose()?;
        let picture = color.readable().keep_in(gpu, &mut self.picture)?.clone();
        let fog =
            self.fog.textures(gpu, if features & feature::FOG == 0 { UVec2::ONE } else { fog_columns(request) })?;
        let is_glass = |draw: &Draw| world.materials.features(draw.material) & feature::TRANSMISSION != 0;
        let has_glass = self.draw_list.transparent().iter().any(is_glass);
        let backdrop = self.backdrop.texture(gpu, has_glass.then_some(size))?;
        let camera = passes.shared.bind_camera(gpu, self.camera.binding(), &world.materials);
        let lighting = self.bind_lighting(gpu, passes, world, [&fog[1], &backdrop]);
        let drawn = Drawn { picture, sum_of_batches: None, depth, camera, lighting, features };
        Ok(Setup { drawn, multisampled, unreadable_depth, fog, shading, batches, has_glass })
    }

    fn bind_lighting(
        &self,
        gpu: &Gpu,
        Passes { shared, .. }: &Passes,
        world: &World,
        [fog, backdrop]: [&Texture; 2],
    ) -> wgpu::BindGroup {
        let World { volumes, shadows, environment, probes, .. } = world;
        let resources = [
            self.shading.binding(),
            self.lists.binding(),
            volumes.lights.binding(),
            volumes.decals.binding(),
            volumes.probes.binding(),
            bindings::sampler(&shared.smooth_sampler),
            volumes.color_layers.texture.binding(),
            shadows.tile_records.binding(),
            shadows.atlas.binding(),
            bindings::sampler(&shared.shadow_sampler),
            volumes.normal_layers.texture.binding(),
            shared.split_sum_table.binding(),
            environment.cubes.specular.binding(),
            environment.cubes.diffuse.binding(),
            probes.specular.binding(),
            probes.diffuse.binding(),
            fog.binding(),
            backdrop.binding(),
        ];
        shared.lighting_layout.bind(gpu, resources)
    }
}
