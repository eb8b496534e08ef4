//! Copies one grid of an OpenVDB file into a file of its own, in memory. Every length in the copy has been checked.
//!
//! ```text
//! file        | header | metadata | for each grid: its name, its type, three offsets, and the grid |
//! grid        | compression | metadata | transform | topology | the values of each leaf |
//! topology    | root | for each node of 32³: two masks and values, then likewise its nodes of 16³, then their leaves' masks |
//! ```

use super::stream::Stream;
use crate::import::error::Fault;
use crate::import::limits::{self, Budget};
use std::ops::RangeInclusive;

/// The grid that is looked for, and the name of the copy's only one.
pub const GRID_NAME: &str = "density";
const MAGIC: &[u8] = b" BDV\0\0\0\0";
/// From OpenVDB 1.0 on, which is when each grid got a compression of its own.
const VERSIONS: RangeInclusive<u32> = 222..=225;
const FLOAT_TREE: &str = "Tree_float_5_4_3";
const HALF_FLOAT_KEY: &str = "is_saved_as_half_float";
const UUID_BYTES: usize = 36;
const MAX_ENTRIES: u32 = 1 << 12;

/// The bits of a grid's compression.
const ZIP: u32 = 1;
const ONLY_ACTIVE_VALUES: u32 = 2;
const BLOSC: u32 = 4;

const UPPER_NODE_VALUES: usize = 32 * 32 * 32;
const LOWER_NODE_VALUES: usize = 16 * 16 * 16;
const LEAF_VALUES: usize = 8 * 8 * 8;

struct Descriptor {
    name: String,
    tree_type: String,
    /// It has no tree of its own, and shares another grid's.
    is_instance: bool,
    offset: u64,
}

pub fn density_grid(file: std::fs::File, budget: &mut Budget) -> Result<Vec<u8>, Fault> {
    let mut stream = Stream::new(file);
    let descriptors = read_descriptors(&mut stream)?;
    let descriptor = choose(&descriptors).map_err(|problem| Fault::new("grids", problem))?;
    stream.seek_to(descriptor.offset)?;
    let compression = stream.word()?;
    stream.require(compression <= ZIP | ONLY_ACTIVE_VALUES | BLOSC, "the grid's compression")?;
    if read_metadata(&mut stream, "class")? == b"level set" {
        return Err(Fault::new("grid", "it is a level set, which holds distances; convert it to a fog volume"));
    }
    skip_transform(&mut stream)?;

    let has_half_floats = descriptor.tree_type.ends_with("_HalfFloat");
    let mut tree = Tree { stream, compression, has_half_floats, leaf_count: 0, brick_count: 0 };
    tree.copy_topology()?;
    // The copy, what the crate makes of it, and the brick map twice while it is built.
    budget.spend(4 * tree.brick_count * size_of::<[f32; LEAF_VALUES]>() as u64, "grid")?;
    let topology_bytes = tree.stream.copied.len();
    for _leaf in 0..tree.leaf_count {
        let active_count = tree.stream.copy_mask(LEAF_VALUES)?;
        tree.copy_values(LEAF_VALUES, active_count)?;
    }
    let mut copy = tree.stream.copied;
    copy.splice(..0, header(compression, has_half_floats, topology_bytes, copy.len()));
    Ok(copy)
}

fn read_descriptors(stream: &mut Stream) -> Result<Vec<Descriptor>, Fault> {
    if !stream.bytes(MAGIC.len()).is_ok_and(|start| start == MAGIC) {
        return Err(Fault::new("header", "this is not an OpenVDB file"));
    }
    let version = stream.word()?;
    if !VERSIONS.contains(&version) {
        let problem = format!("its format has version {version}, and those from 222 to 225 can be read; save it again");
        return Err(Fault::new("header", problem));
    }
    let _library_version = stream.long()?;
    if stream.bytes(1)? != [1] {
        return Err(Fault::new("header", "it was written as a stream, with no table of grids; save it as a file"));
    }
    stream.skip(UUID_BYTES as u64)?;
    read_metadata(stream, "")?;

    let count = stream.word()?;
    stream.require(count <= MAX_ENTRIES, "the count of grids")?;
    let read_descriptor = |_| {
        let name = stream.name()?;
        let tree_type = stream.name()?;
        let is_instance = !stream.name()?.is_empty();
        let offset = stream.long()?;
        let _values_offset = stream.long()?;
        let end = stream.long()?;
        stream.require(0 < offset && offset <= end, "the table of grids")?;
        stream.seek_to(end as u64)?;
        // Where names repeat, a control character and a number follow.
        let name = name.split(char::is_control).next().unwrap_or_default().into();
        Ok(Descriptor { name, tree_type, is_instance, offset: offset as u64 })
    };
    (0..count).map(read_descriptor).collect()
}

/// The grid of floats that is named `density`, or else the only one.
fn choose(descriptors: &[Descriptor]) -> Result<&Descriptor, String> {
    let is_usable = |grid: &&Descriptor| grid.tree_type.starts_with(FLOAT_TREE) && !grid.is_instance;
    let usable: Vec<_> = descriptors.iter().filter(is_usable).collect();
    let named = usable.iter().find(|grid| grid.name.eq_ignore_ascii_case(GRID_NAME));
    if let Some(grid) = named.or(usable.first().filter(|_| usable.len() == 1)) {
        return Ok(grid);
    }
    let describe = |grid: &Descriptor| {
        let kind = if grid.is_instance { "only a link to another grid" } else { &grid.tree_type };
        format!("`{}` ({})", grid.name, kind.escape_debug())
    };
    let found: Vec<_> = descriptors.iter().take(10).map(describe).collect();
    let found = if found.is_empty() { "no grid".into() } else { found.join(", ") };
    Err(format!("it needs one grid of floats, or one that is named `{GRID_NAME}`, and has {found}"))
}

/// Returns the value of one key, which is empty if that is missing or long.
fn read_metadata(stream: &mut Stream, wanted_key: &str) -> Result<Vec<u8>, Fault> {
    let count = stream.word()?;
    stream.require(count <= MAX_ENTRIES, "the count of metadata")?;
    let mut wanted = Vec::new();
    for _entry in 0..count {
        let key = stream.name()?;
        let _type_name = stream.name()?;
        let length = stream.word()?;
        if key == wanted_key && length <= MAX_ENTRIES {
            wanted = stream.bytes(length as usize)?;
        } else {
            stream.skip(length.into())?;
        }
    }
    Ok(wanted)
}

/// The box in the scene takes the transform's place.
fn skip_transform(stream: &mut Stream) -> Result<(), Fault> {
    let number_count = match stream.name()?.as_str() {
        "TranslationMap" => 3,
        "ScaleMap" | "UniformScaleMap" => 15,
        "AffineMap" | "UnitaryMap" => 16,
        "ScaleTranslateMap" | "UniformScaleTranslateMap" => 18,
        other => {
            return Err(stream.fault(format!("a transform of type {other:.40?} is not supported; resample the grid")));
        }
    };
    stream.skip(number_count * size_of::<f64>() as u64)
}

struct Tree {
    stream: Stream,
    compression: u32,
    has_half_floats: bool,
    leaf_count: usize,
    /// The memory that it will take, in bricks.
    brick_count: u64,
}

impl Tree {
    fn count_bricks(&mut self, count: usize) -> Result<(), Fault> {
        self.brick_count += count as u64;
        if self.brick_count <= limits::VDB_BRICKS {
            return Ok(());
        }
        let limit = limits::VDB_BRICKS;
        Err(Fault::new("grid", format!("it has over {limit} bricks of 512 voxels; save it with larger voxels")))
    }

    fn copy_topology(&mut self) -> Result<(), Fault> {
        let buffer_count = self.stream.copy_word()?;
        let _background = self.stream.copy_word()?;
        let tile_count = self.stream.copy_word()?;
        let child_count = self.stream.copy_word()?;
        self.stream.require(buffer_count == 1 && tile_count <= MAX_ENTRIES, "the root of the tree")?;
        for _tile in 0..tile_count {
            // A corner, a value, and whether the tile is active. It spans as much as a node of 32³ does.
            let is_active = self.stream.copy(17)?.last() != Some(&0);
            self.count_bricks(usize::from(is_active) * UPPER_NODE_VALUES * LOWER_NODE_VALUES)?;
        }
        for _child in 0..child_count {
            for _axis in 0..3 {
                // The crate gives places as floats, which count exactly only this far.
                let coordinate = self.stream.copy_word()? as i32;
                self.stream.require(coordinate.unsigned_abs() < 1 << 23, "the place of a node")?;
            }
            for _lower_node in 0..self.copy_node(UPPER_NODE_VALUES, LOWER_NODE_VALUES)? {
                let leaf_count = self.copy_node(LOWER_NODE_VALUES, 1)?;
                self.count_bricks(leaf_count)?;
                self.leaf_count += leaf_count;
                self.stream.copy(leaf_count * LEAF_VALUES / 8)?;
            }
        }
        Ok(())
    }

    /// Returns how many children it has.
    fn copy_node(&mut self, value_count: usize, bricks_per_tile: usize) -> Result<usize, Fault> {
        let child_count = self.stream.copy_mask(value_count)?;
        let tile_count = self.stream.copy_mask(value_count)?;
        self.count_bricks(value_count / LEAF_VALUES + tile_count * bricks_per_tile)?;
        self.copy_values(value_count, tile_count)?;
        Ok(child_count)
    }

    /// The first byte says how the values that are not active are stored: as up to two values and a mask, or in full.
    fn copy_values(&mut self, value_count: usize, active_count: usize) -> Result<(), Fault> {
        const ALL_VALUES: u8 = 6;
        let scheme = self.stream.copy(1)?[0];
        self.stream.require(scheme <= ALL_VALUES, "the start of a node's values")?;
        let inactive_count = [0, 0, 1, 0, 1, 2, 0][usize::from(scheme)];
        let mask_bytes = if (3..=5).contains(&scheme) { value_count / 8 } else { 0 };
        self.stream.copy(inactive_count * size_of::<f32>() + mask_bytes)?;

        let has_only_active = self.compression & ONLY_ACTIVE_VALUES != 0 && scheme != ALL_VALUES;
        let stored_count = if has_only_active { active_count } else { value_count };
        let plain_bytes = stored_count * if self.has_half_floats { 2 } else { 4 };
        if self.compression & (ZIP | BLOSC) == 0 {
            return self.stream.copy(plain_bytes).map(drop);
        }
        self.copy_compressed(plain_bytes)
    }

    /// A length comes first. It is negative for bytes that were left as they are.
    fn copy_compressed(&mut self, plain_bytes: usize) -> Result<(), Fault> {
        // OpenVDB writes no length for no half floats, and the crate expects one.
        let length = if self.has_half_floats && plain_bytes == 0 { 0 } else { self.stream.long()? };
        self.stream.copied.extend(length.to_le_bytes());
        let is_plausible =
            if length > 0 { length <= 2 * plain_bytes as i64 + 256 } else { length == -(plain_bytes as i64) };
        self.stream.require(is_plausible, "the length of a node's values")?;
        let bytes = self.stream.copy(length.unsigned_abs() as usize)?;

        if self.compression & BLOSC != 0 && length > 0 && plain_bytes > 0 {
            // Blosc's own header states both lengths again, and its decompressor goes by those.
            let word_at = |start: usize| Some(u32::from_le_bytes(*bytes.get(start..)?.first_chunk()?) as usize);
            let agrees = word_at(4) == Some(plain_bytes) && word_at(12) == Some(bytes.len());
            self.stream.require(agrees, "a block of compressed values")?;
        }
        Ok(())
    }
}

/// All that comes before the tree, in a file with this one grid.
fn header(compression: u32, has_half_floats: bool, topology_bytes: usize, tree_bytes: usize) -> Vec<u8> {
    let word = |value: u32| value.to_le_bytes().to_vec();
    let name = |text: &str| [word(text.len() as u32), text.into()].concat();
    let library_version = vec![0; 8];
    let has_table_of_grids = vec![1];
    let file = [MAGIC.into(), word(224), library_version, has_table_of_grids, vec![b'0'; UUID_BYTES], word(0)].concat();
    let descriptor = [word(1), name(GRID_NAME), name(FLOAT_TREE), name("")].concat();
    let metadata = [word(1), name(HALF_FLOAT_KEY), name("bool"), word(1), vec![has_half_floats.into()]].concat();
    let grid = [word(compression), metadata, name("UniformScaleMap"), vec![0; size_of::<[f64; 15]>()]].concat();

    let grid_start = file.len() + descriptor.len() + size_of::<[u64; 3]>();
    let tree_start = grid_start + grid.len();
    let offsets = [grid_start, tree_start + topology_bytes, tree_start + tree_bytes];
    [file, descriptor, offsets.map(|offset| (offset as u64).to_le_bytes()).concat(), grid].concat()
}
