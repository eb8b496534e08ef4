// The structs in the renderer's buffers. src/render/interface/records.rs has the same layouts, and a test holds the
// two together. Scalars fill the gaps that a vec3f leaves, which is why unrelated fields stand side by side.

import package::constants::{MAX_CAPTURED_PROBES, MAX_PYRAMID_LEVELS, MAX_TERRAIN_LAYERS, MAX_SMOKE_BOXES, MAX_VOXEL_LEVELS, TEXTURE_SLOT_COUNT};
import package::standalone::cluster_lists::ClusterGrid;

struct Camera {
    /// An offset is a world-space position minus `eye`.
    clip_from_offset: mat4x4f,
    /// Where the frame before would have drawn an offset from this frame's eye, without its jitter.
    previous_clip_from_offset: mat4x4f,
    eye: vec3f,
    is_orthographic: u32,
    right: vec3f,
    near: f32,
    up: vec3f,
    far: f32,
    forward: vec3f,
    padding: u32,
    /// Half the picture's width and height: at depth 1 in perspective, at any depth otherwise.
    half_extent: vec2f,
    size_pixels: vec2f,
    /// The `feature` bits, for pipelines that are not specialised.
    features: vec2u,
    /// Each pixel shows the point that lies this far from its centre, to the right and down.
    jitter_pixels: vec2f,
}

/// What the passes that light a view are told.
struct Shading {
    grid: ClusterGrid,
    /// Twice the number of refined tiles across and down. A whole number of those covers each of the grid's tiles.
    refined_quarters: vec2u,
    /// Where the quarters' segments start in `cluster_words`.
    segments_start: u32,
    /// The part of `cluster_words` from which refined lists are allocated.
    pool_start: u32,
    pool_end: u32,
    /// The part of each light list that this pass visits; see src/render/light_batches.rs.
    batch_start: u32,
    batch_size: u32,
    /// A `view_mode` constant.
    view_mode: u32,
    /// The records of the directional lights follow the first `light_count`.
    light_count: u32,
    directional_count: u32,
    decal_count: u32,
    /// Those that have a record and a cube map, which are the smallest.
    probe_count: u32,
    environment_cube: CubeSlot,
    /// Multiplies the environment's map, or is its radiance if it has none.
    environment_tint: vec3f,
    /// Radiance is multiplied by this before it is stored, which keeps it within the range of half floats.
    exposure: f32,
    /// The environment's mean radiance, which the fog scatters.
    environment_mean: vec3f,
    /// The width of one texel of the shadow atlas, in its texture coordinates.
    shadow_texel_uv: f32,
    /// Extinction per metre.
    fog_density: f32,
    fog_anisotropy: f32,
    /// The depths at which the fog volume starts and ends.
    fog_near: f32,
    fog_far: f32,
    /// As in `FrameHistory`, in src/render/plan/request.rs.
    frames_since_cut: u32,
    frames_at_rest: u32,
    /// The most shadow rays for a pixel, or 0 for one to every light.
    shadow_rays: u32,
    /// 1 if temporal anti-aliasing will smooth noise that changes from frame to frame.
    has_taa: u32,
    fog_color: vec3f,
    /// The fog has `fog_density` at `fog_height`, and thins by this many factors of e for each metre above.
    fog_falloff: f32,
    fog_height: f32,
    /// How many parts of a fog cell test a narrow beam. It is 1 if there is none.
    beam_samples: u32,
    /// Where the smoke's lists start in `cluster_words`.
    smoke_start: u32,
    smoke_count: u32,
    /// That of the smoke's lists. It is all zeros while none is in view.
    smoke_grid: ClusterGrid,
    /// The runs of depth in which the smoke in view lies. The last one is repeated to make four.
    smoke_run_starts: vec4f,
    smoke_run_ends: vec4f,
    smoke_run_count: u32,
    skips_empty_smoke: u32,
    /// For diffuse light, in each cell and frame.
    ///
    /// This and the next belong with `Screen`. But Mesa 22's software driver crashes if a branch depends on a shader's
    /// fourth uniform buffer alone, which that is.
    cone_count: u32,
    /// 1 once the picture has had all the frames that it is gathered over.
    is_gathered: u32,
    /// The share of a cascade's half-width over which it fades into the next.
    cascade_blend: f32,
    padding: u32,
    more_padding: vec2u,
    /// A plane whose value at an offset from the eye is the most by which the drawn terrain is off its height map there,
    /// in metres. It is zero without a terrain.
    terrain_error: vec4f,
    ground: Ground,
}

/// Takes a terrain's column, value and row to the world.
struct TerrainPlace {
    corner: vec3f,
    padding: u32,
    scale: vec3f,
    more_padding: u32,
}

struct GroundPaint {
    base_color: vec3f,
    metallic: f32,
    emissive: vec3f,
    roughness: f32,
}

/// Each vector holds a height in the world, and a slope in radians.
struct GroundLayer {
    paint: GroundPaint,
    lows: vec2f,
    highs: vec2f,
    /// How far beyond those it fades out.
    blends: vec2f,
    padding: vec2u,
}

/// What a terrain is painted with.
struct Ground {
    place: TerrainPlace,
    paint: GroundPaint,
    layer_count: u32,
    mottle: f32,
    padding: vec2u,
    layers: array<GroundLayer, MAX_TERRAIN_LAYERS>,
}

/// What the effects on the screen are told.
struct Screen {
    /// This frame's exposure divided by the last one's, or 0 if nothing of that frame may be used.
    history_gain: f32,
    ao_radius: f32,
    /// The side of the square of pixels that shares one set of cones.
    cell_pixels: u32,
    padding: u32,
}

/// A cube of VOXELS_ACROSS voxels each way.
struct VoxelLevel {
    /// Of its lowest voxel.
    first_center: vec3f,
    voxel_metres: f32,
    /// Where its sides start in `voxel_rows`.
    first_row: u32,
    /// 0 until it has been voxelized.
    is_lit: u32,
    padding: vec2u,
}

struct Voxels {
    /// From the finest to the coarsest, which holds the whole scene.
    levels: array<VoxelLevel, MAX_VOXEL_LEVELS>,
    /// The level that is being voxelized. It has rows of its own, so the others stay as they are meanwhile.
    updated: VoxelLevel,
    level_count: u32,
    /// Chooses the random numbers. It is 0 while the picture changes, so that the noise does not flicker.
    round: u32,
    /// Rows of `voxel_rows`; see lib/voxels/cones.wgsl.
    materials_row: u32,
    meshes_row: u32,
}

/// Each axis is divided by the box's size along it.
struct SmokeBox {
    center: vec3f,
    /// Extinction per metre, which the grid's value multiplies.
    density: f32,
    x_axis: vec3f,
    /// Where its grid starts in `smoke_words`, or 0 if it is uniform.
    root_word: u32,
    y_axis: vec3f,
    /// The greatest value of its grid.
    max_value: f32,
    z_axis: vec3f,
    padding: u32,
    color: vec3f,
    more_padding: u32,
    /// In voxels.
    grid_size: vec3u,
    last_padding: u32,
}

alias SmokeBoxes = array<SmokeBox, MAX_SMOKE_BOXES>;

/// A mesh with a material in a place. The three axes and the origin are the columns of `world_from_mesh`.
struct Object {
    x_axis: vec3f,
    /// Its position among the scene's objects.
    id: u32,
    y_axis: vec3f,
    mesh: u32,
    z_axis: vec3f,
    material: u32,
    origin: vec3f,
    is_hidden: u32,
}

/// The box around a mesh, in its own space. The half-size is negative if it draws nothing.
struct MeshBounds {
    center: vec3f,
    padding: u32,
    half_size: vec3f,
    more_padding: u32,
}

/// What the passes that cull objects are told.
struct Culling {
    /// The instances that may be culled come first. The rest are see-through, and are drawn as they are listed.
    candidate_count: u32,
    instance_count: u32,
    draw_count: u32,
    pyramid_level_count: u32,
    /// From the finest to the coarsest, which has one texel.
    pyramid_levels: array<PyramidLevel, MAX_PYRAMID_LEVELS>,
}

struct PyramidLevel {
    /// In texels.
    size: vec2u,
    /// Where its rows start in `pyramid`.
    first_texel: u32,
    padding: u32,
}

/// The first five fields are the arguments of an indirect draw.
struct CulledDraw {
    index_count: u32,
    /// The only field that the GPU writes.
    instance_count: u32,
    first_index: u32,
    first_vertex: u32,
    /// Always 0, since any other is an optional feature. The instances' buffer is set from the right place instead.
    first_instance: u32,
    first_candidate: u32,
    end_candidate: u32,
    /// Of one instance.
    triangle_count: u32,
}

/// What culling has found, for the statistics.
struct CullingCounts {
    drawn: atomic<u32>,
    triangles: atomic<u32>,
    occluded: atomic<u32>,
    padding: u32,
}

/// What the passes that build cluster lists are told. They number the lights first, then the decals, then the probes.
struct ListBuild {
    grid: ClusterGrid,
    light_count: u32,
    decal_count: u32,
    volume_count: u32,
    /// The depth past which no volume is listed.
    far: f32,
    /// Words of `cluster_words`: where the list of everything starts, and the room for the clusters' own lists.
    everything_start: u32,
    room_start: u32,
    room_end: u32,
    padding: u32,
    /// Where the tree's two levels of nodes start, after its leaves, and where it ends.
    twigs_start: u32,
    branches_start: u32,
    tree_end: u32,
    more_padding: u32,
}

/// What a build of cluster lists has found. Each array has a count for lights, for decals and for probes.
struct ListCounts {
    in_view: array<atomic<u32>, 3>,
    /// The room that the clusters have asked for, in rows of LIST_ROW_WORDS.
    wanted_rows: atomic<u32>,
    pairs: array<atomic<u32>, 3>,
    /// The bits of the least depth of a volume in view, measured from the near plane. They are inverted, so that 0 is none.
    inverted_nearest: atomic<u32>,
    longest: array<atomic<u32>, 3>,
    /// The bits of the greatest such depth.
    farthest: atomic<u32>,
}

/// A decal's or a probe's box. The axes run from its centre to three of its faces.
struct BoxVolume {
    center: vec3f,
    padding: u32,
    half_axes: mat3x4f,
}

/// One mesh for the `bend` pass.
struct BendJob {
    first_workgroup: u32,
    /// In the meshes' buffers.
    first_vertex: u32,
    vertex_count: u32,
    is_flat: u32,
    /// Words of `shapes`; see bend.wgsl.
    rest_start: u32,
    influences_start: u32,
    morph_ranges_start: u32,
    /// 0 without a skin.
    influences_per_vertex: u32,
    /// Positions in `poses`.
    weights_start: u32,
    joints_start: u32,
    padding: vec2u,
}

/// Which level of a mask's texture goes where among the ray scene's rows.
struct MaskCopy {
    size: vec2u,
    level: u32,
    first_row: u32,
}

/// The factors of core glTF.
struct Material {
    base_color: vec4f,
    emissive: vec3f,
    /// Negative for a blended material.
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    /// A bit for each texture slot that uses the second set of coordinates, and METALLIC_IN_RED.
    texture_flags: u32,
    /// Its position in `material_details`.
    details: u32,
    padding: vec2u,
}

/// The factors of the KHR_materials extensions.
struct ExtensionFactors {
    /// From the index of refraction and the specular colour.
    dielectric_f0: vec3f,
    specular: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    absorption_per_metre: vec3f,
    /// In the mesh's units.
    thickness: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    transmission: f32,
    anisotropy_direction: vec2f,
    anisotropy: f32,
    ior: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_min_nanometres: f32,
    iridescence_max_nanometres: f32,
    dispersion: f32,
    is_unlit: u32,
    is_specular_glossiness: u32,
    padding: u32,
}

/// How one of a material's textures is read. The axes and the origin are the columns of its transform.
struct TextureSlot {
    u_axis: vec2f,
    v_axis: vec2f,
    origin: vec2f,
    /// For an extension's slot: its layer of `extension_textures`, or -1 if it has no image.
    layer: i32,
    /// For an extension's slot: `| wrapping down : 8 | wrapping across : 8 |`, each a WRAP constant.
    wrap: u32,
}

/// One set of texture coordinates under a transform, whose columns are the axes.
struct UvAxes {
    u_axis: vec2f,
    v_axis: vec2f,
    uses_second_set: u32,
    /// Whether they lie otherwise than the mesh's tangents.
    is_turned: u32,
}

/// The coordinates that the mesh's tangents follow, and those of each texture that holds directions.
struct TangentSpaces {
    mesh: UvAxes,
    normal: UvAxes,
    clearcoat_normal: UvAxes,
    anisotropy: UvAxes,
}

/// What few materials need. The others all share one of these.
struct MaterialDetails {
    factors: ExtensionFactors,
    tangent_spaces: TangentSpaces,
    slots: array<TextureSlot, TEXTURE_SLOT_COUNT>,
}

/// Most lights are rejected after reading only the first 16 bytes.
struct Light {
    position: vec3f,
    range_squared: f32,
    /// The cone's ramp is `dot(cone_axis, direction from the light) + cone_offset`, so the axis is as long as the ramp
    /// is steep. A point light has a zero axis, and a directional light just its direction.
    cone_axis: vec3f,
    cone_offset: f32,
    /// Colour times intensity.
    color: vec3f,
    /// `| projector's layer + 1 : 16 | first shadow tile + 1 : 16 |`, each 0 for none. In place of the tile there
    /// may be SHADOW_IS_TRACED.
    projector_and_shadow: u32,
}

/// The extent and the profile of the light of the same number. Like a camera, it looks along `cross(up, right)`.
struct LightShape {
    right: vec3f,
    /// A rectangle's, in metres, as is `half_height`. Otherwise zero.
    half_width: f32,
    up: vec3f,
    half_height: f32,
    /// A sphere's, in metres. For a directional light, the sine of half its angle.
    radius: f32,
    /// Its layer of `light_profiles`, or -1 if it has none.
    profile_layer: i32,
    is_visible: u32,
    padding: u32,
}

struct LightMove {
    position: vec3f,
    light: u32,
}

/// Each axis is divided by the box's size along it. A negative factor or layer means that the decal has none.
struct Decal {
    center: vec3f,
    roughness: f32,
    x_axis: vec3f,
    metallic: f32,
    y_axis: vec3f,
    color_layer: i32,
    z_axis: vec3f,
    normal_layer: i32,
    color: vec4f,
    emissive: vec3f,
    padding: u32,
}

/// Where a prefiltered cube map lies in the cube atlas; see lib/cube_atlas.wgsl.
struct CubeSlot {
    origin_texels: vec2u,
    /// Of a face at level 0, without its border.
    side_texels: u32,
    /// The roughest specular level.
    last_level: u32,
}

/// The axes have unit length.
struct Probe {
    center: vec3f,
    /// Undoes the exposure of the capture; 0 until there has been one.
    radiance_scale: f32,
    x_axis: vec3f,
    half_width: f32,
    y_axis: vec3f,
    half_height: f32,
    z_axis: vec3f,
    half_depth: f32,
    cube: CubeSlot,
    /// For the face toward -X and then for its opposite: the cells that are open, and those that another probe shares.
    /// Each is `| a bit for each row : 16 | a bit for each column : 16 |`.
    x_faces: vec4u,
    y_faces: vec4u,
    z_faces: vec4u,
}

/// From the smallest probe to the largest.
alias Probes = array<Probe, MAX_CAPTURED_PROBES>;

/// One view from a light: a spot's, a cube face, or a cascade. A light's tiles follow one another.
struct ShadowTile {
    clip_from_offset: mat4x4f,
    eye: vec3f,
    /// The width of a texel in metres; in perspective, at depth 1.
    texel_size: f32,
    forward: vec3f,
    /// Falls to 0 for the least important lights, when the atlas is full.
    strength: f32,
    center_uv: vec2f,
    half_size_uv: f32,
    /// How many tiles its light has.
    count: u32,
}

struct Taa {
    /// A HISTORY constant.
    history: u32,
    /// How much of the result this frame gives, if it shows just what the last one did.
    share_at_rest: f32,
    /// This frame's exposure, divided by the last one's.
    exposure_gain: f32,
    eye_step_metres: f32,
}

/// The paths that one frame traces. They are numbered sample after sample, and within a sample as lib/path/pixels.wgsl says.
struct PathWave {
    /// The sample of its first path, and that path's place within the sample.
    first_sample: u32,
    first_place: u32,
    path_count: u32,
    max_bounces: u32,
    /// Rows of `path_tables`. Each tree ends where the next part starts.
    lights_row: u32,
    decals_row: u32,
    meshes_row: u32,
    materials_row: u32,
    /// The sky's cells across and down. Zero if it has no map.
    sky_cells: vec2u,
    sky_row: u32,
    has_background: u32,
}

/// The set of textures that one dispatch has bound.
struct TextureSet {
    number: u32,
    padding: u32,
    more_padding: vec2u,
}

struct Post {
    /// Multiplies the radiance, so that light of the chosen colour temperature is white.
    white_gain: vec3f,
    /// Multiplies the finished colour. It is under 1 where the scene is dimmed behind a drawing.
    brightness: f32,
    /// The share of each pixel's light that bloom spreads.
    bloom_share: f32,
    /// In steps of an 8-bit channel.
    dither_steps: f32,
    /// The count that gets the heat palette's last colour.
    heat_max: f32,
    padding: u32,
}

/// Sums over the pixels that the light meter samples.
struct MeteredLights {
    covered_pixels: atomic<u32>,
    evaluated: atomic<u32>,
    reaching: atomic<u32>,
    padding: u32,
}

/// The surface that the pixel inspector found.
struct InspectedPixel {
    position: vec3f,
    object: u32,
    normal: vec3f,
    alpha: f32,
    base_color: vec3f,
    roughness: f32,
    cluster: vec3u,
    metallic: f32,
    is_unlit: u32,
    entry_count: u32,
    padding: vec2u,
}

/// One entry of one of the inspected pixel's lists.
struct InspectedEntry {
    /// A light's radiance toward the eye. For a decal or a probe, its share of the surface in every channel.
    contribution: vec3f,
    /// `| its volume holds the point : 1 | an ENTRY constant : 3 | its number : 28 |`
    label: u32,
}

struct InspectorOutput {
    /// The only field that the CPU fills in.
    asked_pixel: vec2u,
    /// The bits of the nearest fragment's depth buffer value, which sort as the values do.
    nearest: atomic<u32>,
    /// 1 once a fragment has written `pixel`.
    is_written: atomic<u32>,
    pixel: InspectedPixel,
    entries: array<InspectedEntry>,
}
