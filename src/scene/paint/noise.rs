//! Noise that repeats with a period of 1 in u and v, so that images made from it tile.

use crate::scene::random::Random;
use glam::{FloatExt, IVec2, Vec2};

fn at_lattice(point: IVec2, cells: i32, seed: u32) -> Random {
    let wrapped = point.rem_euclid(IVec2::splat(cells));
    Random::new(seed, (wrapped.y * cells + wrapped.x) as u32)
}

/// Four octaves of value noise, from 0 to 1, the coarsest with `cells` features across.
pub fn clouds(uv: Vec2, cells: i32, seed: u32) -> f32 {
    let octave = |level: u32| {
        let cells = cells << level;
        let place = uv * cells as f32;
        let (corner, t) = (place.floor().as_ivec2(), place.fract_gl());
        let t = t * t * (3.0 - 2.0 * t);
        let value = |x, y| at_lattice(corner + IVec2::new(x, y), cells, 4 * seed + level).unit();
        value(0, 0).lerp(value(1, 0), t.x).lerp(value(0, 1).lerp(value(1, 1), t.x), t.y)
    };
    (8.0 * octave(0) + 4.0 * octave(1) + 2.0 * octave(2) + octave(3)) / 15.0
}

/// Roughly the distance, in cells, to the nearest border of a random mosaic.
pub fn cell_border(uv: Vec2, cells: i32, seed: u32) -> f32 {
    let place = uv * cells as f32;
    let (mut nearest, mut second) = (f32::MAX, f32::MAX);
    for neighbour in 0..9 {
        let cell = place.floor().as_ivec2() + IVec2::new(neighbour % 3 - 1, neighbour / 3 - 1);
        let mut random = at_lattice(cell, cells, seed);
        let distance = place.distance(cell.as_vec2() + Vec2::new(random.unit(), random.unit()));
        (nearest, second) = (nearest.min(distance), second.min(distance.max(nearest)));
    }
    0.5 * (second - nearest)
}
