//! Finds out what lies at each face of a probe's box, which decides how the probe fades there.

use super::surfaces::Surfaces;
use crate::geometry::{Aabb, OrientedBox, Ray};
use crate::scene::Probe;
use crate::visibility::live::LiveScene;
use glam::{UVec2, Vec2, Vec3};

/// A face is divided into this many cells each way.
pub const FACE_CELLS: u32 = u16::BITS;
/// The places that are tried lie about one fade's width apart, within these numbers along a face's side.
const MIN_PLACES: f32 = FACE_CELLS as f32;
const MAX_PLACES: f32 = 48.0;
/// A wall or another probe counts up to this share of the fade's width beyond the face.
const SLACK_SHARE: f32 = 0.05;

/// In the order -X, -Y, -Z, +X, +Y, +Z.
pub type ProbeFaces = [ProbeFace; 6];

/// On a face across the X axis, x and y run along Y and Z; across Y, along Z and X; and across Z, along X and Y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProbeFace {
    /// All that no wall hides, such as a doorway. The probe has to fade there.
    pub opening: Cells,
    /// All beyond which another probe takes over. No light of the environment may come in between.
    pub shared: Cells,
}

/// A bit for each column and for each row. It holds the cells whose column and row both have theirs set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cells {
    pub columns: u16,
    pub rows: u16,
}

impl Cells {
    /// Adds a rectangle, in coordinates that run from 0 to 1 across the face.
    fn include(&mut self, center: Vec2, size: Vec2) {
        // A hair smaller, so that an edge between two cells takes in only one of them.
        let first = ((center - 0.49 * size) * FACE_CELLS as f32).as_uvec2();
        let last = ((center + 0.49 * size) * FACE_CELLS as f32).as_uvec2();
        for column in first.x..=last.x {
            self.columns |= 1 << column;
        }
        for row in first.y..=last.y {
            self.rows |= 1 << row;
        }
    }
}

pub fn probe_faces(probe: &Probe, live: &LiveScene, surfaces: &mut Surfaces) -> ProbeFaces {
    let reach = Aabb::from_points(probe.volume.corners()).grown(probe.fade_metres());
    let is_neighbour = |other: &&Probe| *other != probe && Aabb::from_points(other.volume.corners()).overlaps(&reach);
    let neighbours: Vec<_> = live.scene().probes.iter().filter(is_neighbour).map(|other| other.volume).collect();
    let solids = surfaces.solids(live);
    std::array::from_fn(|face| survey_face(probe, face, &neighbours, |ray| solids.blocks(ray)))
}

fn survey_face(
    probe: &Probe,
    face: usize,
    neighbours: &[OrientedBox],
    mut is_blocked: impl FnMut(&Ray) -> bool,
) -> ProbeFace {
    let OrientedBox { center, rotation, size } = probe.volume;
    let fade_metres = probe.fade_metres();
    let unfaded_half_size = 0.5 * size - fade_metres;
    let normal = Vec3::AXES[face % 3] * if face < 3 { -1.0 } else { 1.0 };
    let across = size * Vec3::AXES[(face + 1) % 3];
    let along = size * Vec3::AXES[(face + 2) % 3];
    let fades_across = Vec2::new(across.length(), along.length()) / fade_metres;
    let places = fades_across.ceil().max(Vec2::splat(MIN_PLACES)).min(Vec2::splat(MAX_PLACES)).as_uvec2();
    let spacing_uv = places.as_vec2().recip();

    let mut found = ProbeFace::default();
    for index in 0..places.element_product() {
        let uv = (UVec2::new(index % places.x, index / places.x).as_vec2() + 0.5) * spacing_uv;
        let on_face = 0.5 * size * normal + (uv.x - 0.5) * across + (uv.y - 0.5) * along;
        let beyond = center + rotation * (on_face + SLACK_SHARE * fade_metres * normal);
        // A box is often a little larger than its room. A ray from well inside it meets the walls even so.
        let inside = center + rotation * on_face.min(unfaded_half_size).max(-unfaded_half_size);
        if !is_blocked(&Ray::between(inside, beyond)) {
            found.opening.include(uv, spacing_uv);
        }
        if neighbours.iter().any(|neighbour| holds(neighbour, beyond)) {
            found.shared.include(uv, spacing_uv);
        }
    }
    found
}

fn holds(volume: &OrientedBox, point: Vec3) -> bool {
    let local = volume.rotation.conjugate() * (point - volume.center);
    local.abs().cmple(0.5 * volume.size).all()
}
