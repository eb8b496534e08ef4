//! The pipelines that take most of a frame's time, and so must fit in a GPU's registers.

use super::variants::{Constants, every_lit_feature};
use crate::render::interface::constants::INPUT_RADIANCE;
use crate::render::interface::features::Features;
use crate::render::interface::pipelines::VertexStage;
use crate::render::interface::shaders::Shader;
use crate::scene::Tonemap;

pub struct MainPipeline {
    pub name: &'static str,
    pub shader: Shader,
    /// A compute pipeline has none.
    pub vertex: Option<VertexStage>,
    /// The fragment or compute stage. Without one, only depth is written.
    pub entry: Option<&'static str>,
    pub constants: Constants,
    /// Of the attachments, and of any depth buffer that is read.
    pub samples: u32,
    /// Only its vector registers must fit. It may keep a ray's stack in memory, and scalars in a vector register.
    pub is_heavy: bool,
}

impl MainPipeline {
    fn compute(name: &'static str, shader: Shader, entry: &'static str) -> Self {
        Self {
            name,
            shader,
            vertex: None,
            entry: Some(entry),
            constants: Constants::new(),
            samples: 1,
            is_heavy: false,
        }
    }

    fn meshes(name: &'static str, shader: Shader, entry: &'static str) -> Self {
        Self { vertex: Some(VertexStage::MESH), ..Self::compute(name, shader, entry) }
    }

    fn screen(name: &'static str, shader: Shader, entry: &'static str) -> Self {
        Self { vertex: Some(VertexStage::SCREEN), ..Self::compute(name, shader, entry) }
    }

    fn heavy(self) -> Self {
        Self { is_heavy: true, ..self }
    }

    fn with(mut self, constant: &str, value: u32) -> Self {
        self.constants.insert(constant.into(), value);
        self
    }

    fn with_features(self, features: Features) -> Self {
        let samples = if features.contains(Features::MSAA) { 4 } else { 1 };
        Self { samples, ..self }.with("0", features.words().x).with("1", features.words().y)
    }
}

pub fn all() -> Vec<MainPipeline> {
    use MainPipeline as Pipeline;
    // Untextured surfaces under point and spot lights, with the default settings.
    let plain = Features::REFINED | Features::SPECULAR_AA;
    let textured = plain | Features::CORE_TEXTURES | Features::AMBIENT | Features::DIRECTIONAL | Features::SHADOW_MAPS;
    let sunlit = textured - Features::LOCAL_SHADOW_MAPS;
    let outdoors = (sunlit - Features::CORE_TEXTURES) | Features::TERRAIN | Features::CASCADE_BLEND;
    let everything = every_lit_feature() - Features::ALWAYS_FIXED;
    let filtered_rays = Features::TRACED_SHADOWS | Features::PIXEL_SHADOWS;
    let tracing = Features::REFINED | Features::DIRECTIONAL | Features::RAY_MASKS | Features::LIGHT_SHAPES;
    let core_materials = (everything - Features::MATERIAL) | Features::CORE_TEXTURES;
    let mask = Features::BASE_COLOR_TEXTURE;

    vec![
        Pipeline {
            vertex: Some(VertexStage::MESH_POSITIONS),
            entry: None,
            ..Pipeline::meshes("depth", Shader::Depth, "")
        },
        Pipeline::meshes("depth-masked", Shader::Depth, "alpha_test").with_features(mask),
        Pipeline {
            samples: 4,
            ..Pipeline::meshes("depth-masked-msaa", Shader::Depth, "alpha_to_coverage").with_features(mask)
        },
        Pipeline {
            vertex: Some(VertexStage::TERRAIN),
            ..Pipeline::meshes("terrain", Shader::Opaque, "shade").with_features(outdoors)
        },
        // A sun's shadow is drawn with the pipelines above.
        Pipeline::meshes("shadow-of-lamp", Shader::Depth, "outside_bulb").with_features(Features::empty()),
        Pipeline::compute("refine", Shader::Refine, "refine"),
        Pipeline { samples: 4, ..Pipeline::compute("refine-msaa", Shader::Refine, "refine") },
        Pipeline::compute("bend", Shader::Bend, "bend"),
        Pipeline::compute("cull", Shader::Cull, "mark_visible"),
        Pipeline::compute("compact", Shader::Compact, "place_instances"),
        Pipeline::compute("pyramid", Shader::Pyramid, "fine_levels"),
        Pipeline::compute("bound-volumes", Shader::BoundVolumes, "bound_volumes"),
        Pipeline::compute("sort-volumes", Shader::SortVolumes, "scatter"),
        Pipeline::compute("volume-tree", Shader::VolumeTree, "make_twigs"),
        Pipeline::compute("list-clusters", Shader::ListClusters, "list_clusters"),
        Pipeline::compute("trace-shadows", Shader::TraceShadows, "trace_shadows")
            .with_features(tracing | Features::SHADOW_NOISE),
        Pipeline::compute("denoise-shadows", Shader::DenoiseShadows, "denoise").with_features(Features::LIGHT_SHAPES),
        Pipeline::compute("fog-scatter", Shader::FogScatter, "scatter")
            .with_features(Features::SHADOW_MAPS | Features::PROJECTORS),
        Pipeline::compute("fog-integrate", Shader::FogIntegrate, "integrate"),
        Pipeline::compute("smoke", Shader::Smoke, "light_smoke")
            .with_features(Features::SHADOW_MAPS | Features::PROJECTORS)
            .heavy(),
        Pipeline::compute("voxels", Shader::LightVoxels, "light_voxels").with_features(tracing).heavy(),
        Pipeline::compute("cones", Shader::Cones, "gather_light").with_features(tracing).heavy(),
        Pipeline::compute("spread-cones", Shader::SpreadCones, "fill_pixels"),
        Pipeline::compute("ao", Shader::Ao, "find_horizons"),
        Pipeline::compute("ssr", Shader::Ssr, "reflect_screen"),
        Pipeline::meshes("forward-screen-light-smoke", Shader::Opaque, "shade")
            .with_features(core_materials | Features::SCREEN_LIGHT | Features::SMOKE)
            .heavy(),
        Pipeline::meshes("forward-plain", Shader::Opaque, "shade").with_features(plain),
        Pipeline::meshes("forward-plain-ray-budget", Shader::Opaque, "shade").with_features(plain | filtered_rays),
        Pipeline::meshes("forward-plain-every-ray", Shader::Opaque, "shade")
            .with_features(plain | filtered_rays | Features::INLINE_RAYS),
        Pipeline::meshes("forward-shapes", Shader::Opaque, "shade")
            .with_features(core_materials | filtered_rays | Features::LIGHT_SHAPES),
        Pipeline::meshes("forward-textured", Shader::Opaque, "shade").with_features(textured),
        Pipeline::meshes("forward-no-extensions", Shader::Opaque, "shade").with_features(core_materials),
        Pipeline::meshes("forward-all", Shader::Opaque, "shade").with_features(everything),
        Pipeline::meshes("forward-all-discard", Shader::Opaque, "shade_masked")
            .with_features(everything - Features::MSAA),
        Pipeline::meshes("forward-all-coverage", Shader::Opaque, "shade_masked_samples").with_features(everything),
        Pipeline::meshes("forward-unspecialized", Shader::Opaque, "shade")
            .with_features(Features::UNSPECIALIZED)
            .heavy(),
        Pipeline::meshes("transparent-all", Shader::Transparent, "shade").with_features(everything - Features::REFINED),
        Pipeline::screen("background", Shader::Background, "background")
            .with_features(Features::ENVIRONMENT_MAP | Features::FOG),
        Pipeline::compute("taa", Shader::Taa, "blend_frames"),
        Pipeline::screen("bloom", Shader::Bloom, "downsample"),
        Pipeline::screen("post", Shader::Post, "post")
            .with("TONE_CURVE", Tonemap::Neutral as u32)
            .with("INPUT", INPUT_RADIANCE)
            .with("HAS_BLOOM", 1)
            .with("IS_RESCALED", 0)
            .with("IS_SRGB_TARGET", 0),
    ]
}
