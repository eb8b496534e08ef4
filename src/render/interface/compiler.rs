//! Compiles shader modules and pipelines, each once, and keeps them. Several threads may use it at a time.

use super::formats::DEPTH_FORMAT;
use super::pipelines::{ColorTarget, ComputeState, Override, PipelineState, RenderState};
use super::shaders::{Shader, ShaderFiles};
use crate::gpu::bindings::GroupSpec;
use crate::gpu::{Gpu, GpuError};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use wgpu::ErrorFilter;

#[derive(Debug)]
pub struct Compiler {
    gpu: Gpu,
    files: ShaderFiles,
    /// These two are by name, and by the samples of the depth buffer that is read.
    group_layouts: Memo<(&'static str, u32), wgpu::BindGroupLayout>,
    modules: Memo<(&'static str, u32), wgpu::ShaderModule>,
    render: Memo<RenderState, wgpu::RenderPipeline>,
    compute: Memo<ComputeState, wgpu::ComputePipeline>,
}

/// Makes each key's value once. A thread that wants a value which another is making waits for it.
#[derive(Debug)]
struct Memo<Key, Value>(Mutex<HashMap<Key, Arc<OnceLock<Value>>>>);

impl<Key: Clone + Eq + Hash, Value: Clone> Memo<Key, Value> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    /// None unless the value is finished.
    fn get(&self, key: &Key) -> Option<Value> {
        self.slots().get(key)?.get().cloned()
    }

    fn get_or_make(&self, key: &Key, make: impl FnOnce() -> Value) -> Value {
        // The map is unlocked again before the slow part, so that other values can be made meanwhile.
        let slot = self.slots().entry(key.clone()).or_default().clone();
        slot.get_or_init(make).clone()
    }

    fn forget(&self, key: &Key) {
        self.slots().remove(key);
    }

    fn slots(&self) -> MutexGuard<'_, HashMap<Key, Arc<OnceLock<Value>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Compiler {
    pub fn new(gpu: &Gpu, files: ShaderFiles) -> Self {
        Self {
            gpu: gpu.clone(),
            files,
            group_layouts: Memo::new(),
            modules: Memo::new(),
            render: Memo::new(),
            compute: Memo::new(),
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn group_layout(&self, group: &GroupSpec, depth_samples: u32) -> wgpu::BindGroupLayout {
        let depth_samples = if group.depth_buffer_binding().is_some() { depth_samples } else { 1 };
        self.group_layouts.get_or_make(&(group.name, depth_samples), || group.create_layout(&self.gpu, depth_samples))
    }

    pub fn finished_render(&self, state: &RenderState) -> Option<wgpu::RenderPipeline> {
        self.render.get(state)
    }

    pub fn finished_compute(&self, state: &ComputeState) -> Option<wgpu::ComputePipeline> {
        self.compute.get(state)
    }

    pub fn has_finished(&self, state: &PipelineState) -> bool {
        match state {
            PipelineState::Render(state) => self.finished_render(state).is_some(),
            PipelineState::Compute(state) => self.finished_compute(state).is_some(),
        }
    }

    pub fn render(&self, state: &RenderState) -> wgpu::RenderPipeline {
        self.render.get_or_make(state, || self.compile_render(state))
    }

    pub fn compute(&self, state: &ComputeState) -> wgpu::ComputePipeline {
        self.compute.get_or_make(state, || self.compile_compute(state))
    }

    /// Compiles a pipeline that no frame has asked for yet, and that perhaps none will. So a refusal must not reach
    /// the device's error handler, which would fail every later frame.
    pub fn compile_ahead(&self, state: &PipelineState) -> Result<(), GpuError> {
        // An error scope catches the errors of its own thread alone.
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.gpu.device().push_error_scope(filter));
        match state {
            PipelineState::Render(state) => drop(self.render(state)),
            PipelineState::Compute(state) => drop(self.compute(state)),
        }
        let mut refusal = None;
        for scope in scopes.into_iter().rev() {
            refusal = pollster::block_on(scope.pop()).or(refusal);
        }
        let Some(refusal) = refusal else { return Ok(()) };
        // A frame that does need it tries again, and reports the cause.
        match state {
            PipelineState::Render(state) => self.render.forget(state),
            PipelineState::Compute(state) => self.compute.forget(state),
        }
        Err(GpuError::Device(refusal.to_string()))
    }

    fn module(&self, file: &'static str, depth_samples: u32) -> wgpu::ShaderModule {
        self.modules.get_or_make(&(file, depth_samples), || {
            let linked = self.files.link(file, depth_samples).expect("built-in shaders are tested, and edits checked");
            let source = wgpu::ShaderSource::Wgsl(linked.into_wgsl().into());
            self.gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(file), source })
        })
    }

    fn fragment_module(&self, state: &RenderState, entry: &str, constants: &[(&str, f64)]) -> wgpu::ShaderModule {
        if self.gpu.is_vulkan()
            && let Some(spirv) = self.files.mended_spirv(state.shader, entry, constants)
        {
            return spirv.create_module(&self.gpu);
        }
        self.module(state.shader.file(), state.bound_depth_samples)
    }

    fn pipeline_layout(&self, shader: Shader, depth_samples: u32) -> wgpu::PipelineLayout {
        let count = shader.groups().iter().map(|group| group.index + 1).max().unwrap_or(0);
        let mut layouts = vec![None; count as usize];
        for group in shader.groups() {
            layouts[group.index as usize] = Some(self.group_layout(group, depth_samples));
        }
        self.gpu.device().create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(shader.file()),
            bind_group_layouts: &layouts.iter().map(Option::as_ref).collect::<Vec<_>>(),
            immediate_size: 0,
        })
    }

    fn compile_compute(&self, state: &ComputeState) -> wgpu::ComputePipeline {
        self.gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(state.entry),
            layout: Some(&self.pipeline_layout(state.shader, state.bound_depth_samples)),
            module: &self.module(state.shader.file(), state.bound_depth_samples),
            entry_point: Some(state.entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants_of(&state.overrides),
                // The shaders clear what they need. On most back ends, wgpu would have one thread clear it all.
                zero_initialize_workgroup_memory: false,
            },
            cache: self.gpu.pipeline_cache(),
        })
    }

    fn compile_render(&self, state: &RenderState) -> wgpu::RenderPipeline {
        let constants = constants_of(&state.overrides);
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let has_shared_vertex_stage = state.vertex.file != state.shader.file();
        let vertex_module = self.module(state.vertex.file, state.bound_depth_samples);
        let vertex = wgpu::VertexState {
            module: &vertex_module,
            entry_point: Some(state.vertex.entry),
            compilation_options: if has_shared_vertex_stage { Default::default() } else { options.clone() },
            buffers: state.vertex.buffers,
        };

        let target = state.color.map(|ColorTarget { format, blend }| {
            Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })
        });
        let fragment_module = state.fragment.map(|entry| self.fragment_module(state, entry, &constants));
        let fragment = fragment_module.as_ref().map(|module| wgpu::FragmentState {
            module,
            entry_point: state.fragment,
            compilation_options: options,
            targets: target.as_slice(),
        });

        self.gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(state.shader.file()),
            layout: Some(&self.pipeline_layout(state.shader, state.bound_depth_samples)),
            vertex,
            fragment,
            primitive: state.primitive,
            depth_stencil: state.depth.map(|depth| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(depth.writes),
                depth_compare: Some(depth.compare),
                stencil: wgpu::StencilState::default(),
                bias: wgpu::DepthBiasState::default(),
            }),
            multisample: wgpu::MultisampleState { count: state.samples, ..Default::default() },
            multiview_mask: None,
            cache: self.gpu.pipeline_cache(),
        })
    }
}

fn constants_of(overrides: &[Override]) -> Vec<(&'static str, f64)> {
    overrides.iter().map(|&Override { name, value }| (name, value.into())).collect()
}
