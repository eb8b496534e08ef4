//! The buffers that a view fills each frame, and the two bind groups that most of its passes share.

use super::targets::Targets;
use crate::gpu::bindings::BindGroup;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::Texture;
use crate::gpu::{Gpu, GpuError};
use crate::render::gpu_scene::{GpuScene, Instances};
use crate::render::interface::bindings::{CameraBindings, LightingBindings};
use crate::render::interface::{Context, Features, records};
use crate::render::plan::{ViewPlan, ViewPlanner, ViewRequest};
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
}

impl ViewBuffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            camera: GrowingBuffer::new(gpu, "camera", BufferUsages::UNIFORM),
            shading: GrowingBuffer::new(gpu, "shading settings", BufferUsages::UNIFORM),
            screen: GrowingBuffer::new(gpu, "settings of the effects on the screen", BufferUsages::UNIFORM),
            cluster_words: GrowingBuffer::new(gpu, "cluster lists", BufferUsages::STORAGE),
            pool_used: GrowingBuffer::new(gpu, "refined pool counter", BufferUsages::STORAGE),
            instances: Instances::new(gpu),
            sorted_indices: GrowingBuffer::new(gpu, "sorted triangles", BufferUsages::INDEX),
        }
    }

    pub fn upload(&mut self, gpu: &Gpu, plan: &ViewPlan, planner: &ViewPlanner) -> Result<(), GpuError> {
        // A pipeline that is not specialised serves every material, and so runs the code for all of them.
        let ViewRequest { view, size, history, .. } = &plan.request;
        let camera = records::Camera::new(view, *size, plan.features | Features::MATERIAL);
        let camera = camera.following(history.previous_view.as_ref().unwrap_or(view));
        self.camera.write(gpu, &[camera.jittered(plan.request.jitter_pixels())])?;
        self.shading.write(gpu, &[plan.shading])?;
        self.cluster_words.reserve(gpu, (plan.cluster_words * size_of::<u32>()) as u64)?;
        self.cluster_words.write_at(gpu, 0, planner.clusters().lists().words());
        self.cluster_words.write_at(gpu, plan.shading.smoke_start as usize, planner.smoke().words());
        self.sorted_indices.write(gpu, planner.triangle_order().indices())?;
        self.instances.upload(gpu, planner.draws().objects())
    }

    pub fn bind_camera(&self, context: &Context, gpu_scene: &GpuScene) -> BindGroup {
        context.bind(CameraBindings {
            camera: self.camera.binding(),
            materials: gpu_scene.materials.records(),
            material_details: gpu_scene.materials.details(),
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
