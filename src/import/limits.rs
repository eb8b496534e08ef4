//! The most that a file may hold or ask for. Each is checked before the memory in question is taken.

use super::error::Fault;

pub const FILE_BYTES: u64 = 4 << 30;
/// For scene files and material libraries, whose parsed form is many times their size.
pub const TEXT_FILE_BYTES: u64 = 256 << 20;
/// The default for everything that one load reads and decodes.
pub const DECODED_BYTES: u64 = 8 << 30;
pub const IMAGE_SIDE: u64 = 1 << 15;
pub const IMAGE_PIXELS: u64 = 1 << 28;
/// Objects and arrays in a glTF file's JSON.
pub const JSON_CONTAINERS: u64 = 1 << 22;
pub const JSON_VALUES: u64 = 1 << 25;
pub const NODE_DEPTH: u64 = 1 << 14;
pub const ACCESSOR_ELEMENTS: u64 = 1 << 28;
/// An accessor with no data behind it may claim any count at no cost to the file.
pub const ACCESSOR_ELEMENTS_WITHOUT_VIEW: u64 = 1 << 22;
pub const POLYGON_CORNERS: u64 = 1 << 14;
pub const OBJ_MATERIALS: u64 = 1 << 18;
pub const IES_FILE_BYTES: u64 = 32 << 20;
/// Of each kind: vertical, horizontal or of tilt.
pub const IES_ANGLES: u64 = 1 << 13;
pub const IES_VALUES: u64 = 1 << 21;
/// Of 8 by 8 by 8 voxels each, in the grid that is read from an OpenVDB file.
pub const VDB_BRICKS: u64 = 80_000;
/// This many fit in the 256 MB that a scene has on the GPU for its grids.
pub const VDB_BLOCKS_TO_DRAW: usize = 60_000;
/// More warnings than this would bury the first few, which usually name the cause.
pub const WARNINGS_PER_MODEL: usize = 100;

pub fn check(count: u64, what: &str, limit: u64) -> Result<(), String> {
    if count <= limit { Ok(()) } else { Err(format!("it has {count} {what}, and the limit is {limit}")) }
}

/// The memory that a load has committed itself to, and the most that it may.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    spent_bytes: u64,
    limit_bytes: u64,
}

impl Budget {
    pub fn new(limit_bytes: u64) -> Self {
        Self { spent_bytes: 0, limit_bytes }
    }

    pub fn has_room_for(&self, bytes: u64) -> bool {
        self.spent_bytes.saturating_add(bytes) <= self.limit_bytes
    }

    /// Call this before taking the memory. `place` is the part of the file that needs it.
    pub fn spend(&mut self, bytes: u64, place: &str) -> Result<(), Fault> {
        self.spent_bytes = self.spent_bytes.saturating_add(bytes);
        if self.spent_bytes <= self.limit_bytes {
            return Ok(());
        }
        let needed_mib = self.spent_bytes.div_ceil(1 << 20);
        let limit_mib = self.limit_bytes >> 20;
        let problem =
            format!("the scene needs at least {needed_mib} MiB when decoded, and the limit is {limit_mib} MiB");
        Err(Fault::new(place, problem))
    }
}
