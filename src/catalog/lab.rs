//! `lab`: objects in empty space, for comparing the spatial structures.

use crate::scene::Scene;

pub fn lab() -> Scene {
    Scene::default()
}
