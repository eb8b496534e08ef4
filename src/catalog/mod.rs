//! The built-in scenes. Code generates all of them, textures included.

mod dungeon;
mod foundry;
mod kit;
mod lab;
mod valley;
mod workloads;

use crate::scene::Scene;

type Entry = (&'static str, fn() -> Scene);

const SCENES: [Entry; 9] = [
    ("foundry", foundry::foundry),
    ("dungeon", dungeon::dungeon),
    ("valley", valley::valley),
    ("hotspot", workloads::hotspot),
    ("swarm-4k", || workloads::swarm(1 << 12)),
    ("swarm-64k", || workloads::swarm(1 << 16)),
    ("city-256k", workloads::city),
    ("field", workloads::field),
    ("lab", lab::lab),
];

/// The names that [`scene`] knows.
pub fn names() -> impl Iterator<Item = &'static str> {
    SCENES.iter().map(|(name, _)| *name)
}

/// Generates the scene of that name, in any letter case.
pub fn scene(name: &str) -> Option<Scene> {
    SCENES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, generate)| generate())
}

/// The hall of the `swarm` scenes with any number of moving lights, for measuring how cost grows.
pub fn swarm(light_count: u32) -> Scene {
    workloads::swarm(light_count)
}
