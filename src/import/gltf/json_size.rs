//! The limits on a glTF file's JSON. Parsed, `{},` takes a hundred times its size.

use crate::import::error::Fault;
use crate::import::file::File;
use crate::import::{limits, text};
use std::ops::Range;

/// A smaller text is quicker to read once, and check in memory.
const SCANNED_FROM_BYTES: u64 = 128 << 20;

/// Counting inside strings too errs on the safe side.
#[derive(Default)]
pub struct JsonSize {
    container_count: u64,
    comma_count: u64,
}

impl JsonSize {
    /// Counts more of the text, and refuses it if the sum is past a limit.
    pub fn add(&mut self, json: &[u8]) -> Result<(), Fault> {
        self.container_count += text::count_bytes(json, |byte| byte == b'{' || byte == b'[');
        self.comma_count += text::count_bytes(json, |byte| byte == b',');
        limits::check(self.container_count, "objects and arrays", limits::JSON_CONTAINERS)
            .and(limits::check(self.comma_count, "values", limits::JSON_VALUES))
            .map_err(|problem| Fault::new("JSON", problem))
    }
}

/// Refuses a large text that is past the limits, without holding it in memory. `json` is where it lies in the file.
pub fn check_before_reading(file: &File, json: Range<u64>) -> Result<(), Fault> {
    if json.end - json.start < SCANNED_FROM_BYTES {
        return Ok(());
    }
    let mut size = JsonSize::default();
    file.scan(json, |piece| size.add(piece))
}
