use super::{Mesh, Vertex};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::{PI, TAU};

/// A built-in mesh of unit size, centred on the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// A cube.
    Box,
    /// A ball of diameter 1.
    Sphere,
    /// Closed, along Y.
    Cylinder,
    /// A square in XZ that faces +Y.
    Plane,
}

impl Shape {
    /// Its triangles, with normals, tangents and texture coordinates.
    pub fn mesh(self) -> Mesh {
        self.mesh_with_segments(64)
    }

    /// Round shapes get this many segments around.
    pub(crate) fn mesh_with_segments(self, segments: u32) -> Mesh {
        let mut patches = Patches::default();
        match self {
            Self::Box => {
                for normal in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                    patches.add_square(0.5 * normal, normal, Vec3::Y);
                }
                patches.add_square(0.5 * Vec3::Y, Vec3::Y, Vec3::NEG_Z);
                patches.add_square(0.5 * Vec3::NEG_Y, Vec3::NEG_Y, Vec3::Z);
            }
            Self::Plane => patches.add_square(Vec3::ZERO, Vec3::Y, Vec3::NEG_Z),
            Self::Sphere => patches.add_lathed(segments, segments / 2, |v| {
                let normal = Vec2::new((PI * v).sin().max(0.0), (PI * v).cos());
                (0.5 * normal, normal)
            }),
            Self::Cylinder => {
                patches.add_lathed(segments, 1, |v| (Vec2::new(0.5 * v, 0.5), Vec2::Y));
                patches.add_lathed(segments, 1, |v| (Vec2::new(0.5, 0.5 - v), Vec2::X));
                patches.add_lathed(segments, 1, |v| (Vec2::new(0.5 - 0.5 * v, -0.5), Vec2::NEG_Y));
            }
        }
        Mesh::from_generated(patches.vertices, patches.indices)
    }
}

impl Mesh {
    /// Turns a (radius, height) outline, listed from the top down, about Y. Gentle bends in it are shaded smooth.
    pub(crate) fn lathed(outline: &[Vec2], segments: u32, metres_per_uv: f32) -> Self {
        let normals: Vec<_> = outline.windows(2).map(|ends| (ends[1] - ends[0]).normalize().perp()).collect();
        // A whole number of repeats, so that there is no seam.
        let repeats = (TAU * outline.iter().map(|point| point.x).fold(0.0, f32::max) / metres_per_uv).ceil();
        let (mut patches, mut metres_down) = (Patches::default(), 0.0);
        for (index, (ends, &normal)) in outline.windows(2).zip(&normals).enumerate() {
            let blended = |neighbour: Option<&Vec2>| {
                normal + neighbour.copied().filter(|other| other.dot(normal) > 0.8).unwrap_or(normal)
            };
            let (upper, lower) = (blended(normals.get(index.wrapping_sub(1))), blended(normals.get(index + 1)));
            let (first, length) = (patches.vertices.len(), ends[0].distance(ends[1]));
            patches.add_lathed(segments, 1, |v| (ends[0].lerp(ends[1], v), upper.lerp(lower, v).normalize()));
            for vertex in &mut patches.vertices[first..] {
                let is_flat = normal.x.abs() < 0.3;
                let along_side =
                    Vec2::new(repeats * vertex.uv[0].x, (metres_down + length * vertex.uv[0].y) / metres_per_uv);
                vertex.uv = [if is_flat { vertex.position.xz() / metres_per_uv } else { along_side }; 2];
                vertex.tangent = if is_flat { [1.0, 0.0, 0.0, normal.y.signum()] } else { vertex.tangent };
            }
            metres_down += length;
        }
        Self::from_generated(patches.vertices, patches.indices)
    }
}

#[derive(Default)]
struct Patches {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl Patches {
    fn add_square(&mut self, center: Vec3, normal: Vec3, up: Vec3) {
        let right = up.cross(normal);
        self.add_grid(1, 1, |uv| (center + (uv.x - 0.5) * right + (0.5 - uv.y) * up, normal, right));
    }

    /// Turns a profile about Y. `profile` gives a point and its normal as (radius, height), from top to bottom.
    fn add_lathed(&mut self, columns: u32, rows: u32, profile: impl Fn(f32) -> (Vec2, Vec2)) {
        self.add_grid(columns, rows, |uv| {
            let (sin, cos) = (TAU * uv.x.fract()).sin_cos();
            let turned = |flat: Vec2| Vec3::new(flat.x * sin, flat.y, flat.x * cos);
            let (point, normal) = profile(uv.y);
            (turned(point), turned(normal), Vec3::new(cos, 0.0, -sin))
        });
    }

    /// `surface` gives a position, a normal and a tangent. Seen from the front, u grows rightward and v downward.
    fn add_grid(&mut self, columns: u32, rows: u32, surface: impl Fn(Vec2) -> (Vec3, Vec3, Vec3)) {
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal, tangent) = surface(uv);
            let (here, below) = (self.vertices.len() as u32, self.vertices.len() as u32 + columns + 1);
            self.vertices.push(Vertex { tangent: tangent.extend(1.0).into(), ..Vertex::new(position, normal, uv) });
            if row < rows && column < columns {
                self.indices.extend([here, below, below + 1, here, below + 1, here + 1]);
            }
        }
    }
}
