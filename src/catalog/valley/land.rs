//! The mountains, and the level floor between them.

use super::plan::{LAKE_CENTER, LAKE_RADII};
use crate::scene::paint::ramp;
use crate::scene::{Material, Terrain, TerrainLayer};
use crate::spatial::HeightMap;
use crate::spatial::raster::Raster;
use glam::{FloatExt, IVec2, Mat2, UVec2, Vec2, Vec3, vec2, vec3};

const SAMPLES_ACROSS: u32 = 2049;
const METRES_ACROSS: f32 = 8192.0;
const HEIGHTS: [f32; 2] = [-16.0, 2032.0];

pub fn terrain() -> Terrain {
    let sample = |place: UVec2| {
        let share = place.as_vec2() / (SAMPLES_ACROSS - 1) as f32;
        let height = height_at((share - 0.5) * METRES_ACROSS);
        (65_535.0 * f32::inverse_lerp(HEIGHTS[0], HEIGHTS[1], height) + 0.5) as u16
    };
    let samples = Raster::from_fn(UVec2::splat(SAMPLES_ACROSS), sample);
    let map = HeightMap::new(samples.size, samples.values).expect("the map is within the limits");
    let matte = |color: Vec3| Material::new(color, 0.0, 1.0);
    let layer = |color: Vec3| TerrainLayer::new(matte(color));
    let forest = TerrainLayer {
        heights: [40.0, 430.0],
        height_blend: 70.0,
        slopes_degrees: [9.0, 90.0],
        ..layer(vec3(0.035, 0.075, 0.045))
    };
    let high_pasture = TerrainLayer { heights: [600.0, 9000.0], height_blend: 150.0, ..layer(vec3(0.17, 0.16, 0.1)) };
    let rock = TerrainLayer {
        heights: [400.0, 9000.0],
        height_blend: 250.0,
        slopes_degrees: [46.0, 90.0],
        slope_blend_degrees: 8.0,
        ..layer(vec3(0.21, 0.2, 0.2))
    };
    let snow = TerrainLayer {
        heights: [760.0, 9000.0],
        height_blend: 110.0,
        slopes_degrees: [0.0, 50.0],
        slope_blend_degrees: 6.0,
        ..layer(vec3(0.85, 0.87, 0.92))
    };
    Terrain {
        material: matte(vec3(0.11, 0.16, 0.07)),
        layers: vec![forest, high_pasture, rock, snow],
        mottle: 0.8,
        ..Terrain::new(map, Vec2::splat(METRES_ACROSS), HEIGHTS)
    }
}

fn height_at(place: Vec2) -> f32 {
    let wander = gradient_noise(place / 900.0 + 31.7);
    let from_floor = (distance_from_floor(place) + 130.0 * wander.value).max(0.0);
    // The sides rise gently at first, as those of a glacier's valley do. They are low in the west, where the sun sets.
    let rise = from_floor * from_floor / (from_floor * from_floor + 1150.0 * 1150.0);
    let pass = 1.0 - 0.3 * ramp(-1800.0, -3600.0, place.x) * ramp(1800.0, 300.0, place.y.abs());
    let mountains = if rise > 0.0 { 420.0 + 1330.0 * ridges(place / 2300.0 + 0.05 * wander.slope) } else { 0.0 };
    rise * pass * mountains + spur_height(place) - lake_depth(place)
}

/// A ridge that runs out toward the town from the south, for the tour to start on.
fn spur_height(place: Vec2) -> f32 {
    const TIP: Vec2 = Vec2::new(1400.0, 800.0);
    const WAY: Vec2 = Vec2::new(900.0, 700.0);
    let along = ((place - TIP).dot(WAY) / WAY.length_squared()).clamp(0.0, 1.0);
    let nearness = 1.0 - place.distance(TIP + along * WAY) / 480.0;
    if nearness <= 0.0 {
        return 0.0;
    }
    (1.0 - 0.7 * along) * nearness.powf(1.5) * (270.0 + 60.0 * ridges(place / 500.0))
}

fn lake_depth(place: Vec2) -> f32 {
    let from_center = ((place - LAKE_CENTER) / LAKE_RADII).length();
    if from_center > 1.1 {
        return 0.0;
    }
    let bays = gradient_noise(place / 330.0).value + 0.4 * gradient_noise(place / 110.0).value;
    14.0 * ramp(0.95, 0.6, from_center + 0.4 * bays) * ramp(1.1, 1.0, from_center)
}

/// Roughly, in metres. It is negative within the floor, which is a band with round ends.
fn distance_from_floor(place: Vec2) -> f32 {
    let nearest_x = place.x.clamp(-2300.0, 1350.0);
    let half_width = 740.0 - 260.0 * ramp(300.0, 1500.0, nearest_x) - 200.0 * ramp(-900.0, -2300.0, nearest_x);
    place.distance(vec2(nearest_x, 0.0)) - half_width
}

/// From 0 to about 1. Each octave is folded into crests, and is rougher where those before it are high and level, so
/// that the hollows look filled with scree.
fn ridges(place: Vec2) -> f32 {
    const NEXT_OCTAVE: Mat2 = Mat2::from_cols_array(&[1.66, 1.24, -1.24, 1.66]);
    let mut place = place + vec2(7.3, 2.9);
    let mut amplitude = 0.62;
    let mut height = 0.0;
    for _octave in 0..8 {
        let noise = gradient_noise(place);
        // The fold is slightly rounded.
        let crest = (1.06 - 1.5 * (noise.value * noise.value + 0.0016).sqrt()).max(0.0).powi(2);
        height += amplitude * crest;
        amplitude *= 0.3 + 0.17 * crest;
        place = NEXT_OCTAVE * place + 0.22 * noise.slope * -noise.value;
    }
    height
}

struct Noise {
    /// From about -0.7 to 0.7.
    value: f32,
    /// The blend of the lattice's gradients, which changes as smoothly as the value.
    slope: Vec2,
}

/// Perlin's, with a lattice one unit wide.
fn gradient_noise(place: Vec2) -> Noise {
    let cell = place.floor();
    let within = place - cell;
    let corner = |step: IVec2| {
        let gradient = gradient_at(cell.as_ivec2() + step);
        gradient.extend(gradient.dot(within - step.as_vec2()))
    };
    let share = within * within * within * (within * (6.0 * within - 15.0) + 10.0);
    let near = corner(IVec2::ZERO).lerp(corner(IVec2::X), share.x);
    let far = corner(IVec2::Y).lerp(corner(IVec2::ONE), share.x);
    let blend = near.lerp(far, share.y);
    Noise { value: blend.z, slope: blend.truncate() }
}

fn gradient_at(point: IVec2) -> Vec2 {
    let key = (point.x as u32).wrapping_mul(0x9e37_79b9) ^ (point.y as u32).wrapping_mul(0x85eb_ca6b);
    let mixed = (key ^ key >> 15).wrapping_mul(0x2c1b_3c6d);
    let bits = (mixed ^ mixed >> 13).wrapping_mul(0x297a_2d39);
    vec2((bits >> 24) as f32, (bits >> 16 & 255) as f32) / 127.5 - 1.0
}
