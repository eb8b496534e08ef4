//! Morton codes, which order points along a Z-shaped curve so that neighbours mostly stay together.

use super::present;
use crate::geometry::Aabb;
use glam::{Vec3, Vec3A};

/// Each level halves the cell on every axis, and takes three bits of a code.
pub const LEVELS: u32 = 10;

#[derive(Clone, Copy, Debug, Default)]
pub struct Coded {
    pub code: u32,
    pub item: u32,
}

/// The valid boxes in the order of their centres' codes, and the cube that the codes divide.
///
/// `axes` is 1 for each axis that counts, and 0 for any other.
pub fn sorted(bounds: &[Aabb], axes: Vec3) -> (Vec<Coded>, Aabb) {
    let centers: Aabb = present(bounds).map(|(_, bounds)| Aabb::at(bounds.center())).collect();
    let side = (centers.size().min(Vec3::MAX) * axes).max_element().max(1e-30);
    let (low, cells_per_metre) = (Vec3A::from(centers.min), Vec3A::from(axes) * ((1 << LEVELS) as f32 / side));
    let mut coded = Vec::with_capacity(bounds.len());
    coded.extend(present(bounds).map(|(item, bounds)| {
        let cell = ((Vec3A::from(bounds.center()) - low) * cells_per_metre).to_array();
        let [x, y, z] = cell.map(|place| SPREAD[(place as usize).min(SPREAD.len() - 1)]);
        Coded { code: x | y << 1 | z << 2, item }
    }));
    (radix_sorted(coded), Aabb { min: centers.min, max: centers.min + side })
}

/// Each number with two zeros put after each of its bits.
static SPREAD: [u32; 1 << LEVELS] = {
    let (mut table, mut number) = ([0; 1 << LEVELS], 1);
    while number < table.len() {
        table[number] = table[number >> 1] << 3 | (number & 1) as u32;
        number += 1;
    }
    table
};

/// Three stable counting sorts, from the lowest digit to the highest.
fn radix_sorted(mut coded: Vec<Coded>) -> Vec<Coded> {
    const DIGITS: usize = 1 << LEVELS;
    if coded.len() < DIGITS / 4 {
        coded.sort_by_key(|one| one.code);
        return coded;
    }
    let digit = |one: &Coded, pass: usize| (one.code >> (pass as u32 * LEVELS)) as usize % DIGITS;
    let mut counts = [[0u32; DIGITS]; 3];
    coded.iter().for_each(|one| (0..3).for_each(|pass| counts[pass][digit(one, pass)] += 1));
    let mut spare = vec![Coded::default(); coded.len()];
    for (pass, starts) in counts.iter_mut().enumerate() {
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for one in &coded {
            let next = &mut starts[digit(one, pass)];
            spare[*next as usize] = *one;
            *next += 1;
        }
        std::mem::swap(&mut coded, &mut spare);
    }
    coded
}
