//! Houses, with a light for each window that their walls' image shows lit.

use super::surfaces::{Kit, WINDOWS_ACROSS, window_light};
use crate::scene::{Light, LightKind, Mesh, MeshId, Object, Vertex};
use glam::{Affine3A, IVec2, Vec2, Vec3, vec3};
use std::collections::HashMap;

/// Each window has this much wall, each way.
pub const BAY_METRES: f32 = 3.0;
/// Along Z.
pub const BAYS_DEEP: i32 = 4;
/// Houses with this many storeys or more have flat roofs.
const TOWER_STOREYS: i32 = 8;

/// Houses of one design share their meshes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Design {
    /// Along X.
    pub bays: i32,
    pub storeys: i32,
    /// Chooses the part of the walls' image, and so which windows are lit.
    pub pattern: i32,
}

/// Its windows count from its top left, as it is seen from outside.
struct Wall {
    top_left: Vec3,
    rightward: Vec3,
    windows: IVec2,
    /// In the walls' image.
    first_window: IVec2,
}

impl Wall {
    fn outward(&self) -> Vec3 {
        self.rightward.cross(Vec3::Y)
    }

    fn point_at(&self, bays: Vec2) -> Vec3 {
        self.top_left + BAY_METRES * (bays.x * self.rightward - bays.y * Vec3::Y)
    }

    fn corners(&self) -> [Vertex; 4] {
        [IVec2::ZERO, IVec2::Y, IVec2::ONE, IVec2::X].map(|corner| {
            let uv = (self.first_window + corner * self.windows).as_vec2() / WINDOWS_ACROSS as f32;
            Vertex::new(self.point_at((corner * self.windows).as_vec2()), self.outward(), uv)
        })
    }

    /// Each shines outward and down, onto the wall below its window and into the street.
    fn lights(&self, base: Vec3) -> impl Iterator<Item = Light> {
        let windows =
            (0..self.windows.element_product()).map(|index| IVec2::new(index % self.windows.x, index / self.windows.x));
        windows.filter_map(move |window| {
            let position = base + self.point_at(window.as_vec2() + 0.5) + 0.6 * self.outward();
            Some(Light {
                color: window_light(self.first_window + window)?,
                direction: self.outward() - 1.2 * Vec3::Y,
                range: Some(5.5),
                ..Light::new(LightKind::Spot { inner_degrees: 20.0, outer_degrees: 80.0 }, position, 5.0)
            })
        })
    }
}

impl Design {
    /// To the eaves.
    pub fn size(self) -> Vec3 {
        BAY_METRES * vec3(self.bays as f32, self.storeys as f32, BAYS_DEEP as f32)
    }

    /// The house stands on its origin.
    fn walls(self) -> [Wall; 4] {
        let half = 0.5 * self.size();
        let mut first_window = self.pattern * IVec2::new(5, 7) + self.bays * IVec2::new(3, 2);
        [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z].map(|rightward| {
            let windows = IVec2::new(if rightward.x == 0.0 { BAYS_DEEP } else { self.bays }, self.storeys);
            first_window.x += windows.x;
            let top_left = (rightward.cross(Vec3::Y) - rightward + 2.0 * Vec3::Y) * half;
            Wall { top_left, rightward, windows, first_window }
        })
    }

    /// A hipped roof, or a low lid on a tower.
    fn roof(self) -> Mesh {
        let eaves = 0.5 * self.size() + vec3(0.5, 0.0, 0.5);
        let (rise, inset) = if self.storeys < TOWER_STOREYS { (4.0, eaves.x.min(eaves.z) - 0.1) } else { (0.8, 0.3) };
        let ring = |half: Vec3, height: f32| {
            [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, z]| vec3(x * half.x, height, z * half.z))
        };
        let low = ring(eaves, self.size().y);
        let high = ring(eaves - inset, self.size().y + rise);
        let sides = (0..4).map(|side| [low[side], low[(side + 1) % 4], high[(side + 1) % 4], high[side]]);
        let underside = [low[3], low[2], low[1], low[0]];
        mesh_of(sides.chain([high, underside]).map(|corners| {
            let normal = (corners[1] - corners[0]).cross(corners[3] - corners[0]).normalize();
            corners.map(|corner| Vertex::new(corner, normal, Vec2::ZERO))
        }))
    }
}

/// Each quad's corners run counter-clockwise.
fn mesh_of(quads: impl Iterator<Item = [Vertex; 4]>) -> Mesh {
    let vertices: Vec<_> = quads.flatten().collect();
    let indices =
        (0..vertices.len() as u32).step_by(4).flat_map(|first| [0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    let indices = indices.collect();
    Mesh::from_generated(vertices, indices)
}

#[derive(Default)]
pub struct Houses {
    walls: HashMap<Design, MeshId>,
    /// By their designs, with the first pattern.
    roofs: HashMap<Design, MeshId>,
}

impl Houses {
    pub fn build(&mut self, kit: &mut Kit, design: Design, base: Vec3) {
        let scene = &mut kit.scene;
        let walls = design.walls();
        let wall_mesh =
            *self.walls.entry(design).or_insert_with(|| scene.add_mesh(mesh_of(walls.iter().map(Wall::corners))));
        let roof_mesh =
            *self.roofs.entry(Design { pattern: 0, ..design }).or_insert_with(|| scene.add_mesh(design.roof()));
        let place = Affine3A::from_translation(base);
        scene.objects.push(Object::new(wall_mesh, kit.random.pick(kit.surfaces.walls), place));
        scene.objects.push(Object::new(roof_mesh, kit.random.pick(kit.surfaces.roofs), place));
        scene.lights.extend(walls.iter().flat_map(|wall| wall.lights(base)));
    }
}
