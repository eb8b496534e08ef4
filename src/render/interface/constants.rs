//! Constants that are defined here once, and that shaders import.

use super::features::Features;
use crate::scene::{MaterialTextures, Tonemap, Vertex, ViewMode, Wrap};
use crate::spatial::BrickMap;
use crate::visibility::VolumeKind;
use bitflags::{Flag, Flags};
use glam::Vec3;

macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: u32 = $value;)*
        const SHARED: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

shared_constants! {
    /// The radius of a lamp's bulb, whose back faces cast no shadow, and how many such radii its range is at least.
    BULB_MILLIMETRES = crate::visibility::shadows::BULB_MILLIMETRES;
    BULB_RADII_PER_RANGE = crate::visibility::shadows::BULB_RADII_PER_RANGE;

    /// Stands in a light's record in place of its first shadow tile.
    SHADOW_IS_TRACED = 0xffff;
    /// A pixel keeps the shadows of this many lights one by one.
    SHADOW_SLOTS = 7;
    /// Of the texture that holds those.
    SHADOW_PIXEL_LAYERS = 3;

    /// How many of the ray scene's rows each of its parts takes.
    RAY_NODE_ROWS = 2;
    RAY_TRIANGLE_ROWS = 3;
    RAY_INSTANCE_ROWS = 7;
    RAY_MASK_ROWS = 4;
    RAY_TEXELS_PER_ROW = 16;
    /// Marks a node as a leaf.
    RAY_LEAF = 1 << 31;
    /// The flags of an instance. The fourth and the fifth are as in `Blocking`.
    RAY_IS_DRAWN = 1;
    RAY_CASTS_SHADOW = 2;
    RAY_IS_DOUBLE_SIDED = 4;
    RAY_ONLY_FRONT_BLOCKS = 8;
    RAY_MAY_BE_BULB = 16;
    /// It shadows the path tracer's lamps. That goes for blended surfaces too, as far as they are opaque.
    RAY_BLOCKS_PATHS = 32;
    /// It is neither blended nor glass, and so stops a cone.
    RAY_IS_OPAQUE = 64;
    /// The terrain is in no tree. Its instance follows the header, and its own rows follow that.
    RAY_TERRAIN_INSTANCE = 1;
    /// Every ray heeds one of these.
    RAY_BLOCKER_FLAGS = RAY_IS_DRAWN | RAY_CASTS_SHADOW | RAY_BLOCKS_PATHS | RAY_IS_OPAQUE;

    /// Along each side of a patch of the terrain, and its vertices in all.
    PATCH_CELLS = crate::spatial::heights::PATCH_CELLS;
    PATCH_VERTICES = crate::visibility::terrain::PATCH_VERTICES;
    /// The lowest level of the terrain's quadtree whose squares have ranges of their own.
    FIRST_RANGE_LEVEL = crate::spatial::heights::FIRST_RANGE_LEVEL;
    MAX_TERRAIN_LAYERS = crate::scene::limits::TERRAIN_LAYERS;
    /// Stands in place of an object's number.
    TERRAIN_OBJECT = crate::visibility::queries::Pick::TERRAIN;

    /// The path tracer's tables: how many rows a node of a tree takes, and how many lie side by side in the texture.
    PATH_NODE_ROWS = 3;
    PATH_TABLE_WIDTH = 2048;
    /// Of a vertex, without its position.
    ATTRIBUTE_WORDS = (Vertex::ATTRIBUTE_BYTES / size_of::<u32>()) as u32;

    /// What a morph target's shift changes. The second set of texture coordinates comes after the first.
    MORPH_POSITION = 0;
    MORPH_NORMAL = 1;
    MORPH_TANGENT = 2;
    MORPH_COLOR = 3;
    MORPH_UV = 4;
    /// The bits of the greatest coordinate that a vertex may have.
    MAX_METRES_BITS = crate::scene::limits::METRES.to_bits();

    /// What occlusion culling last found of an object.
    OBJECT_IS_OUT_OF_VIEW = 0;
    OBJECT_IS_VISIBLE = 1;
    OBJECT_IS_OCCLUDED = 2;
    /// Along each side of a texel of the depth pyramid's finest level.
    PYRAMID_TEXEL_PIXELS = 4;
    /// The levels that a workgroup of eight by eight makes by itself.
    PYRAMID_TILE_LEVELS = 4;
    MAX_PYRAMID_LEVELS = 16;

    MAX_GRID_SIDE = crate::scene::settings::MAX_GRID_SIDE;
    /// The decals and probes together.
    MAX_BOX_VOLUMES = crate::scene::limits::DECALS + crate::scene::limits::PROBES;
    /// The radix sort of the volumes: the keys in a block, the values of a digit, and the key of what is out of view.
    SORT_THREADS = 256;
    SORT_DIGITS = 64;
    NO_KEY = u32::MAX;
    /// The children of a node of the GPU's tree of volumes.
    TREE_WIDTH = 64;
    /// The GPU hands out room for lists in rows of this many words.
    LIST_ROW_WORDS = 16;

    /// How many ranges of depth a refined tile can have lists for.
    TILE_SEGMENTS = 6;
    /// Two depths and four offsets.
    SEGMENT_WORDS = 6;
    FOG_SLICES = 64;

    /// The boxes' records are a uniform, whose length is fixed.
    MAX_SMOKE_BOXES = crate::scene::limits::SMOKE;
    /// The width of the texture that holds the smoke's grids.
    SMOKE_WORDS_ACROSS = 8192;
    SMOKE_BRICK_SIDE = BrickMap::BRICK_SIDE;
    SMOKE_NODE_SIDE = BrickMap::NODE_SIDE;

    /// Along each side of a level.
    VOXELS_ACROSS = 32;
    MAX_VOXEL_LEVELS = 8;
    /// From this roughness on, the diffuse cones serve the specular lobe too.
    MATTE_ROUGHNESS_PERCENT = 80;
    /// The layers of the light that the effects on the screen find; see shaders/lib/screen/light.wgsl.
    VISIBILITY_LAYER = 0;
    MIRROR_LAYER = 1;
    DIFFUSE_LAYER = 2;
    CONE_LAYER = 3;

    /// Automatic exposure samples a grid of this many points each way.
    METER_SIDE = 64;
    /// The side of each table of the GGX lobe, and the layers of the cube atlas that have them.
    TABLE_SIDE = 32;
    SPLIT_SUM_LAYER = 0;
    LTC_LAYER = 1;
    /// Of a cube.
    FACE_COUNT = 6;
    /// The side, in texels, of a cube map's last level. Interpolating across the edge of a sun's light is then off by
    /// at most 2.1% of that light.
    DIFFUSE_CUBE_SIDE = 24;
    /// Four by four on each face.
    LIGHT_TREE_ROOTS = 96;
    /// It divides the number of nodes in every level of a light tree.
    LIGHT_TREE_WORKGROUP_SIZE = 32;
    PROBE_FADE_PERCENT = crate::scene::Probe::FADE_PERCENT;
    /// Along each side of a probe's face.
    PROBE_FACE_CELLS = crate::visibility::queries::FACE_CELLS;
    /// The probes' records are a uniform, whose length is fixed.
    MAX_CAPTURED_PROBES = 512;
    TEXTURE_SLOT_COUNT = MaterialTextures::SLOT_COUNT as u32;
    /// In a material's `texture_flags`, above the slots' bits: its metallic-roughness texture has only two channels.
    METALLIC_IN_RED = 1 << TEXTURE_SLOT_COUNT;
    WRAP_REPEAT = Wrap::Repeat as u32;
    WRAP_MIRROR = Wrap::Mirror as u32;

    /// A view mode that no setting names. The report's `lights_per_pixel` is counted with it.
    VIEW_LIGHT_COUNTS = 255;
    /// Counts are stored as two digits of this base, since half floats count exactly only up to 2,048.
    COUNT_RADIX = 1024;
    HEAT_COLOR_COUNT = HEAT_PALETTE.len() as u32;

    /// What temporal anti-aliasing has of earlier frames: nothing, this very picture, or another.
    HISTORY_IS_EMPTY = 0;
    HISTORY_IS_STILL = 1;
    HISTORY_HAS_MOVED = 2;

    /// What the post pass is given: light, counts for the heat palette, or colours that are ready to show.
    INPUT_RADIANCE = 0;
    INPUT_COUNTS = 1;
    INPUT_DISPLAY_COLOR = 2;

    /// The pixel inspector shows this much of each list. Software adapters end a shader's loops after 65,535
    /// iterations in all.
    MAX_INSPECTED_ENTRIES = 4096;
    /// What one of the inspector's entries is.
    ENTRY_LIGHT = VolumeKind::Light as u32;
    ENTRY_DECAL = VolumeKind::Decal as u32;
    ENTRY_PROBE = VolumeKind::Probe as u32;
    ENTRY_DIRECTIONAL = 3;
    /// Added to one of the first three, for an entry which only says that the shading loop met the item.
    ENTRY_VISITED = 4;
    /// The words of what an audit counts for one item: the pixels that evaluate it, and those that its volume holds.
    TALLY_EVALUATED = 0;
    TALLY_REACHED = 1;
    /// The sum of a light's exposed radiance, as a number of two words.
    TALLY_LIGHT_LOW = 2;
    TALLY_LIGHT_HIGH = 3;
    /// The bits of the longest range that any pixel needs the light to have.
    TALLY_NEEDED_RANGE = 4;
    TALLY_WORDS = 5;
    /// An exposed radiance of 1 adds this much to that sum.
    TALLY_LIGHT_UNITS = 1 << 20;
}

/// At least the size of `Path` in shaders/lib/path/state.wgsl, which only shaders look into.
pub const PATH_BYTES: u64 = 512;

/// The heat maps' sRGB colours, from none to `heat_max`.
pub const HEAT_PALETTE: [[u8; 3]; 6] =
    [[8, 8, 28], [52, 36, 140], [24, 140, 170], [90, 200, 90], [250, 210, 50], [240, 50, 35]];

/// The display colour of a count, as post.wgsl has it.
pub fn heat_color(count: usize, heat_max: u32) -> Vec3 {
    let last = HEAT_PALETTE.len() - 1;
    let position = ((1.0 + count as f32).log2() / (1.0 + heat_max as f32).log2()).min(1.0) * last as f32;
    let below = (position as usize).min(last - 1);
    let color = |index: usize| Vec3::from(HEAT_PALETTE[index].map(f32::from)) / 255.0;
    color(below).lerp(color(below + 1), position - below as f32)
}

/// The WGSL of `package::NAME`, if that is one of the modules of constants.
pub fn wgsl_module(name: &str) -> Option<String> {
    Some(match name {
        "constants" => {
            let colors = HEAT_PALETTE.map(|[r, g, b]| format!("vec3f({r}, {g}, {b}) / 255.0")).join(", ");
            declarations(SHARED.iter().copied()) + &format!("const HEAT_PALETTE = array({colors});\n")
        }
        "feature" => Features::FLAGS.iter().map(feature_declaration).collect(),
        "texture_slot" => enumeration(&MaterialTextures::SLOT_NAMES),
        "tone_curve" => enumeration(Tonemap::WORDS),
        "view_mode" => enumeration(ViewMode::WORDS),
        _ => return None,
    })
}

fn feature_declaration(flag: &Flag<Features>) -> String {
    let words = flag.value().words();
    format!("const {} = vec2u({}u, {}u);\n", flag.name(), words.x, words.y)
}

/// Numbers the words from 0, as Rust numbers the variants that they name.
fn enumeration(words: &[&str]) -> String {
    declarations(words.iter().copied().zip(0..))
}

fn declarations<'a>(constants: impl Iterator<Item = (&'a str, u32)>) -> String {
    constants
        .map(|(name, value)| format!("const {}: u32 = {value}u;\n", name.to_uppercase().replace('-', "_")))
        .collect()
}
