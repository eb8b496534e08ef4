//! The passes that draw objects: depth alone, and forward shading.

use super::Shared;
use crate::gpu::Gpu;
use crate::gpu::bindings::{self, Layout, Slot};
use crate::gpu::pipeline::{Program, RenderState};
use crate::gpu::texture::Texture;
use crate::render::data::{Materials, Meshes, POSITION_BUFFERS, VERTEX_BUFFERS};
use crate::render::shaders::{Shader, feature};
use crate::scene::{AlphaMode, Material, Scene, Topology};
use crate::visibility::Draw;
use wgpu::{BlendState, CompareFunction};

#[derive(Debug)]
pub struct GeometryPrograms {
    depth: Program,
    forward: Program,
    background: Program,
    background_layout: Layout,
    panorama_sampler: wgpu::Sampler,
    /// naga writes invalid GLSL for a sample mask, so on OpenGL an alpha mask keeps or drops whole pixels.
    has_sample_masks: bool,
}

/// What draws refer to.
#[derive(Clone, Copy)]
pub struct Geometry<'a> {
    pub scene: &'a Scene,
    pub meshes: &'a Meshes,
    pub materials: &'a Materials,
}

#[derive(Clone, Copy)]
pub struct DepthPass {
    pub samples: u32,
    /// Whether one-sided materials lose their back faces. On an inside-out mesh they always do.
    pub culls: bool,
}

#[derive(Clone, Copy)]
pub struct ForwardPass {
    pub features: u32,
    pub is_specialized: bool,
    pub format: wgpu::TextureFormat,
    pub samples: u32,
    pub blend: Option<BlendState>,
    /// The test, and whether depth is written.
    pub depth: (CompareFunction, bool),
}

impl ForwardPass {
    fn pipeline_features(&self, of_material: u32) -> Option<u32> {
        Some(if self.is_specialized { self.features | of_material } else { feature::ANY })
    }
}

fn is_solid_glass(material: &Material) -> bool {
    material.transmission > 0.0 && material.alpha_mode != AlphaMode::Blend
}

pub fn primitive_state(scene: &Scene, draw: &Draw, culls: bool) -> wgpu::PrimitiveState {
    let material = &scene.materials()[draw.material.index()];
    let mesh = &scene.meshes()[draw.mesh.index()];
    let topology = match mesh.topology() {
        Topology::Points => wgpu::PrimitiveTopology::PointList,
        Topology::Lines => wgpu::PrimitiveTopology::LineList,
        Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
    };
    wgpu::PrimitiveState {
        topology,
        front_face: if draw.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
        cull_mode: ((culls || mesh.is_inside_out) && !material.double_sided).then_some(wgpu::Face::Back),
        ..Default::default()
    }
}

impl GeometryPrograms {
    pub fn new(gpu: &Gpu, shared: &Shared) -> Self {
        let (camera, lighting, material) =
            (Some(&shared.camera_layout), Some(&shared.lighting_layout), Some(&shared.material_layout));
        let background_layout =
            Layout::new(gpu, "background", wgpu::ShaderStages::FRAGMENT, &[Slot::IMAGE, Slot::Sampler]);
        Self {
            depth: Program::new(gpu, "depth", Shader::Prepass.source(gpu), &[camera, None, material]),
            forward: Program::new(gpu, "forward", Shader::Forward.source(gpu), &[camera, lighting, material]),
            background: Program::new(
                gpu,
                "background",
                Shader::Background.source(gpu),
                &[camera, lighting, Some(&background_layout)],
            ),
            background_layout,
            panorama_sampler: shared.panorama_sampler.clone(),
            has_sample_masks: !gpu.is_opengl(),
        }
    }

    /// The camera and the instances must be bound.
    pub fn draw_depth(&self, pass: &mut wgpu::RenderPass, geometry: Geometry, draws: &[Draw], options: DepthPass) {
        geometry.draw_all(pass, &self.depth, draws, |material, draw| {
            let opaque = RenderState {
                vertex: "place_position",
                buffers: POSITION_BUFFERS,
                fragment: None,
                features: Some(0),
                primitive: primitive_state(geometry.scene, draw, options.culls),
                color: None,
                depth: Some((CompareFunction::GreaterEqual, true)),
                samples: options.samples,
            };
            if material.alpha_mode == AlphaMode::Opaque {
                return opaque;
            }
            let fragment = if options.samples > 1 && self.has_sample_masks { "cut_out_samples" } else { "cut_out" };
            let msaa = if options.samples > 1 { feature::MSAA } else { 0 };
            let features = Some(
                feature::BASE_COLOR_TEXTURE
                    | geometry.materials.features(draw.material) & feature::UV_TRANSFORMS
                    | msaa,
            );
            RenderState {
                vertex: "place_vertex",
                buffers: VERTEX_BUFFERS,
                fragment: Some(fragment),
                features,
                ..opaque
            }
        });
    }

    /// The camera, the lighting and the instances must be bound.
    pub fn draw_forward(&self, pass: &mut wgpu::RenderPass, geometry: Geometry, draws: &[Draw], options: ForwardPass) {
        geometry.draw_all(pass, &self.forward, draws, |material, draw| RenderState {
            vertex: "place_vertex",
            buffers: VERTEX_BUFFERS,
            // A mask is tested again even after a pre-pass: its holes may lie exactly on another surface.
            fragment: Some(match material.alpha_mode {
                AlphaMode::Mask(_) if options.samples > 1 && self.has_sample_masks => "shade_masked_samples",
                AlphaMode::Mask(_) => "shade_masked",
                _ => "shade",
            }),
            features: options.pipeline_features(geometry.materials.features(draw.material)),
            primitive: primitive_state(geometry.scene, draw, true),
            color: Some((options.format, options.blend)),
            // Glass replaces what is behind it, so its own far side must not be drawn over it.
            depth: Some((
                options.depth.0,
                options.depth.1 || options.depth.0 != CompareFunction::Always && is_solid_glass(material),
            )),
            samples: options.samples,
        });
    }

    /// Fills what is still at the far plane. The camera and the lighting must be bound.
    pub fn draw_background(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, panorama: &Texture, options: ForwardPass) {
        let options = ForwardPass { features: options.features & (feature::ENVIRONMENT_MAP | feature::FOG), ..options };
        pass.set_pipeline(&self.background.render(RenderState {
            features: options.pipeline_features(0),
            depth: Some((CompareFunction::Equal, false)),
            samples: options.samples,
            ..RenderState::screen("background", options.format, None)
        }));
        pass.set_bind_group(
            2,
            &self.background_layout.bind(gpu, [panorama.binding(), bindings::sampler(&self.panorama_sampler)]),
            &[],
        );
        pass.draw(0..3, 0..1);
    }
}

impl Geometry<'_> {
    pub fn draw_all(
        self,
        pass: &mut wgpu::RenderPass,
        program: &Program,
        draws: &[Draw],
        state_of: impl Fn(&Material, &Draw) -> RenderState,
    ) {
        let mut bound = None;
        for draw in draws {
            let state = state_of(&self.scene.materials()[draw.material.index()], draw);
            if bound.as_ref() != Some(&state) {
                pass.set_pipeline(&program.render(state.clone()));
                bound = Some(state);
            }
            pass.set_bind_group(2, self.materials.group(draw.material), &[]);
            self.meshes.draw(pass, draw);
        }
    }
}
