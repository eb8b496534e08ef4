//! How much memory an OBJ file will take, by its number of words. A word is a coordinate or a corner.

use super::geometry::Corner;
use crate::import::error::Fault;
use crate::import::file::File;
use crate::import::limits::Budget;
use crate::import::text;
use crate::scene::Vertex;

const BYTES_PER_WORD: u64 = (size_of::<Corner>() + size_of::<Vertex>() / 4) as u64;

pub fn parsed_bytes(text: &str) -> u64 {
    BYTES_PER_WORD * text::count_bytes(text.as_bytes(), ends_word)
}

/// Refuses a file that would pass the budget, without holding it in memory, and as soon as that is certain.
pub fn check_before_reading(file: &File, mut budget: Budget) -> Result<(), Fault> {
    let fits_whatever_it_holds = budget.has_room_for(file.size_bytes().saturating_mul(BYTES_PER_WORD));
    if fits_whatever_it_holds {
        return Ok(());
    }
    let mut is_utf16 = None;
    file.scan(0..file.size_bytes(), |piece| {
        let mut word_count = text::count_bytes(piece, ends_word);
        // UTF-16 has a zero byte beside every ASCII character.
        if *is_utf16.get_or_insert_with(|| text::is_utf16(piece)) {
            word_count -= text::count_bytes(piece, |byte| byte == 0);
        }
        budget.spend(word_count * BYTES_PER_WORD, "text")
    })
}

fn ends_word(byte: u8) -> bool {
    byte <= b' '
}
