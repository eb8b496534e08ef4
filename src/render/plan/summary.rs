use crate::render::interface::Features;
use crate::render::interface::records::CubeSlot;
use glam::Vec3;

/// What a plan needs to know about the GPU's copy of the scene.
#[derive(Clone, Copy, Debug)]
pub struct GpuSceneSummary {
    pub directional_count: u32,
    /// The probes that have a cube map.
    pub probe_count: u32,
    /// The boxes of smoke that are shown.
    pub smoke_count: u32,
    pub has_projectors: bool,
    /// Whether any spot light is so narrow that the fog has to test it several times in each cell.
    pub has_narrow_beams: bool,
    pub has_light_shapes: bool,
    pub has_light_profiles: bool,
    pub has_decal_textures: bool,
    /// The side of the shadow atlas in texels, or None if no light has a shadow map.
    pub shadow_atlas_side: Option<u32>,
    pub has_cascades: bool,
    pub has_local_shadow_maps: bool,
    pub has_traced_shadows: bool,
    /// What any shader that traces rays needs for this scene.
    pub ray_features: Features,
    pub environment_cube: CubeSlot,
    /// What the environment's map was divided by when it was stored.
    pub environment_scale: f32,
    /// Of the environment's map over all directions, before that division.
    pub environment_mean: Vec3,
    /// The most that the buffer of cluster lists can hold on this device.
    pub max_cluster_words: u64,
    /// Whether one binding holds the record of every object, and there is at least one.
    pub can_cull_objects: bool,
    /// Whether shaders can read every sample of a multisampled depth buffer.
    pub can_read_depth_samples: bool,
    /// Whether the device may end a shader's long loops early, as software adapters do.
    pub cuts_long_loops: bool,
    /// How many paths the path tracer follows in a frame on this device.
    pub paths_per_frame: u32,
}
