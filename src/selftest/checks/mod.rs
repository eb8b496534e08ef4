//! Every check. To add one:
//!
//! 1. Write a [`Check`] constant in its topic's file, or in a new file that is named here. `fog.rs` is a short one to
//!    copy from.
//! 2. Say beside its limit how much a conforming GPU may differ, and why.
//! 3. Name it in [`CHECKS`].
//! 4. Give it a broken shader in `selftest/tests/mutations.rs`. A test fails until one names it, and
//!    `scripts/test at_length_each_broken -- --ignored` shows that it makes the check fail.

mod bending;
mod clustering;
mod compute;
mod environment;
mod equal_depth;
mod finite;
mod fog;
mod furnace;
mod indirect;
mod masks;
mod paths;
mod radiance;
mod shadows;
mod shapes;
mod smoke;
mod taa;
mod terrain;
mod texture_color;
mod timestamps;
mod wgsl_bvh;
mod wgsl_clusters;
mod wgsl_traversal;

use super::check::Check;

/// In the order in which they run.
pub const CHECKS: &[Check] = &[
    radiance::POINT,
    radiance::SPOT,
    radiance::SUN,
    shapes::RECTANGLE,
    texture_color::ROUND_TRIP,
    furnace::COLOR,
    furnace::MAP,
    furnace::PROBE,
    environment::DIRECTIONS,
    fog::SCATTERING,
    smoke::GRID,
    clustering::LISTS,
    clustering::REFINED,
    clustering::MSAA,
    clustering::GPU,
    clustering::OCCLUSION,
    bending::COMPUTE,
    equal_depth::SOLID,
    equal_depth::MASKED,
    equal_depth::DEFORMED,
    terrain::CRACKS,
    masks::COVERAGE,
    shadows::POINT,
    shadows::SPOT,
    shadows::SUN,
    shadows::TRACED,
    taa::EDGES,
    indirect::BOUNCES,
    indirect::OCCLUSION,
    indirect::MIRROR,
    paths::FURNACE,
    finite::SURFACES,
    finite::FOG,
    finite::OVERFLOW,
    wgsl_bvh::QUERIES,
    wgsl_clusters::LOOKUP,
    wgsl_traversal::NODE_COUNTS,
    timestamps::SCALE,
];
