//! Shader modules with their layouts, and the pipelines made from them on first use.

use super::Gpu;
use super::bindings::Layout;
use std::cell::RefCell;
use std::collections::HashMap;

/// What distinguishes one of a program's render pipelines from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RenderState {
    pub vertex: &'static str,
    pub buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    pub fragment: Option<&'static str>,
    /// The shader's `FEATURES` override, where it has one.
    pub features: Option<u32>,
    pub primitive: wgpu::PrimitiveState,
    pub color: Option<(wgpu::TextureFormat, Option<wgpu::BlendState>)>,
    /// The test, and whether depth is written.
    pub depth: Option<(wgpu::CompareFunction, bool)>,
    pub samples: u32,
}

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

impl RenderState {
    /// One triangle over the whole target, drawn as vertices `0..3`.
    pub fn screen(fragment: &'static str, format: wgpu::TextureFormat, blend: Option<wgpu::BlendState>) -> Self {
        Self {
            vertex: "cover_screen",
            buffers: &[],
            fragment: Some(fragment),
            features: None,
            primitive: wgpu::PrimitiveState::default(),
            color: Some((format, blend)),
            depth: None,
            samples: 1,
        }
    }
}

/// A shader module and the bind group layouts that all its entry points share.
#[derive(Debug)]
pub struct Program {
    device: wgpu::Device,
    label: &'static str,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    render_pipelines: RefCell<HashMap<RenderState, wgpu::RenderPipeline>>,
    compute_pipelines: RefCell<HashMap<(&'static str, Option<u32>), wgpu::ComputePipeline>>,
}

impl Program {
    pub fn new(gpu: &Gpu, label: &'static str, source: String, groups: &[Option<&Layout>]) -> Self {
        let device = gpu.device.clone();
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let groups: Vec<_> = groups.iter().map(|group| group.map(|layout| &layout.0)).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &groups,
            immediate_size: 0,
        });
        Self {
            device,
            label,
            module,
            layout,
            render_pipelines: RefCell::default(),
            compute_pipelines: RefCell::default(),
        }
    }

    pub fn render(&self, state: RenderState) -> wgpu::RenderPipeline {
        self.render_pipelines.borrow_mut().entry(state).or_insert_with_key(|state| self.compile(state)).clone()
    }

    pub fn compute(&self, entry: &'static str, features: Option<u32>) -> wgpu::ComputePipeline {
        let compile = || {
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&self.layout),
                module: &self.module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: overrides(features).as_slice(),
                    ..Default::default()
                },
                cache: None,
            })
        };
        self.compute_pipelines.borrow_mut().entry((entry, features)).or_insert_with(compile).clone()
    }

    fn compile(&self, state: &RenderState) -> wgpu::RenderPipeline {
        let constants = overrides(state.features);
        let options = wgpu::PipelineCompilationOptions { constants: constants.as_slice(), ..Default::default() };
        let target = state
            .color
            .map(|(format, blend)| Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL }));
        let module = &self.module;
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.label),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(state.vertex),
                compilation_options: options.clone(),
                buffers: state.buffers,
            },
            fragment: state.fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: options,
                targets: target.as_slice(),
            }),
            primitive: state.primitive,
            depth_stencil: state.depth.map(|(compare, writes)| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(writes),
                depth_compare: Some(compare),
                stencil: wgpu::StencilState::default(),
                bias: wgpu::DepthBiasState::default(),
            }),
            multisample: wgpu::MultisampleState { count: state.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

fn overrides(features: Option<u32>) -> Option<(&'static str, f64)> {
    features.map(|features| ("FEATURES", features.into()))
}
