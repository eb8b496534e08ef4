//! Every binding of every shader.
//!
//! Each entry of this table becomes an entry of a bind group layout, a field of the group's struct, and a WGSL
//! declaration that shaders import from `package::bindings::MODULE`. Nothing else counts bindings.
//!
//! WebGPU's limits apply to each shader stage alone, so a binding names only the stages that read it. OpenGL
//! counts the textures of all stages together, and the forward passes use all 16 that it has.

use crate::gpu::bindings::bind_groups;

bind_groups! {
    /// What every pass that draws meshes needs. The shadow pass has a camera for each tile, in one buffer.
    CameraBindings: group 0, module "camera" {
        camera: DynamicUniform("records::Camera"), VERTEX | FRAGMENT | COMPUTE;
        materials: Storage("array<records::Material>"), VERTEX;
        material_details: Storage("array<records::MaterialDetails>"), FRAGMENT | COMPUTE;
        terrain_place: Uniform("records::TerrainPlace"), VERTEX;
    }

    /// All that lights a view's surfaces and its fog.
    LightingBindings: group 1, module "lighting" {
        shading: Uniform("records::Shading"), VERTEX | FRAGMENT | COMPUTE;
        /// The cluster lists, and then the refined lists.
        cluster_words: Storage("array<u32>"), FRAGMENT | COMPUTE;
        lights: Storage("array<records::Light>"), VERTEX | FRAGMENT | COMPUTE;
        light_shapes: Storage("array<records::LightShape>"), VERTEX | FRAGMENT | COMPUTE;
        /// A layer for each IES profile, with the vertical angle across it and the horizontal angle down.
        light_profiles: TextureArray, FRAGMENT | COMPUTE;
        decals: Storage("array<records::Decal>"), FRAGMENT | COMPUTE;
        probes: Uniform("records::Probes"), FRAGMENT;
        shadow_tiles: Storage("array<records::ShadowTile>"), FRAGMENT | COMPUTE;
        shadow_atlas: ShadowMap, FRAGMENT | COMPUTE;
        /// The two-level BVH with its triangles; see lib/rays/rows.wgsl.
        ray_rows: Storage("array<vec4u>"), FRAGMENT | COMPUTE;
        /// What shadow rays have found at each pixel; see lib/shadow_slots.wgsl. For the passes that write those, it holds
        /// what they start from.
        pixel_shadows: UintTextureArray, FRAGMENT | COMPUTE;
        /// The colour images of decals and projectors, with premultiplied alpha.
        color_layers: TextureArray, FRAGMENT | COMPUTE;
        /// The normal maps of decals.
        normal_layers: TextureArray, FRAGMENT | COMPUTE;
        /// The cube maps of the environment and the probes, and the look-up tables.
        cube_atlas: TextureArray, FRAGMENT | COMPUTE;
        /// For each depth, the exposed light that the fog up to there scatters toward the eye. As many layers again
        /// may follow, with the light in the smoke.
        fog_volume: TextureArray, FRAGMENT;
        smoke_boxes: Uniform("records::SmokeBoxes"), FRAGMENT | COMPUTE;
        /// The smoke's grids; see lib/smoke/density.wgsl. It is a texture because a shader can have no more buffers.
        smoke_words: UintTexture, FRAGMENT | COMPUTE;
        /// See lib/screen/light.wgsl.
        screen_light: TextureArray, FRAGMENT;
        /// The picture of the opaque surfaces, with mip levels, for glass to show.
        backdrop: Texture2d, FRAGMENT;
        linear_sampler: Sampler, FRAGMENT | COMPUTE;
        shadow_sampler: ShadowSampler, FRAGMENT | COMPUTE;
    }

    /// One material's textures. Its factors are in `materials`, so materials that differ only in those share a draw.
    MaterialBindings: group 2, module "material" {
        base_color_texture: Texture2d, FRAGMENT | COMPUTE;
        base_color_sampler: Sampler, FRAGMENT | COMPUTE;
        metallic_roughness_texture: Texture2d, FRAGMENT | COMPUTE;
        metallic_roughness_sampler: Sampler, FRAGMENT | COMPUTE;
        /// For the terrain, it holds the slopes.
        normal_texture: Texture2d, FRAGMENT | COMPUTE;
        normal_sampler: Sampler, FRAGMENT | COMPUTE;
        /// For the terrain, it holds the heights; see lib/height_map.wgsl.
        occlusion_texture: Texture2d, VERTEX | FRAGMENT | COMPUTE;
        occlusion_sampler: Sampler, FRAGMENT | COMPUTE;
        emissive_texture: Texture2d, FRAGMENT | COMPUTE;
        emissive_sampler: Sampler, FRAGMENT | COMPUTE;
        /// A layer for each image that the KHR_materials extensions use.
        extension_textures: TextureArray, FRAGMENT | COMPUTE;
        extension_sampler: Sampler, FRAGMENT | COMPUTE;
    }

    MoveLightsBindings: group 0, module "move_lights" {
        moves: Storage("array<records::LightMove>"), COMPUTE;
        lights: WritableStorage("array<records::Light>"), COMPUTE;
    }

    MoveObjectsBindings: group 0, module "move_objects" {
        moves: Storage("array<records::Object>"), COMPUTE;
        objects: WritableStorage("array<records::Object>"), COMPUTE;
        previous_objects: WritableStorage("array<records::Object>"), COMPUTE;
    }

    GatherBindings: group 0, module "gather" {
        drawn_ids: Storage("array<u32>"), COMPUTE;
        objects: Storage("array<records::Object>"), COMPUTE;
        instances: WritableStorage("array<records::Object>"), COMPUTE;
    }

    BendBindings: group 0, module "bend" {
        jobs: Storage("array<records::BendJob>"), COMPUTE;
        /// See bend.wgsl for these two.
        shapes: Storage("array<u32>"), COMPUTE;
        poses: Storage("array<f32>"), COMPUTE;
        positions: WritableStorage("array<f32>"), COMPUTE;
        attributes: WritableStorage("array<u32>"), COMPUTE;
    }

    CullBindings: group 1, module "cull" {
        culling: Uniform("records::Culling"), COMPUTE;
        drawn_ids: Storage("array<u32>"), COMPUTE;
        objects: Storage("array<records::Object>"), COMPUTE;
        mesh_bounds: Storage("array<records::MeshBounds>"), COMPUTE;
        pyramid: Storage("array<f32>"), COMPUTE;
        /// An OBJECT constant for each object of the scene.
        visibilities: WritableStorage("array<u32>"), COMPUTE;
        /// See compact.wgsl.
        marks: WritableStorage("array<vec4u>"), COMPUTE;
        counts: WritableStorage("records::CullingCounts"), COMPUTE;
    }

    CompactBindings: group 0, module "compact" {
        culling: Uniform("records::Culling"), COMPUTE;
        drawn_ids: Storage("array<u32>"), COMPUTE;
        objects: Storage("array<records::Object>"), COMPUTE;
        marks: WritableStorage("array<vec4u>"), COMPUTE;
        draws: WritableStorage("array<records::CulledDraw>"), COMPUTE;
        instances: WritableStorage("array<records::Object>"), COMPUTE;
        counts: WritableStorage("records::CullingCounts"), COMPUTE;
    }

    PyramidBindings: group 0, module "pyramid" {
        culling: Uniform("records::Culling"), COMPUTE;
        depth_buffer: DepthBuffer, COMPUTE;
        pyramid: WritableStorage("array<f32>"), COMPUTE;
    }

    OcclusionBindings: group 1, module "occlusion" {
        culling: Uniform("records::Culling"), FRAGMENT;
        pyramid: Storage("array<f32>"), FRAGMENT;
        drawn_ids: Storage("array<u32>"), VERTEX;
        objects: Storage("array<records::Object>"), VERTEX;
        mesh_bounds: Storage("array<records::MeshBounds>"), VERTEX;
        visibilities: Storage("array<u32>"), VERTEX;
    }

    /// What the cluster lists are built from, on the GPU.
    VolumesBindings: group 1, module "volumes" {
        build: Uniform("records::ListBuild"), COMPUTE;
        lights: Storage("array<records::Light>"), COMPUTE;
        /// The decals, and then the probes.
        boxes: Storage("array<records::BoxVolume>"), COMPUTE;
    }

    BoundVolumesBindings: group 2, module "bound_volumes" {
        cluster_boxes: WritableStorage("array<vec2u>"), COMPUTE;
        /// Pairs of a key and a volume.
        keys: WritableStorage("array<vec2u>"), COMPUTE;
        counts: WritableStorage("records::ListCounts"), COMPUTE;
    }

    SortVolumesBindings: group 0, module "sort_volumes" {
        source: Storage("array<vec2u>"), COMPUTE;
        destination: WritableStorage("array<vec2u>"), COMPUTE;
        digit_counts: WritableStorage("array<u32>"), COMPUTE;
    }

    VolumeTreeBindings: group 2, module "volume_tree" {
        sorted: Storage("array<vec2u>"), COMPUTE;
        cluster_boxes: Storage("array<vec2u>"), COMPUTE;
        tree: WritableStorage("array<vec2u>"), COMPUTE;
        cluster_words: WritableStorage("array<u32>"), COMPUTE;
        counts: WritableStorage("records::ListCounts"), COMPUTE;
    }

    ListClustersBindings: group 2, module "list_clusters" {
        sorted: Storage("array<vec2u>"), COMPUTE;
        tree: Storage("array<vec2u>"), COMPUTE;
        /// The near and the far depth of each slice, with their padding.
        slice_depths: Storage("array<vec2f>"), COMPUTE;
        cluster_words: WritableStorage("array<u32>"), COMPUTE;
        counts: WritableStorage("records::ListCounts"), COMPUTE;
    }

    ShadowCacheBindings: group 0, module "shadow_cache" {
        still_casters: UnfilteredTexture, FRAGMENT;
    }

    /// For passes that filter one image into another.
    ImageBindings: group 0, module "image" {
        image: Texture2d, FRAGMENT;
        image_sampler: Sampler, FRAGMENT;
    }

    CubeFaceBindings: group 0, module "cube_face" {
        picture: UnfilteredTexture, COMPUTE;
        face_texels: WritableStorage("array<vec4f>"), COMPUTE;
    }

    LightTreeBindings: group 0, module "light_tree" {
        /// The radiance and the solid angle of each texel of a cube map, face by face and row by row.
        texels: Storage("array<vec4f>"), COMPUTE;
        nodes: WritableStorage("array<mat3x4f>"), COMPUTE;
    }

    PrefilterBindings: group 0, module "prefilter" {
        texels: Storage("array<vec4f>"), FRAGMENT;
        nodes: Storage("array<mat3x4f>"), FRAGMENT;
    }

    RefineBindings: group 1, module "refine" {
        shading: Uniform("records::Shading"), COMPUTE;
        cluster_words: WritableStorage("array<u32>"), COMPUTE;
        lights: Storage("array<records::Light>"), COMPUTE;
        decals: Storage("array<records::Decal>"), COMPUTE;
        probes: Uniform("records::Probes"), COMPUTE;
        depth_buffer: DepthBuffer, COMPUTE;
        /// How many words of the pool have been handed out.
        pool_used: WritableStorage("atomic<u32>"), COMPUTE;
    }

    RayMasksBindings: group 0, module "ray_masks" {
        job: Uniform("records::MaskCopy"), COMPUTE;
        mask_texture: UnfilteredTexture, COMPUTE;
        rows: WritableStorage("array<vec4u>"), COMPUTE;
    }

    /// For the passes that trace and filter each pixel's shadows.
    PixelShadowsBindings: group 2, module "new_shadows" {
        depth_buffer: DepthBuffer, COMPUTE;
        new_pixel_shadows: WritableUintTextureArray, COMPUTE;
    }

    HardwareRaysBindings: group 3, module "hardware_rays" {
        hardware_tree: AccelerationStructure, COMPUTE;
    }

    /// For the effects that start from the shape of each pixel's surface.
    ScreenBindings: group 2, module "screen" {
        screen: Uniform("records::Screen"), COMPUTE;
        surfaces: UintTexture, COMPUTE;
        last_picture: Texture2d, COMPUTE;
        linear_sampler: Sampler, COMPUTE;
        /// What the step before has made, and where this one's result goes.
        source: TextureArray, COMPUTE;
        destination: WritableTextureArray, COMPUTE;
    }

    VoxelsBindings: group 3, module "voxels" {
        voxels: Uniform("records::Voxels"), COMPUTE;
        /// See lib/voxels/sides.wgsl and lib/voxels/cones.wgsl.
        voxel_rows: WritableStorage("array<vec4u>"), COMPUTE;
    }

    TextureMeansBindings: group 0, module "texture_means" {
        means: WritableStorage("array<vec4f>"), COMPUTE;
        mean_sampler: Sampler, COMPUTE;
    }

    FogScatterBindings: group 2, module "fog_scatter" {
        cells: WritableTextureArray, COMPUTE;
    }

    FogIntegrateBindings: group 0, module "fog_integrate" {
        cells_to_sum: TextureArray, COMPUTE;
        sums: WritableTextureArray, COMPUTE;
    }

    BackgroundBindings: group 2, module "background" {
        panorama: Texture2d, FRAGMENT;
        panorama_sampler: Sampler, FRAGMENT;
    }

    AccumulateBindings: group 0, module "accumulate" {
        batch_color: UnfilteredTexture, FRAGMENT;
        sum_bits: UintTexture, FRAGMENT;
    }

    MotionBindings: group 1, module "motion" {
        previous_objects: Storage("array<records::Object>"), VERTEX;
        depth_buffer: DepthBuffer, FRAGMENT;
    }

    TaaBindings: group 1, module "taa" {
        settings: Uniform("records::Taa"), COMPUTE;
        hdr_color: UnfilteredTexture, COMPUTE;
        depth_buffer: DepthBuffer, COMPUTE;
        motion: UnfilteredTexture, COMPUTE;
        history: TextureArray, COMPUTE;
        new_history: WritableTextureArray, COMPUTE;
    }

    /// What every step of the path tracer needs.
    PathsBindings: group 3, module "paths" {
        wave: Uniform("records::PathWave"), FRAGMENT | COMPUTE;
        paths: WritableStorage("array<package::lib::path::state::Path>"), COMPUTE;
        /// See lib/path/tables.wgsl. It is a texture because a shader can have no more buffers.
        path_tables: UintTexture, COMPUTE;
        panorama: Texture2d, COMPUTE;
        panorama_sampler: Sampler, COMPUTE;
    }

    PathMeshesBindings: group 1, module "path_meshes" {
        texture_set: Uniform("records::TextureSet"), COMPUTE;
        shading: Uniform("records::Shading"), COMPUTE;
        materials: Storage("array<records::Material>"), COMPUTE;
        attributes: Storage("array<u32>"), COMPUTE;
        indices: Storage("array<u32>"), COMPUTE;
    }

    PathSumsBindings: group 1, module "path_sums" {
        /// Of each pixel's radiance and coverage, in the order of lib/path/pixels.wgsl.
        sums: WritableStorage("array<vec4f>"), COMPUTE;
    }

    PathPictureBindings: group 1, module "path_picture" {
        shading: Uniform("records::Shading"), FRAGMENT;
        finished_sums: Storage("array<vec4f>"), FRAGMENT;
    }

    MeterBindings: group 0, module "meter" {
        hdr_color: UnfilteredTexture, COMPUTE;
        luminances: WritableStorage("array<f32>"), COMPUTE;
    }

    PostBindings: group 0, module "post" {
        settings: Uniform("records::Post"), FRAGMENT;
        hdr_color: Texture2d, FRAGMENT;
        bloom: Texture2d, FRAGMENT;
        linear_sampler: Sampler, FRAGMENT;
    }

    LinesBindings: group 1, module "lines" {
        shading: Uniform("records::Shading"), FRAGMENT;
        depth_buffer: DepthBuffer, FRAGMENT;
    }

    InspectorBindings: group 3, module "inspector" {
        output: WritableStorage("records::InspectorOutput"), FRAGMENT;
    }

    AuditBindings: group 3, module "audit" {
        /// See tools/audit.wgsl.
        tallies: WritableStorage("array<atomic<u32>>"), FRAGMENT;
    }

    LightMeterBindings: group 2, module "light_meter" {
        depth_buffer: DepthBuffer, COMPUTE;
        sums: WritableStorage("records::MeteredLights"), COMPUTE;
    }

    PreviewBindings: group 0, module "preview" {
        shadow_atlas: UnfilteredTexture, FRAGMENT;
        color_layers: TextureArray, FRAGMENT;
        cube_atlas: TextureArray, FRAGMENT;
        probes: Uniform("records::Probes"), FRAGMENT;
        linear_sampler: Sampler, FRAGMENT;
    }

    VersusBindings: group 0, module "versus" {
        first_picture: UnfilteredTexture, FRAGMENT;
        second_picture: UnfilteredTexture, FRAGMENT;
    }
}
