//! Records one frame of the path tracer.

use super::sky_table::SkyTable;
use super::tables::Tables;
use crate::gpu::bindings::BindGroup;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::readback::read_buffer;
use crate::gpu::{Gpu, GpuError, within_limit};
use crate::render::interface::bindings::{PathMeshesBindings, PathPictureBindings, PathSumsBindings, PathsBindings};
use crate::render::interface::constants::PATH_BYTES;
use crate::render::interface::formats::HDR_FORMAT;
use crate::render::interface::records::{PathWave, TextureSet};
use crate::render::interface::{
    Attachments, ComputeState, Context, Features, Recorder, RenderState, ScreenDraw, Shader,
};
use crate::render::passes::support::workgroups_1d;
use crate::render::plan::PathWaves;
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use crate::scene::ViewMode;
use crate::visibility::Revisions;
use glam::{UVec2, Vec4};
use wgpu::BufferUsages;

/// The alignment that a uniform's offset needs on every device.
const UNIFORM_STRIDE: usize = 256;

/// It holds nothing under any other view.
#[derive(Debug, Default)]
pub struct PathTracer(Option<Tracer>);

#[derive(Debug)]
struct Tracer {
    wave: GrowingBuffer,
    /// A record for each set of textures, [`UNIFORM_STRIDE`] bytes apart.
    texture_sets: GrowingBuffer,
    paths: GrowingBuffer,
    sums: GrowingBuffer,
    sky: SkyTable,
    /// That of the scene, when `sky` was made.
    map_revision: u64,
    tables: Tables,
    /// What `tables` were made for. A camera that moves starts a new picture, but needs no new tables.
    tables_made_for: (Revisions, f64),
}

impl PathTracer {
    /// Traces this frame's wave, and replaces the view's picture by the mean of all the paths so far.
    pub fn record(&mut self, recorder: &mut Recorder, view: &ViewInputs) -> Result<(), GpuError> {
        if view.settings().view != ViewMode::PathTraced {
            self.0 = None;
            return Ok(());
        }
        self.0.take_if(|tracer| tracer.map_revision != view.scene.map_revision);
        let tracer = match &mut self.0 {
            Some(tracer) => tracer,
            none => none.insert(Tracer::new(recorder.gpu(), view)?),
        };
        tracer.record(recorder, view)
    }

    /// Waits for the GPU, and says for each block of 8 by 8 pixels whether it mostly shows something other than the
    /// background. None if no paths have been traced.
    pub fn read_covered_blocks(&self, gpu: &Gpu, size: UVec2, samples: u32) -> Result<Option<Vec<bool>>, GpuError> {
        let Some(tracer) = &self.0 else { return Ok(None) };
        let sums: Vec<Vec4> = read_buffer(gpu, tracer.sums.buffer())?;
        let block_counts = size.map(|pixels| pixels.div_ceil(8));
        let block_count = block_counts.element_product() as usize;
        let is_covered = |block: u32| {
            let corner = 8 * UVec2::new(block % block_counts.x, block / block_counts.x);
            let pixel_count = (size - corner).min(UVec2::splat(8)).element_product();
            // As shaders/lib/path/pixels.wgsl orders them.
            let covered_paths: f32 =
                sums.iter().skip(block as usize).step_by(block_count).take(64).map(|sum| sum.w).sum();
            covered_paths > 0.5 * (pixel_count * samples) as f32
        };
        Ok(Some((0..block_count as u32).map(is_covered).collect()))
    }

    pub fn bytes(&self) -> u64 {
        self.0.as_ref().map_or(0, |tracer| tracer.paths.bytes() + tracer.sums.bytes() + tracer.tables.texture.bytes())
    }
}

impl Tracer {
    fn new(gpu: &Gpu, view: &ViewInputs) -> Result<Self, GpuError> {
        let sky = view.scene.environment.map.as_ref().map(SkyTable::of).unwrap_or_default();
        Ok(Self {
            wave: GrowingBuffer::new(gpu, "wave of paths", BufferUsages::UNIFORM),
            texture_sets: GrowingBuffer::new(gpu, "sets of textures", BufferUsages::UNIFORM),
            paths: GrowingBuffer::new(gpu, "paths", BufferUsages::STORAGE),
            sums: GrowingBuffer::new(gpu, "path-traced pixels", BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            tables: Tables::new(gpu, view, &sky)?,
            tables_made_for: state_of(view),
            sky,
            map_revision: view.scene.map_revision,
        })
    }

    fn record(&mut self, recorder: &mut Recorder, view: &ViewInputs) -> Result<(), GpuError> {
        let context = recorder.context();
        let wave = self.upload(&context.gpu, view)?;
        let paths = context.bind(PathsBindings {
            wave: self.wave.binding(),
            paths: self.paths.binding(),
            path_tables: self.tables.texture.binding(),
            panorama: view.gpu_scene.environment.panorama().binding(),
            panorama_sampler: context.panorama_sampler(),
        });
        if wave.path_count > 0 {
            self.trace(recorder, view, &paths, wave);
        }
        let bindings =
            PathPictureBindings { shading: view.buffers.shading.binding(), finished_sums: self.sums.binding() };
        let state = RenderState::screen(Shader::ShowPaths, "show_means", HDR_FORMAT);
        let draw = ScreenDraw { state, groups: &[view.camera_group, &context.bind(bindings), &paths], parameter: 0 };
        recorder.screen_pass(GpuStage::Paths, Attachments::replacing(&view.targets.hdr_color.view), draw);
        Ok(())
    }

    fn upload(&mut self, gpu: &Gpu, view: &ViewInputs) -> Result<PathWave, GpuError> {
        check_meshes(gpu, view)?;
        let request = &view.plan.request;
        if self.tables_made_for != state_of(view) {
            self.tables = Tables::new(gpu, view, &self.sky)?;
            self.tables_made_for = state_of(view);
        }
        let waves = PathWaves::new(&request.settings, &view.gpu_scene.summary(gpu), request.size);
        self.paths.reserve_exact(gpu, waves.paths_per_frame * PATH_BYTES)?;
        self.sums.reserve_exact(gpu, waves.paths_per_sample * size_of::<Vec4>() as u64)?;

        let mut texture_sets = Vec::new();
        for number in 0..self.tables.texture_set_count as u32 {
            texture_sets.extend(bytemuck::bytes_of(&TextureSet { number, ..TextureSet::default() }));
            texture_sets.resize(texture_sets.len().next_multiple_of(UNIFORM_STRIDE), 0_u8);
        }
        self.texture_sets.write(gpu, &texture_sets)?;

        let paths = waves.wave(request.history.frames_since_change);
        let wave = PathWave {
            first_sample: (paths.start / waves.paths_per_sample) as u32,
            first_place: (paths.start % waves.paths_per_sample) as u32,
            path_count: (paths.end - paths.start) as u32,
            max_bounces: request.settings.path_bounces,
            has_background: view.plan.has_background.into(),
            ..self.tables.layout
        };
        self.wave.write(gpu, &[wave])?;
        Ok(wave)
    }

    fn trace(&self, recorder: &mut Recorder, view: &ViewInputs, paths: &BindGroup, wave: PathWave) {
        let context = recorder.context();
        let dispatch = |recorder: &mut Recorder, state: &ComputeState, more_groups: &[&BindGroup]| {
            let groups = [&[view.camera_group, paths], more_groups].concat();
            recorder.compute_pass(GpuStage::Paths, state.clone(), &groups, workgroups_1d(wave.path_count as usize));
        };
        let steps = Steps::of(view);
        let mesh_groups = self.bind_meshes(context, view);

        dispatch(recorder, &ComputeState::new(Shader::StartPaths, "start_paths"), &[]);
        // The camera's segment, one for each bounce, and a last one that can only find what glows.
        for _segment in 0..wave.max_bounces + 2 {
            dispatch(recorder, &steps.extend, &[view.lighting_group]);
            let of_materials =
                self.tables.texture_sets.iter().map(|&material| view.gpu_scene.materials.textures(material));
            for (meshes, textures) in mesh_groups.iter().zip(of_materials.chain(view.gpu_scene.terrain.textures())) {
                dispatch(recorder, &steps.read_materials, &[meshes, textures]);
            }
            dispatch(recorder, &steps.shade, &[view.lighting_group]);
            // A driver's watchdog times each submission by itself.
            recorder.submit();
        }
        let sums = context.bind(PathSumsBindings { sums: self.sums.binding() });
        dispatch(recorder, &ComputeState::new(Shader::AddPaths, "add_paths"), &[&sums]);
    }

    /// A group for each set of textures.
    fn bind_meshes(&self, context: &Context, view: &ViewInputs) -> Vec<BindGroup> {
        let page = &view.gpu_scene.meshes.pages()[0];
        let bind = |number: usize| {
            let start = number * UNIFORM_STRIDE;
            context.bind(PathMeshesBindings {
                texture_set: self.texture_sets.binding_of::<u8>(start..start + size_of::<TextureSet>()),
                shading: view.buffers.shading.binding(),
                materials: view.gpu_scene.materials.records(),
                attributes: page.attributes().as_entire_binding(),
                indices: page.indices().as_entire_binding(),
            })
        };
        (0..self.tables.texture_set_count).map(bind).collect()
    }
}

/// The pipelines that take a path one segment further, each with only the features that it reads.
struct Steps {
    extend: ComputeState,
    read_materials: ComputeState,
    shade: ComputeState,
}

impl Steps {
    fn of(view: &ViewInputs) -> Self {
        let of_lights =
            Features::DIRECTIONAL | Features::PROJECTORS | Features::LIGHT_SHAPES | Features::LIGHT_PROFILES;
        let of_scene = (view.plan.features & of_lights) | view.gpu_scene.rays.features();
        let mut haze = Features::empty();
        haze.set(Features::FOG, view.settings().fog_density > 0.0);
        haze.set(Features::SMOKE, view.gpu_scene.smoke.count() > 0);
        let decals = view.plan.features & (Features::DECALS | Features::DECAL_TEXTURES);
        let of_materials = view.gpu_scene.surface_features();
        let layers = of_materials & (Features::EXTENSIONS - Features::SPECULAR - Features::UNLIT);
        Self {
            extend: ComputeState::new(Shader::ExtendPaths, "extend_paths").with_features(of_scene | haze),
            read_materials: ComputeState::new(Shader::ReadMaterials, "read_materials").with_features(of_materials),
            shade: ComputeState::new(Shader::ShadePaths, "shade_paths").with_features(of_scene | decals | layers),
        }
    }
}

fn state_of(view: &ViewInputs) -> (Revisions, f64) {
    (view.live.revisions(), view.live.seconds())
}

/// A path may land on any mesh, so all of them must fit in one binding.
fn check_meshes(gpu: &Gpu, view: &ViewInputs) -> Result<(), GpuError> {
    let pages = view.gpu_scene.meshes.pages();
    let bytes = pages.iter().map(|page| page.attributes().size().max(page.indices().size())).sum();
    within_limit(|| "the vertices for the path tracer, in bytes,".into(), bytes, gpu.max_storage_bytes())
}
