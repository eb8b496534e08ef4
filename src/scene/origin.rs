//! Keeps what lies far from the origin of its file, as surveyed models do, near the origin of the scene.
//!
//! An `f32` has seven digits, so at a map's 5,000,000 m it moves in steps of half a metre. Positions are therefore read
//! as `f64`, and a nearby point is taken from them before they are rounded.

use super::limits;
use crate::geometry::Aabb;
use glam::{DVec3, Vec3};

/// From here on, the steps of an `f32` are half a millimetre or more.
const FAR_METRES: f32 = 4096.0;
/// What is larger than this share of its distance gains too little by being moved.
const MAX_SIZE_PER_DISTANCE: f32 = 0.25;

/// The point to measure from instead, for what is far from the origin. It is in whole metres, to be easily read.
pub fn better_origin(bounds: &Aabb) -> Option<DVec3> {
    let distance = bounds.center().abs().max_element();
    let is_far = bounds.is_valid() && (FAR_METRES..=limits::METRES).contains(&distance);
    let is_small = bounds.size().max_element() <= MAX_SIZE_PER_DISTANCE * distance;
    (is_far && is_small).then(|| bounds.center().round().as_dvec3())
}

/// The point to measure from, for a model that would be far but for *strays*: parts that lie at its file's origin.
/// None unless they have fewer vertices than the rest. Each part is its box and the number of its vertices.
pub fn origin_without_strays(parts: impl Iterator<Item = (Aabb, usize)>) -> Option<DVec3> {
    let mut stray_vertex_count = 0;
    let mut site_vertex_count = 0;
    let mut site = Aabb::EMPTY;
    for (bounds, vertex_count) in parts {
        if is_at_files_origin(&bounds, DVec3::ZERO) {
            stray_vertex_count += vertex_count;
        } else {
            site_vertex_count += vertex_count;
            site = site.union(&bounds);
        }
    }
    better_origin(&site).filter(|_| stray_vertex_count < site_vertex_count)
}

/// For a part whose box is measured from `origin`.
pub fn is_at_files_origin(part: &Aabb, origin: DVec3) -> bool {
    (origin + part.center().as_dvec3()).abs().max_element() < FAR_METRES.into()
}

/// Whether measuring from `origin` leaves nothing to gain by a better one.
#[cfg(feature = "import")]
pub fn is_near(bounds: &Aabb, origin: DVec3) -> bool {
    let distance = (bounds.center() - origin.as_vec3()).abs().max_element();
    distance < FAR_METRES || bounds.size().max_element() > MAX_SIZE_PER_DISTANCE * distance
}

/// What to tell the user of a part for which [`is_spoilt_by_rounding`] holds.
#[cfg(feature = "import")]
pub const SPOILT_BY_ROUNDING: &str = "the model's parts lie so far apart that small ones are drawn out of shape or \
    out of place; remove any stray part, or give each site a file of its own";

/// Whether the steps of an `f32` there are over a centimetre, and about a hundredth of the part's size or more.
pub fn is_spoilt_by_rounding(part: &Aabb) -> bool {
    let distance = part.center().abs().max_element();
    part.is_valid() && distance >= 131_072.0 && part.size().max_element() < 1e-5 * distance
}

/// Adds the origin back, for people to read.
pub fn position_in_file(position: Vec3, origin: DVec3) -> DVec3 {
    if origin == DVec3::ZERO {
        return as_written(position);
    }
    // An `f64` holds micrometres anywhere within the limit.
    (1e6 * (origin + as_written(position))).round() / 1e6
}

/// By way of text, so that 0.1 does not come out as 0.10000000149.
pub fn as_written(vector: Vec3) -> DVec3 {
    vector.to_array().map(|value| value.to_string().parse().unwrap_or(f64::NAN)).into()
}
