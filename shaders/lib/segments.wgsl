// The layout of the refined lists, which refine.wgsl writes after the clusters' own in `cluster_words`.
//
// Each refined tile is cut into four quarters, and each quarter has TILE_SEGMENTS segments. A segment is a range of
// depths with lists of its own:
//
//     | near depth | far depth | start of lights | start of decals | start of probes | end |

import package::constants::{SEGMENT_WORDS, TILE_SEGMENTS};

const SEGMENT_NEAR: u32 = 0u;
const SEGMENT_FAR: u32 = 1u;
const SEGMENT_OFFSETS: u32 = 2u;

/// Counted from the first quarter's first segment. Quarters are numbered across the whole picture.
fn segment_first_word(quarter_counts: vec2u, quarter: vec2u, segment: u32) -> u32 {
    return SEGMENT_WORDS * ((quarter.y * quarter_counts.x + quarter.x) * TILE_SEGMENTS + segment);
}
