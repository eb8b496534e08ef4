//! The structs in the renderer's buffers. shaders/lib/records.wgsl explains their fields, and a test holds the two
//! layouts together.

use super::constants::{MAX_PYRAMID_LEVELS, MAX_TERRAIN_LAYERS, MAX_VOXEL_LEVELS};
use super::features::Features;
use crate::geometry::View;
use crate::scene::MaterialTextures;
use crate::visibility::ClusterGridUniform;
use glam::{Mat4, UVec2, UVec3, Vec2, Vec3, Vec4};

/// How a struct lies in memory.
#[cfg(test)]
pub struct Layout {
    pub name: &'static str,
    pub bytes: usize,
    /// Each field's name and offset.
    pub fields: &'static [(&'static str, usize)],
}

macro_rules! records {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {
        $(
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub struct $name { $(pub $field: $type),* }
        )*

        #[cfg(test)]
        pub const LAYOUTS: &[Layout] = &[$(Layout {
            name: stringify!($name),
            bytes: size_of::<$name>(),
            fields: &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
        }),*];
    };
}

// Each line is a whole number of 16-byte rows.
records! {
    Camera {
        clip_from_offset: [f32; 16],
        previous_clip_from_offset: [f32; 16],
        eye: Vec3, is_orthographic: u32,
        right: Vec3, near: f32,
        up: Vec3, far: f32,
        forward: Vec3, padding: u32,
        half_extent: Vec2, size_pixels: Vec2,
        features: UVec2, jitter_pixels: Vec2,
    }
    Shading {
        grid: ClusterGridUniform,
        refined_quarters: UVec2, segments_start: u32, pool_start: u32,
        pool_end: u32, batch_start: u32, batch_size: u32, view_mode: u32,
        light_count: u32, directional_count: u32, decal_count: u32, probe_count: u32,
        environment_cube: CubeSlot,
        environment_tint: Vec3, exposure: f32,
        environment_mean: Vec3, shadow_texel_uv: f32,
        fog_density: f32, fog_anisotropy: f32, fog_near: f32, fog_far: f32,
        frames_since_cut: u32, frames_at_rest: u32, shadow_rays: u32, has_taa: u32,
        fog_color: Vec3, fog_falloff: f32,
        fog_height: f32, beam_samples: u32, smoke_start: u32, smoke_count: u32,
        smoke_grid: ClusterGridUniform,
        smoke_run_starts: Vec4, smoke_run_ends: Vec4,
        smoke_run_count: u32, skips_empty_smoke: u32, cone_count: u32, is_gathered: u32,
        cascade_blend: f32, padding: u32, more_padding: UVec2,
        terrain_error: Vec4,
        ground: Ground,
    }
    TerrainPlace {
        corner: Vec3, padding: u32,
        scale: Vec3, more_padding: u32,
    }
    GroundPaint {
        base_color: Vec3, metallic: f32,
        emissive: Vec3, roughness: f32,
    }
    GroundLayer {
        paint: GroundPaint,
        lows: Vec2, highs: Vec2,
        blends: Vec2, padding: UVec2,
    }
    Ground {
        place: TerrainPlace,
        paint: GroundPaint,
        layer_count: u32, mottle: f32, padding: UVec2,
        layers: [GroundLayer; MAX_TERRAIN_LAYERS as usize],
    }
    Screen {
        history_gain: f32, ao_radius: f32, cell_pixels: u32, padding: u32,
    }
    VoxelLevel {
        first_center: Vec3, voxel_metres: f32,
        first_row: u32, is_lit: u32, padding: UVec2,
    }
    Voxels {
        levels: [VoxelLevel; MAX_VOXEL_LEVELS as usize],
        updated: VoxelLevel,
        level_count: u32, round: u32, materials_row: u32, meshes_row: u32,
    }
    SmokeBox {
        center: Vec3, density: f32,
        x_axis: Vec3, root_word: u32,
        y_axis: Vec3, max_value: f32,
        z_axis: Vec3, padding: u32,
        color: Vec3, more_padding: u32,
        grid_size: UVec3, last_padding: u32,
    }
    Object {
        x_axis: Vec3, id: u32,
        y_axis: Vec3, mesh: u32,
        z_axis: Vec3, material: u32,
        origin: Vec3, is_hidden: u32,
    }
    MeshBounds {
        center: Vec3, padding: u32,
        half_size: Vec3, more_padding: u32,
    }
    PyramidLevel {
        size: UVec2, first_texel: u32, padding: u32,
    }
    Culling {
        candidate_count: u32, instance_count: u32, draw_count: u32, pyramid_level_count: u32,
        pyramid_levels: [PyramidLevel; MAX_PYRAMID_LEVELS as usize],
    }
    CulledDraw {
        index_count: u32, instance_count: u32, first_index: u32, first_vertex: u32,
        first_instance: u32, first_candidate: u32, end_candidate: u32, triangle_count: u32,
    }
    CullingCounts {
        drawn: u32, triangles: u32, occluded: u32, padding: u32,
    }
    ListBuild {
        grid: ClusterGridUniform,
        light_count: u32, decal_count: u32, volume_count: u32, far: f32,
        everything_start: u32, room_start: u32, room_end: u32, padding: u32,
        twigs_start: u32, branches_start: u32, tree_end: u32, more_padding: u32,
    }
    ListCounts {
        in_view: [u32; 3], wanted_rows: u32,
        pairs: [u32; 3], inverted_nearest: u32,
        longest: [u32; 3], farthest: u32,
    }
    BoxVolume {
        center: Vec3, padding: u32,
        half_axes: [Vec4; 3],
    }
    BendJob {
        first_workgroup: u32, first_vertex: u32, vertex_count: u32, is_flat: u32,
        rest_start: u32, influences_start: u32, morph_ranges_start: u32, influences_per_vertex: u32,
        weights_start: u32, joints_start: u32, padding: UVec2,
    }
    MaskCopy {
        size: UVec2, level: u32, first_row: u32,
    }
    Material {
        base_color: [f32; 4],
        emissive: Vec3, alpha_cutoff: f32,
        metallic: f32, roughness: f32, normal_scale: f32, occlusion_strength: f32,
        texture_flags: u32, details: u32, padding: UVec2,
    }
    ExtensionFactors {
        dielectric_f0: Vec3, specular: f32,
        sheen_color: Vec3, sheen_roughness: f32,
        absorption_per_metre: Vec3, thickness: f32,
        clearcoat: f32, clearcoat_roughness: f32, clearcoat_normal_scale: f32, transmission: f32,
        anisotropy_direction: Vec2, anisotropy: f32, ior: f32,
        iridescence: f32, iridescence_ior: f32, iridescence_min_nanometres: f32, iridescence_max_nanometres: f32,
        dispersion: f32, is_unlit: u32, is_specular_glossiness: u32, padding: u32,
    }
    TextureSlot {
        u_axis: Vec2, v_axis: Vec2,
        origin: Vec2, layer: i32, wrap: u32,
    }
    UvAxes {
        u_axis: Vec2, v_axis: Vec2,
        uses_second_set: u32, is_turned: u32,
    }
    TangentSpaces {
        mesh: UvAxes, normal: UvAxes, clearcoat_normal: UvAxes, anisotropy: UvAxes,
    }
    MaterialDetails {
        factors: ExtensionFactors,
        tangent_spaces: TangentSpaces,
        slots: [TextureSlot; MaterialTextures::SLOT_COUNT],
    }
    Light {
        position: Vec3, range_squared: f32,
        cone_axis: Vec3, cone_offset: f32,
        color: Vec3, projector_and_shadow: u32,
    }
    LightShape {
        right: Vec3, half_width: f32,
        up: Vec3, half_height: f32,
        radius: f32, profile_layer: i32, is_visible: u32, padding: u32,
    }
    LightMove {
        position: Vec3, light: u32,
    }
    Decal {
        center: Vec3, roughness: f32,
        x_axis: Vec3, metallic: f32,
        y_axis: Vec3, color_layer: i32,
        z_axis: Vec3, normal_layer: i32,
        color: [f32; 4],
        emissive: Vec3, padding: u32,
    }
    CubeSlot {
        origin_texels: UVec2, side_texels: u32, last_level: u32,
    }
    Probe {
        center: Vec3, radiance_scale: f32,
        x_axis: Vec3, half_width: f32,
        y_axis: Vec3, half_height: f32,
        z_axis: Vec3, half_depth: f32,
        cube: CubeSlot,
        x_faces: [u32; 4], y_faces: [u32; 4], z_faces: [u32; 4],
    }
    ShadowTile {
        clip_from_offset: [f32; 16],
        eye: Vec3, texel_size: f32,
        forward: Vec3, strength: f32,
        center_uv: Vec2, half_size_uv: f32, count: u32,
    }
    Taa {
        history: u32, share_at_rest: f32, exposure_gain: f32, eye_step_metres: f32,
    }
    PathWave {
        first_sample: u32, first_place: u32, path_count: u32, max_bounces: u32,
        lights_row: u32, decals_row: u32, meshes_row: u32, materials_row: u32,
        sky_cells: UVec2, sky_row: u32, has_background: u32,
    }
    TextureSet {
        number: u32, padding: u32, more_padding: UVec2,
    }
    Post {
        white_gain: Vec3, brightness: f32,
        bloom_share: f32, dither_steps: f32, heat_max: f32, padding: u32,
    }
    MeteredLights {
        covered_pixels: u32, evaluated: u32, reaching: u32, padding: u32,
    }
    InspectedPixel {
        position: Vec3, object: u32,
        normal: Vec3, alpha: f32,
        base_color: Vec3, roughness: f32,
        cluster: UVec3, metallic: f32,
        is_unlit: u32, entry_count: u32, padding: UVec2,
    }
    InspectedEntry {
        contribution: Vec3, label: u32,
    }
}

impl Camera {
    pub fn new(view: &View, size: UVec2, features: Features) -> Self {
        Self {
            clip_from_offset: view.clip_from_offset().to_cols_array(),
            previous_clip_from_offset: view.clip_from_offset().to_cols_array(),
            eye: view.eye,
            is_orthographic: view.orthographic.into(),
            right: view.right,
            near: view.near,
            up: view.up,
            far: view.far,
            forward: view.forward,
            padding: 0,
            half_extent: view.half_extent,
            size_pixels: size.as_vec2(),
            features: features.words(),
            jitter_pixels: Vec2::ZERO,
        }
    }

    /// The same camera, with each pixel showing the point that lies this far from its centre, to the right and down.
    pub fn jittered(self, jitter_pixels: Vec2) -> Self {
        if jitter_pixels == Vec2::ZERO {
            return self;
        }
        let shift_ndc = Vec2::new(-2.0, 2.0) * jitter_pixels / self.size_pixels;
        let shifted = Mat4::from_translation(shift_ndc.extend(0.0)) * Mat4::from_cols_array(&self.clip_from_offset);
        Self { clip_from_offset: shifted.to_cols_array(), jitter_pixels, ..self }
    }

    /// The same camera, having come from another view.
    pub fn following(self, previous: &View) -> Self {
        let previous_clip_from_offset = previous.clip_from_offset() * Mat4::from_translation(self.eye - previous.eye);
        Self { previous_clip_from_offset: previous_clip_from_offset.to_cols_array(), ..self }
    }
}
