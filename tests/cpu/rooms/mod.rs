//! BSP trees, solids, levels and what they hide.

mod dungeon;
mod glass;
mod levels;
mod solids;
mod trees;

use crate::Dice;
use froxel::geometry::{Aabb, OrientedBox};
use froxel::glam::{DVec3, Quat, Vec3};
use std::collections::HashMap;
use std::hash::Hash;

/// Each edge must be run along as often in one direction as in the other.
#[track_caller]
fn assert_closed<Point: Copy + Eq + Hash>(triangles: impl IntoIterator<Item = [Point; 3]>) {
    let mut edges = HashMap::<_, usize>::new();
    for [a, b, c] in triangles {
        [(a, b), (b, c), (c, a)].into_iter().for_each(|edge| *edges.entry(edge).or_default() += 1);
    }
    let open = edges.iter().filter(|&(&(from, to), count)| edges.get(&(to, from)) != Some(count)).count();
    assert_eq!(open, 0, "of {} edges, some lack their reverse", edges.len());
}

fn block(center: Vec3, size: Vec3) -> OrientedBox {
    OrientedBox { center, rotation: Quat::IDENTITY, size }
}

fn point_in(dice: &mut Dice, bounds: Aabb) -> Vec3 {
    bounds.center() + dice.point(0.5) * bounds.size()
}

/// Where the line `origin + t * direction` meets a triangle, and whether from the front.
fn meet(origin: DVec3, direction: DVec3, [a, b, c]: [DVec3; 3]) -> Option<(f64, bool)> {
    let turns = [(a, b), (b, c), (c, a)].map(|(from, to)| (from - origin).cross(to - origin).dot(direction));
    let is_inside = turns.iter().all(|&turn| turn > 0.0) || turns.iter().all(|&turn| turn < 0.0);
    let normal = (b - a).cross(c - a);
    is_inside.then(|| (normal.dot(a - origin) / normal.dot(direction), normal.dot(direction) < 0.0))
}
