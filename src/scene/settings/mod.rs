//! Every setting, defined once for the scene file, `--set`, the overlay and the reports.

mod choices;
mod compare;
mod presets;
mod quality;
mod value;

pub(crate) use value::Domain;
#[cfg(feature = "render")]
pub(crate) use value::MAX_GRID_SIDE;

/// What the scene module offers to users.
pub(super) mod public {
    pub use super::choices::*;
    pub use super::value::{Auto, Value};
    pub use super::{SettingError, Settings};
}

use super::limits;
use crate::spatial::{BvhBuilder, KdAxis, KdSplit, RTreeLoading, Straddlers};
use Domain::{AutoOrCount, AutoOrNumber, Color, Count, Grid, Number, OneOf, Point, Switch};
use choices::*;
use glam::Vec3;
use presets::PresetState;
use value::{Auto, Field, Value};

macro_rules! settings {
    ($($group:literal { $(
        $(#[doc = $help:literal])+ $key:literal $field:ident: $type:ty = $default:expr, $domain:expr;
    )* })*) => {
        /// How a scene is drawn. Each field is also a key for [`Settings::set`].
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Settings { $($($(#[doc = $help])+ pub $field: $type,)*)* pub(crate) preset: PresetState }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($($field: $default,)*)* preset: PresetState::default() }
            }
        }

        pub(crate) static DEFINITIONS: &[Definition] = &[$($(Definition {
            key: $key,
            group: $group,
            help: concat!($($help),+).trim_ascii(),
            domain: $domain,
            get: |settings| settings.$field.to_value(),
            put: |settings, value| settings.$field = Field::from_value(value).unwrap_or(settings.$field),
        },)*)*];
    };
}

settings! {
    "Inspect" {
        /// What the picture shows: the shaded scene, the path-traced truth, a debug view or a heat map.
        "view" view: ViewMode = ViewMode::Lit, ViewMode::DOMAIN;
        /// The count at the top of the heat maps' scale.
        "heat_max" heat_max: u32 = 64, Count(1, 16_384);
    }
    "Scatter" {
        /// Extra moving lights, spread through the scene.
        "scatter.lights" scatter_lights: u32 = 0, Count(0, limits::LIGHTS);
        /// The colours of the extra lights.
        "scatter.palette" scatter_palette: ScatterPalette = ScatterPalette::Rainbow, ScatterPalette::DOMAIN;
        /// Multiplies the intensity of the extra lights. Their ranges stay.
        "scatter.strength" scatter_strength: f32 = 1.0, Number(0.0, 1e6);
        /// Extra decals, placed on the scene's surfaces.
        "scatter.decals" scatter_decals: u32 = 0, Count(0, limits::DECALS);
        /// Extra probes, which divide the scene between them.
        "scatter.probes" scatter_probes: u32 = 0, Count(0, limits::PROBES);
        /// Extra small objects, which fill the scene's box.
        "scatter.objects" scatter_objects: u32 = 0, Count(0, 1 << 20);
        /// Where the extra objects go.
        "scatter.layout" scatter_layout: ScatterLayout = ScatterLayout::Uniform, ScatterLayout::DOMAIN;
        /// Whether the extra objects move.
        "scatter.moving" scatter_moving: bool = false, Switch;
        /// The same seed scatters the same items.
        "scatter.seed" scatter_seed: u32 = 0, Count(0, u32::MAX);
    }
    "Frame" {
        /// Whether a pixel visits the lists of its cluster, or every light, decal and probe.
        "lighting" lighting: Lighting = Lighting::Clustered, Lighting::DOMAIN;
        /// How objects outside the view are found.
        "culling" culling: Culling = Culling::Octree, Culling::DOMAIN;
        /// Leaves out the objects that others hide, by testing them on the GPU against a depth pyramid.
        "occlusion_culling" occlusion_culling: bool = false, Switch;
        /// Draws depth first, so that each pixel is shaded once.
        "prepass" prepass: bool = true, Switch;
        /// Draws objects that share a mesh and textures with one call.
        "instancing" instancing: bool = true, Switch;
        /// Compiles each pipeline with only the texture reads and loops that it needs.
        "specialize" specialize: bool = true, Switch;
        /// Discards the MSAA samples and the depth once nothing will read them, so that they need not be stored.
        "discard" discard: bool = true, Switch;
        /// Threads for the cluster builder; 0 is all cores.
        "threads" threads: u32 = 0, Count(0, 256);
    }
    "Draw" {
        /// Draws the tile borders, and the slice boundaries where they meet surfaces.
        "draw.grid" draw_grid: bool = false, Switch;
        /// Draws the BVHs over lights, decals and probes, with a colour for each depth.
        "draw.bvh" draw_bvh: bool = false, Switch;
        /// Draws the structure that `culling` names, with a colour for each depth.
        "draw.culling" draw_culling: bool = false, Switch;
        /// Draws the depth pyramid of `occlusion_culling`, at the level that `draw.depth` names.
        "draw.pyramid" draw_pyramid: bool = false, Switch;
        /// Outlines the objects that `occlusion_culling` has left out.
        "draw.occluded" draw_occluded: bool = false, Switch;
        /// Draws the volumes of lights, decals, probes and smoke.
        "draw.volumes" draw_volumes: bool = false, Switch;
        /// Draws the clusters that list the light with this number. Auto draws none.
        "draw.light" draw_light: Option<u32> = None, AutoOrCount(limits::LIGHTS);
        /// How much darker the scene is while anything is drawn over it.
        "draw.dim" draw_dim: f32 = 0.0, Number(0.0, 1.0);
        /// Keeps culling and clustering as they are now, so that they can be looked at from outside.
        "freeze" freeze: bool = false, Switch;
        /// Draws the BVHs over the triangles of the objects in view.
        "draw.mesh_bvh" draw_mesh_bvh: bool = false, Switch;
        /// Draws a sparse voxel octree of the scene's surfaces.
        "draw.svo" draw_svo: bool = false, Switch;
        /// Draws the brick maps that hold the density of smoke.
        "draw.bricks" draw_bricks: bool = false, Switch;
        /// Draws the nodes of the terrain's quadtree that are shown, with a colour for each level.
        "draw.terrain" draw_terrain: bool = false, Switch;
        /// Draws only the tree nodes at this depth. Auto draws all.
        "draw.depth" draw_depth: Option<u32> = None, AutoOrCount(64);
        /// Which of a node's boxes is drawn.
        "draw.bounds" draw_bounds: NodeBounds = NodeBounds::Tight, NodeBounds::DOMAIN;
        /// While frozen, draws only the clusters of this depth slice. Auto draws all.
        "draw.slice" draw_slice: Option<u32> = None, AutoOrCount(255);
        /// While frozen, outlines the objects and marks the lights that were culled.
        "draw.culled" draw_culled: bool = true, Switch;
    }
    "Structures" {
        /// How the BVHs over objects and triangles are built. `sbvh` may split a triangle, but never an object.
        "bvh.builder" bvh_builder: BvhBuilder = BvhBuilder::Sah, BvhBuilder::DOMAIN;
        /// The most items in a leaf of those BVHs. The `wide` form allows at most 8, and `dynamic` always has 1.
        "bvh.leaf_size" bvh_leaf_size: u32 = 4, Count(1, 256);
        /// Whether the BVH over objects has two children to a node, eight, or fat boxes and reinsertion.
        "bvh.form" bvh_form: BvhForm = BvhForm::Binary, BvhForm::DOMAIN;
        /// How far a dynamic BVH's fat boxes reach beyond their objects, in metres.
        "bvh.margin" bvh_margin: f32 = 0.2, Number(0.0, 1000.0);
        /// Whether the octree's nodes point to their children, or are sorted by Morton code.
        "octree.form" octree_form: OctreeForm = OctreeForm::Pointers, OctreeForm::DOMAIN;
        /// The quadtree's form, as for the octree. A `point` quadtree divides each cell at an item, not at its middle.
        "quadtree.form" quadtree_form: QuadtreeForm = QuadtreeForm::Pointers, QuadtreeForm::DOMAIN;
        /// A node of the octree or quadtree splits above this many items. Auto and 0 choose by the number of items.
        "octree.capacity" octree_capacity: Option<u32> = None, AutoOrCount(4096);
        /// The most times that the octree or quadtree halves its root. The linear forms stop at 10.
        "octree.depth" octree_depth: u32 = 16, Count(0, 32);
        /// How many times as wide as its cell a node of the octree or quadtree reaches. 1 is a plain tree.
        "octree.looseness" octree_looseness: f32 = 2.0, Number(1.0, 8.0);
        /// Whether an item that fits no child stays in the parent, or is listed by each plain cell that it touches.
        "octree.straddlers" octree_straddlers: Straddlers = Straddlers::Kept, Straddlers::DOMAIN;
        /// How the kd-tree chooses the axis of each split.
        "kdtree.axis" kdtree_axis: KdAxis = KdAxis::Longest, KdAxis::DOMAIN;
        /// Where on that axis the kd-tree splits.
        "kdtree.split" kdtree_split: KdSplit = KdSplit::Midpoint, KdSplit::DOMAIN;
        /// The most items in a leaf of the kd-tree.
        "kdtree.leaf_size" kdtree_leaf_size: u32 = 8, Count(1, 256);
        /// Whether the R-tree is first filled all at once, or item by item as it later grows.
        "rtree.loading" rtree_loading: RTreeLoading = RTreeLoading::Bulk, RTreeLoading::DOMAIN;
        /// The most items in a leaf of the sphere tree.
        "spheretree.leaf_size" spheretree_leaf_size: u32 = 8, Count(1, 256);
        /// The side of a cell of the uniform grid, and of the hierarchical grid's finest level, in metres.
        "grid.cell_size" grid_cell_size: Auto = Auto::Auto, AutoOrNumber(1e-3, 1e9);
        /// The voxels along each side of the octree that `draw.svo` shows and `bench --structures` measures.
        "svo.resolution" svo_resolution: u32 = 128, OneOf(&[16, 32, 64, 128, 256, 512]);
    }
    "Query" {
        /// The shape that the query tool moves through the scene.
        "query.shape" query: QueryShape = QueryShape::None, QueryShape::DOMAIN;
        /// What the query looks for.
        "query.find" query_find: QueryFind = QueryFind::Overlaps, QueryFind::DOMAIN;
        /// The structure that answers the query. It is built with the same settings as for culling.
        "query.structure" query_structure: Culling = Culling::Bvh, Culling::ON_CPU;
        /// Whose boxes the structure holds.
        "query.items" query_items: QueryItems = QueryItems::Objects, QueryItems::DOMAIN;
        /// The shape's centre, or where a ray, capsule or frustum starts.
        "query.position" query_position: Vec3 = Vec3::ZERO, Point;
        /// Where a ray, capsule or frustum ends.
        "query.end" query_end: Vec3 = Vec3::X, Point;
        /// The radius of a sphere or capsule, half the side of a box or of a frustum's end, or the gap within which two items are a pair, in metres.
        "query.size" query_size: f32 = 1.0, Number(0.0, 1e6);
        /// How many nearest items are wanted.
        "query.count" query_count: u32 = 5, Count(1, 256);
        /// Whether the steps are those of the query or of building the tree.
        "query.play" query_play: QueryPlay = QueryPlay::Traversal, QueryPlay::DOMAIN;
        /// Shows the work up to this step. Auto shows all of it.
        "query.step" query_step: Option<u32> = None, AutoOrCount(u32::MAX);
    }
    "Compare" {
        /// Shows the frame beside one drawn with other settings, or their difference.
        "compare.mode" compare: CompareMode = CompareMode::Off, CompareMode::DOMAIN;
        /// Where the two frames meet, as a share of the width.
        "compare.split" compare_split: f32 = 0.5, Number(0.0, 1.0);
    }
    "Rooms" {
        /// In a scene that has a level, how rooms out of sight are found.
        "rooms" rooms: Rooms = Rooms::Portals, Rooms::DOMAIN;
        /// How the level's BSP tree chooses each splitting plane.
        "bsp.splitter" rooms_splitter: RoomSplitter = RoomSplitter::Balanced, RoomSplitter::DOMAIN;
        /// Draws still, blended polygons in BSP order, so that crossing panes blend correctly, and sorts the triangles of concave meshes.
        "exact_glass" exact_glass: bool = true, Switch;
        /// Draws the level's splitting planes, with a colour for each depth.
        "draw.planes" draw_planes: bool = false, Switch;
        /// Draws the level's cells.
        "draw.cells" draw_cells: bool = false, Switch;
        /// Draws the portals between cells, and marks those that the view passes through.
        "draw.portals" draw_portals: bool = false, Switch;
        /// Draws the cells that may be visible from anywhere in the eye's cell.
        "draw.pvs" draw_pvs: bool = false, Switch;
        /// Outlines the level's polygons, coloured by their place in the painter's order.
        "draw.order" draw_order: bool = false, Switch;
        /// Shows a map of the level from above, with what was culled.
        "draw.map" draw_map: bool = false, Switch;
    }
    "Animation" {
        /// Plays the animation of models. Without it they keep their rest pose.
        "animation.play" animation: bool = true, Switch;
        /// Which clip each model plays, from 0. Auto plays the first, and every other that moves different things.
        "animation.clip" animation_clip: Option<u32> = None, AutoOrCount(1 << 16);
        /// Skins and morphs meshes in a compute shader. Without it the CPU does so, and uploads their vertices.
        "animation.compute" animation_compute: bool = true, Switch;
    }
    "Clusters" {
        /// Tiles across, tiles down, and depth slices.
        "clusters.grid" cluster_grid: [u32; 3] = [16, 8, 24], Grid;
        /// The depth at which the first slice ends, in metres.
        "clusters.first_slice" cluster_first_slice: Auto = Auto::Auto, AutoOrNumber(1e-6, 1e9);
        /// The depth at which the last slice ends, in metres. What lies beyond is still lit correctly.
        "clusters.far" cluster_far: Auto = Auto::Auto, AutoOrNumber(1e-6, 1e9);
        /// Whether the lists are built on the CPU, or in compute shaders. The next three settings are for the CPU.
        "clusters.builder" cluster_builder: ListBuilder = ListBuilder::Cpu, ListBuilder::DOMAIN;
        /// Whether the lights, decals and probes in view are found through BVHs, or by testing each one.
        "clusters.source" cluster_source: ClusterSource = ClusterSource::Bvh, ClusterSource::DOMAIN;
        /// Whether a volume's outline is rasterized, or only its screen rectangle.
        "clusters.method" cluster_method: ClusterMethod = ClusterMethod::Tight, ClusterMethod::DOMAIN;
        /// Uses AVX2 or NEON where the processor has it, and the portable path otherwise.
        "clusters.simd" cluster_simd: bool = true, Switch;
        /// Gives small tiles shorter lists, of only what touches the surfaces that the pre-pass found there.
        "clusters.refine" cluster_refine: bool = true, Switch;
        /// The most pixels across a refined tile. Each quarter of one has lists of its own.
        "clusters.refine_tile" cluster_refine_tile: u32 = 16, OneOf(&[8, 16, 32]);
    }
    "Light" {
        /// Applies decals.
        "decals" decals: bool = true, Switch;
        /// Draws blended surfaces.
        "transparency" transparency: bool = true, Switch;
        /// Applies the images of spot lights that have one.
        "projectors" projectors: bool = true, Switch;
        /// Gives the lamps of `foundry` their shapes, glowing bodies, profiles and shadows, and its iron its smoke.
        "fixtures" fixtures: bool = false, Switch;
        /// Lets the environment light the scene and show behind it.
        "environment" environment: bool = true, Switch;
        /// Applies reflection probes.
        "probes" probes: bool = true, Switch;
        /// The side of a probe's cube face, in texels.
        "probe.resolution" probe_resolution: u32 = 128, OneOf(&[32, 64, 128, 256]);
        /// Multiplies the intensity of the lights that come from models.
        "light.scale" light_scale: f32 = 1.0, Number(1e-6, 1e6);
        /// A light with no range ends where it gives this many lux. Each stop of exposure halves that threshold.
        "light.cutoff" light_cutoff: f32 = 0.005, Number(1e-6, 1e4);
    }
    "Shadows" {
        /// Draws the shadows of the lights that ask for one.
        "shadows" shadows: bool = true, Switch;
        /// Whether shadows come from maps, which a limited number of lights can have, or from rays.
        "shadow.method" shadow_method: ShadowMethod = ShadowMethod::Maps, ShadowMethod::DOMAIN;
        /// The most shadow rays for each pixel and frame. With 0, every light that reaches the pixel gets one.
        "shadow.rays" shadow_rays: u32 = 0, Count(0, 16);
        /// Traces shadow rays with the device's ray queries, where it has them.
        "shadow.hardware" shadow_hardware: bool = true, Switch;
        /// Gives every light a shadow, scattered ones too.
        "shadow.all" shadow_all: bool = false, Switch;
        /// Whether a model's own lights cast shadows. glTF has no way to state that.
        "shadow.model_lights" shadow_model_lights: bool = true, Switch;
        /// Redraws a tile only when its light, or a caster in it, has moved.
        "shadow.cache" shadow_cache: bool = true, Switch;
        /// The side of the atlas that all shadows share, in texels.
        "shadow.atlas_size" shadow_atlas_size: u32 = 4096, OneOf(&[1024, 2048, 4096, 8192]);
        /// How far from the camera directional lights cast shadows, in metres. Auto covers all that is in view.
        "shadow.distance" shadow_distance: Auto = Auto::Auto, AutoOrNumber(1e-3, 1e9);
        /// The share of each cascade's reach over which it fades into the next. Auto is 0.2 with a terrain, and otherwise 0.
        "shadow.blend" shadow_blend: Auto = Auto::Auto, AutoOrNumber(0.0, 0.5);
    }
    "Terrain" {
        /// The most pixels by which the drawn ground may differ from the whole height map. 0 draws it whole.
        "terrain.error" terrain_error: f32 = 1.0, Number(0.0, 1000.0);
    }
    "Indirect light" {
        /// With `voxels`, light bounces between surfaces, and the sky reaches only what it can see.
        "indirect" indirect: Indirect = Indirect::Off, Indirect::DOMAIN;
        /// The side of the finest voxels, which lie around the camera, in metres. Auto is 0.25, or less in a small scene.
        "voxels.size" voxels_size: Auto = Auto::Auto, AutoOrNumber(1e-4, 1e6);
        /// The most rows of pixels that trace cones. The pixels between them borrow their light.
        "cones.rows" cones_rows: u32 = 180, Count(16, 4320);
        /// How many cones each of those pixels traces for diffuse light in a frame.
        "cones.count" cones_count: u32 = 1, Count(1, 16);
        /// Ambient occlusion: dims the indirect light in creases and under objects.
        "ao" ao: bool = false, Switch;
        /// How far ambient occlusion looks, in metres. Auto is one voxel with `indirect`, and three without.
        "ao_radius" ao_radius: Auto = Auto::Auto, AutoOrNumber(1e-4, 1e6);
        /// Screen-space reflections: smooth surfaces mirror what the picture shows.
        "ssr" ssr: bool = false, Switch;
    }
    "Fog" {
        /// How thick the fog is. The share of light that gets through is exp(-density * metres).
        "fog.density" fog_density: f32 = 0.0, Number(0.0, 1000.0);
        /// The share of the light that the fog stops which it scatters. The rest is absorbed.
        "fog.color" fog_color: Vec3 = Vec3::ONE, Color;
        /// How fast the fog thins upward. Its density is multiplied by exp(-falloff * metres above `fog.height`).
        "fog.falloff" fog_falloff: f32 = 0.0, Number(0.0, 1000.0);
        /// The height at which fog with a falloff has `fog.density`.
        "fog.height" fog_height: f32 = 0.0, Number(-1e6, 1e6);
        /// Above 0, fog and smoke scatter light onward more than back, and glow toward lamps.
        "fog.anisotropy" fog_anisotropy: f32 = 0.3, Number(-0.95, 0.95);
        /// The depth up to which lights brighten the fog, in metres.
        "fog.far" fog_far: Auto = Auto::Auto, AutoOrNumber(1e-3, 1e9);
        /// The width of a cell of the fog volume, in pixels.
        "fog.cell_size" fog_cell_size: u32 = 10, Count(2, 64);
        /// How many points of each cell of fog or smoke test a spot light whose outer angle is under 20 degrees.
        "fog.beam_samples" fog_beam_samples: u32 = 8, Count(1, 16);
        /// Draws the boxes of smoke.
        "volumes" volumes: bool = true, Switch;
        /// Steps over the empty bricks of a smoke's grid.
        "volume.skip" volume_skip: bool = true, Switch;
    }
    "Path tracer" {
        /// How many paths the path tracer follows through each pixel.
        "path.samples" path_samples: u32 = 256, Count(1, 1 << 16);
        /// How often a path may bounce on after the first surface. With 0 there is only direct light.
        "path.bounces" path_bounces: u32 = 12, Count(0, 128);
    }
    "Textures" {
        /// Keeps KTX2 textures compressed, as BC, ASTC or ETC2, where the device can.
        "textures.compressed" textures_compressed: bool = true, Switch;
        /// Gives equal image files one texture, and leaves out the channels that a material does not read.
        "textures.compact" textures_compact: bool = true, Switch;
    }
    "Picture" {
        /// A preset for the settings that trade speed for looks. It leaves alone those that are set by name.
        "quality" quality: Quality = Quality::Basic, Quality::DOMAIN;
        /// The exposure in stops. Each stop more doubles the picture's brightness.
        "exposure" exposure: Auto = Auto::Fixed(0.0), AutoOrNumber(-40.0, 40.0);
        /// How radiance is mapped to the display.
        "tonemap" tonemap: Tonemap = Tonemap::Neutral, Tonemap::DOMAIN;
        /// Spreads a little of each pixel's light over its surroundings.
        "bloom" bloom: bool = true, Switch;
        /// The share of each pixel's light that bloom spreads.
        "bloom_strength" bloom_strength: f32 = 0.05, Number(0.0, 1.0);
        /// The colour temperature of the light that shows as white, in kelvins.
        "white_balance" white_balance: f32 = 6500.0, Number(2000.0, 15_000.0);
        /// Hides banding with noise below one step of the output.
        "dither" dither: bool = true, Switch;
        /// Samples for each pixel.
        "msaa" msaa: u32 = 1, OneOf(&[1, 4]);
        /// Temporal anti-aliasing: samples another place in each pixel in every frame, and blends the frames.
        "taa" taa: bool = false, Switch;
        /// Roughens sharply curved surfaces, so that their highlights do not sparkle.
        "specular_aa" specular_aa: bool = true, Switch;
        /// The most samples that a material's texture takes on a slanted surface.
        "anisotropy" anisotropy: u32 = 1, OneOf(&[1, 2, 4, 8, 16]);
        /// The scene is drawn at this fraction of the picture's width and height.
        "render_scale" render_scale: f32 = 1.0, Number(0.1, 2.0);
    }
    "Window" {
        /// Waits for the display's refresh.
        "vsync" vsync: bool = true, Switch;
        /// Lets the window lower its render scale while frames are slow, unless `render_scale` is set.
        "dynamic_scale" dynamic_scale: bool = true, Switch;
        /// Stops the clock. The window then draws only when something changes.
        "pause" pause: bool = false, Switch;
        /// Whether dragging circles the point looked at, or turns the camera where it stands.
        "orbit_camera" orbit_camera: bool = false, Switch;
        /// Whether the camera walks: it stands on floors, climbs stairs and slides along walls.
        "walk" walk: bool = false, Switch;
        /// The overlay's open panel.
        "panel" panel: Panel = Panel::Start, Panel::DOMAIN;
        /// The inspected pixel, as a share of the picture's width.
        "pixel.x" pixel_x: f32 = 0.5, Number(0.0, 1.0);
        /// The inspected pixel, as a share of the picture's height.
        "pixel.y" pixel_y: f32 = 0.5, Number(0.0, 1.0);
    }
}

pub(crate) struct Definition {
    pub key: &'static str,
    pub group: &'static str,
    pub help: &'static str,
    pub domain: Domain,
    pub get: fn(&Settings) -> Value,
    put: fn(&mut Settings, &Value),
}

impl Definition {
    fn check(&self, value: &Value) -> Result<(), SettingError> {
        let wrong =
            || SettingError::BadValue { key: self.key, value: value.clone(), expected: self.domain.to_string() };
        self.domain.accepts(value).then_some(()).ok_or_else(wrong)
    }
}

/// Why a setting was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingError {
    /// No setting has the key.
    #[error("unknown setting `{key}`; the nearest known one is `{nearest}`")]
    UnknownKey {
        /// The key as given.
        key: String,
        /// The most similar key that exists.
        nearest: &'static str,
    },
    /// The setting does not take the value.
    #[error("`{key}` cannot be `{value}`; it must be {expected}")]
    BadValue {
        /// The setting.
        key: &'static str,
        /// The value as given.
        value: Value,
        /// What the setting takes.
        expected: String,
    },
    /// The slices would have no room.
    #[error("`clusters.first_slice` must be less than `clusters.far`")]
    SlicesOutOfOrder,
}

impl Settings {
    /// Changes one setting by its key, such as `clusters.grid`. A key that is set so keeps its value under every
    /// `quality`.
    pub fn set(&mut self, key: &str, value: &Value) -> Result<(), SettingError> {
        let definition = DEFINITIONS.iter().find(|definition| definition.key == key).ok_or_else(|| {
            let nearest = nearest_word(key, DEFINITIONS.iter().map(|definition| definition.key));
            SettingError::UnknownKey { key: key.into(), nearest }
        })?;
        definition.check(value)?;
        (definition.put)(self, value);
        self.preset.set_named(key, true);
        self.apply_preset();
        Ok(())
    }

    /// Every key with its value.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, Value)> {
        DEFINITIONS.iter().map(|definition| (definition.key, (definition.get)(self)))
    }

    pub(crate) fn traces_shadows(&self) -> bool {
        self.shadows && self.shadow_method == ShadowMethod::Traced
    }

    /// Whether the picture needs the light of voxels.
    pub(crate) fn has_voxels(&self) -> bool {
        self.view == ViewMode::Voxels || self.indirect == Indirect::Voxels && self.view.is_shaded()
    }

    /// Checks fields that were assigned directly, and the rules that span two settings.
    pub fn validate(&self) -> Result<(), SettingError> {
        DEFINITIONS.iter().try_for_each(|definition| definition.check(&(definition.get)(self)))?;
        match (self.cluster_first_slice, self.cluster_far) {
            (Auto::Fixed(first), Auto::Fixed(far)) if first >= far && self.cluster_grid[2] > 1 => {
                Err(SettingError::SlicesOutOfOrder)
            }
            _ => Ok(()),
        }
    }
}

/// The candidate that a mistyped word was most likely meant to be.
pub(crate) fn nearest_word<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> &'a str {
    let typed = typed.to_lowercase();
    let likeness = |word: &str| {
        let lacks_only_prefix = word.rsplit('.').next() == Some(&typed);
        strsim::jaro_winkler(&typed, word).max(if lacks_only_prefix { 0.99 } else { 0.0 })
    };
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}
