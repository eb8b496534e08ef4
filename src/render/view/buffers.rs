//! The buffers that a view fills each frame, and the two bind groups that most of its passes share.

use super::cull_buffers::CullBuffers;
use super::list_buffers::{ListBuffers, ListInputs};
use super::targets::Targets;
use crate::gpu::bindings::BindGroup;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::Texture;
use crate::gpu::{Gpu, GpuError};
use crate::render::gpu_scene::{GpuScene, Instances};
use crate::render::interface::bindings::{CameraBindings, LightingBindings, VolumesBindings};
use crate::render::interface::{Context, Features, records};
use crate::render::plan::{ViewPlan, ViewPlanner, ViewRequest};
use crate::visibility::LiveScene;
use glam::UVec3;
use wgpu::BufferUsages;

#[derive(Debug)]
pub struct ViewBuffers {
    pub camera: GrowingBuffer,
    pub shading: GrowingBuffer,
    pub screen: GrowingBuffer,
    /// The cluster lists, with room after them for the refined lists, and then the lists of the smoke.
    pub cluster_words: GrowingBuffer,
    /// How many words of that room the refine pass has handed out.
    pub pool_used: GrowingBuffer,
    pub instances: Instances,
    /// For the blended objects whose triangles are sorted.
    pub sorted_indices: GrowingBuffer,
    /// Those of the terrain.
    pub patches: GrowingBuffer,
    /// None unless the GPU builds the lists.
    pub lists: Option<ListBuffers>,
    /// None unless the GPU culls the objects.
    pub culling: Option<CullBuffers>,
}

impl ViewBuffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            camera: GrowingBuffer::new(gpu, "camera", BufferUsages::UNIFORM),
            shading: GrowingBuffer::new(gpu, "shading settings", BufferUsages::UNIFORM),
            screen: GrowingBuffer::new(gpu, "settings of the effects on the screen", BufferUsages::UNIFORM),
            cluster_words: GrowingBuffer::new(gpu, "cluster lists", BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            pool_used: GrowingBuffer::new(gpu, "refined pool counter", BufferUsages::STORAGE),
            instances: Instances::new(gpu),
            sorted_indices: GrowingBuffer::new(gpu, "sorted triangles", BufferUsages::INDEX),
            patches: GrowingBuffer::new(gpu, "terrain's patches", BufferUsages::VERTEX),
            lists: None,
            culling: None,
        }
    }

    pub fn upload(
        &mut self,
        gpu: &Gpu,
        plan: &ViewPlan,
        planner: &ViewPlanner,
        live: &LiveScene,
        gpu_scene: &GpuScene,
    ) -> Result<(), GpuError> {
        // A pipeline that is not specialised serves every material, and so runs the code for all of them.
        let ViewRequest { view, size, history, .. } = &plan.request;
        let mut features = plan.features | Features::MATERIAL;
        features.set(Features::TERRAIN, live.scene().terrain.is_some());
        let camera = records::Camera::new(view, *size, features);
        let camera = camera.following(history.previous_view.as_ref().unwrap_or(view));
        self.camera.write(gpu, &[camera.jittered(plan.request.jitter_pixels())])?;
        self.shading.write(gpu, &[plan.shading])?;
        self.cluster_words.reserve(gpu, (plan.cluster_words * size_of::<u32>()) as u64)?;
        let lists = planner.clusters().lists();
        match plan.gpu_build {
            Some(build) => {
                self.lists.get_or_insert_with(|| ListBuffers::new(gpu)).upload(gpu, build, live, lists.grid(), view)?
            }
            None => {
                self.lists = None;
                self.cluster_words.write_at(gpu, 0, lists.words());
            }
        }
        self.cluster_words.write_at(gpu, plan.shading.smoke_start as usize, planner.smoke().words());
        self.sorted_indices.write(gpu, planner.triangle_order().indices())?;
        self.patches.write(gpu, planner.patches())?;
        match plan.gpu_culling {
            Some(culling) => {
                let buffers = self.culling.get_or_insert_with(|| CullBuffers::new(gpu));
                buffers.upload(gpu, culling, &plan.request, planner.draws(), live, gpu_scene)?;
            }
            None => self.culling = None,
        }
        self.instances.upload_list(gpu, planner.draws())
    }

    /// None unless the GPU is to build the lists.
    pub fn list_inputs(&self, context: &Context, plan: &ViewPlan, gpu_scene: &GpuScene) -> Option<ListInputs<'_>> {
        let buffers = self.lists.as_ref()?;
        Some(ListInputs {
            build: plan.gpu_build?,
            stored_grid_size: UVec3::from(plan.request.settings.cluster_grid) + UVec3::Z,
            buffers,
            cluster_words: &self.cluster_words,
            camera_group: bind_camera(context, self.camera.binding(), gpu_scene),
            volumes_group: context.bind(VolumesBindings {
                build: buffers.build.binding(),
                lights: gpu_scene.lights.records(),
                boxes: buffers.boxes.binding(),
            }),
        })
    }

    pub fn bind_lighting(
        &self,
        context: &Context,
        gpu_scene: &GpuScene,
        targets: &Targets,
        pixel_shadows: Option<&Texture>,
    ) -> BindGroup {
        context.bind(LightingBindings {
            shading: self.shading.binding(),
            cluster_words: self.cluster_words.binding(),
            lights: gpu_scene.lights.records(),
            light_shapes: gpu_scene.lights.shapes().records(),
            light_profiles: gpu_scene.lights.shapes().profile_layers().unwrap_or(context.placeholder_array()).binding(),
            decals: gpu_scene.decals.records(),
            probes: gpu_scene.probes.records(),
            shadow_tiles: gpu_scene.shadow_atlas.tiles(),
            shadow_atlas: gpu_scene.shadow_atlas.texture().unwrap_or(context.placeholder_depth()).binding(),
            ray_rows: gpu_scene.rays.rows(),
            pixel_shadows: pixel_shadows.unwrap_or(context.placeholder_uint_array()).binding(),
            color_layers: gpu_scene.color_layers.texture().binding(),
            normal_layers: gpu_scene.normal_layers.texture().binding(),
            cube_atlas: gpu_scene.cube_atlas.texture().binding(),
            fog_volume: targets.fog_sums.as_ref().unwrap_or(context.placeholder_array()).binding(),
            smoke_boxes: gpu_scene.smoke.records(),
            smoke_words: gpu_scene.smoke.words().binding(),
            screen_light: targets.screen.as_ref().map_or(context.placeholder_array(), |screen| &screen.light).binding(),
            backdrop: targets.backdrop.as_ref().unwrap_or(context.placeholder()).binding(),
            linear_sampler: context.linear_sampler(),
            shadow_sampler: context.shadow_sampler(),
        })
    }
}

pub fn bind_camera(context: &Context, camera: wgpu::BindingResource, gpu_scene: &GpuScene) -> BindGroup {
    context.bind(CameraBindings {
        camera,
        materials: gpu_scene.materials.records(),
        material_details: gpu_scene.materials.details(),
        terrain_place: gpu_scene.terrain.place(),
    })
}
