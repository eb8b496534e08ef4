//! Describes pipelines as plain data.

use super::features::Features;
use super::formats::{MESH_BUFFERS, PATCH_BUFFERS, POSITION_BUFFERS};
use super::shaders::Shader;

/// A value for one of a shader's `override` constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Override {
    pub name: &'static str,
    pub value: u32,
}

/// The values that one pipeline gives. They lie in place, so that describing a pipeline allocates nothing.
pub type Overrides = arrayvec::ArrayVec<Override, 5>;

impl Override {
    pub fn new(name: &'static str, value: impl Into<u32>) -> Self {
        Self { name, value: value.into() }
    }

    /// The two constants of lib/features.wgsl. Linking renames what is imported, so they go by their `@id`.
    pub fn features(features: Features) -> Overrides {
        Overrides::from_iter([Self::new("0", features.words().x), Self::new("1", features.words().y)])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexStage {
    pub file: &'static str,
    pub entry: &'static str,
    pub buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
}

impl VertexStage {
    /// One triangle over the whole target, drawn as vertices `0..3`.
    pub const SCREEN: Self = Self { file: "vertex/screen", entry: "cover_screen", buffers: &[] };
    pub const MESH: Self = Self { file: "vertex/mesh", entry: "transform_vertex", buffers: MESH_BUFFERS };
    pub const MESH_POSITIONS: Self =
        Self { file: "vertex/mesh", entry: "transform_position", buffers: POSITION_BUFFERS };
    pub const TERRAIN: Self = Self { file: "vertex/terrain", entry: "displace_vertex", buffers: PATCH_BUFFERS };
    pub const TERRAIN_POSITIONS: Self = Self { entry: "displace_position", ..Self::TERRAIN };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColorTarget {
    pub format: wgpu::TextureFormat,
    pub blend: Option<wgpu::BlendState>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DepthTest {
    pub compare: wgpu::CompareFunction,
    pub writes: bool,
}

impl DepthTest {
    /// Keeps the nearest fragment so far. Depth is reversed, so nearer is greater.
    pub const NEAREST: Self = Self { compare: wgpu::CompareFunction::GreaterEqual, writes: true };
    /// Keeps only the fragment whose depth is there already.
    pub const EQUAL: Self = Self { compare: wgpu::CompareFunction::Equal, writes: false };
    pub const ALWAYS: Self = Self { compare: wgpu::CompareFunction::Always, writes: false };
}

/// Everything that tells one render pipeline from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RenderState {
    pub shader: Shader,
    pub vertex: VertexStage,
    /// An entry point of the shader. Without one, only depth is written.
    pub fragment: Option<&'static str>,
    pub overrides: Overrides,
    pub primitive: wgpu::PrimitiveState,
    pub color: Option<ColorTarget>,
    pub depth: Option<DepthTest>,
    /// Of the attachments.
    pub samples: u32,
    /// Of the depth buffer that the shader reads as a texture, if it reads one.
    pub bound_depth_samples: u32,
}

impl RenderState {
    /// Runs a fragment shader once for each pixel of a target, and replaces what was there.
    pub fn screen(shader: Shader, fragment: &'static str, format: wgpu::TextureFormat) -> Self {
        Self {
            vertex: VertexStage::SCREEN,
            fragment: Some(fragment),
            color: Some(ColorTarget { format, blend: None }),
            ..Self::meshes(shader, wgpu::PrimitiveState::default(), 1)
        }
    }

    /// Draws meshes, as yet to no attachment and with no fragment stage.
    pub fn meshes(shader: Shader, primitive: wgpu::PrimitiveState, samples: u32) -> Self {
        Self {
            shader,
            vertex: VertexStage::MESH,
            fragment: None,
            overrides: Overrides::new(),
            primitive,
            color: None,
            depth: None,
            samples,
            bound_depth_samples: 1,
        }
    }

    pub fn with_blend(self, blend: wgpu::BlendState) -> Self {
        Self { color: self.color.map(|color| ColorTarget { blend: Some(blend), ..color }), ..self }
    }

    pub fn with_override(mut self, value: Override) -> Self {
        self.overrides.push(value);
        self
    }

    pub fn with_features(mut self, features: Features) -> Self {
        self.overrides.extend(Override::features(features));
        self
    }
}

/// Everything that tells one compute pipeline from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ComputeState {
    pub shader: Shader,
    pub entry: &'static str,
    pub overrides: Overrides,
    /// Of the depth buffer that the shader reads, if it reads one.
    pub bound_depth_samples: u32,
}

impl ComputeState {
    pub fn new(shader: Shader, entry: &'static str) -> Self {
        Self { shader, entry, overrides: Overrides::new(), bound_depth_samples: 1 }
    }

    pub fn with_override(mut self, value: Override) -> Self {
        self.overrides.push(value);
        self
    }

    pub fn with_features(mut self, features: Features) -> Self {
        self.overrides.extend(Override::features(features));
        self
    }
}

/// A pipeline of either kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PipelineState {
    Render(RenderState),
    Compute(ComputeState),
}

impl From<RenderState> for PipelineState {
    fn from(state: RenderState) -> Self {
        Self::Render(state)
    }
}

impl From<ComputeState> for PipelineState {
    fn from(state: ComputeState) -> Self {
        Self::Compute(state)
    }
}
