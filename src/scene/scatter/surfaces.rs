use crate::geometry::Aabb;
use crate::scene::random::Random;
use crate::scene::{AlphaMode, Object, Scene};
use glam::{Vec2, Vec3};
use std::f32::consts::PI;

/// The box around the scene's objects, or else around what its camera looks at.
pub fn stage_of(scene: &Scene) -> Aabb {
    let reach = (0.5 * scene.camera.position.distance(scene.camera.look_at)).max(1.0);
    let bounds = Some(scene.bounds()).filter(|bounds| bounds.is_valid() && bounds.size().length() >= 1e-6);
    bounds.unwrap_or(Aabb::around(scene.camera.look_at, Vec3::splat(reach)))
}

/// Picks points on the scene's surfaces, evenly by area.
pub struct Surfaces {
    pub bounds: Aabb,
    /// Running totals of area: over each mesh's triangles, and over the objects and then the terrain.
    mesh_areas: Vec<Vec<f64>>,
    object_areas: Vec<f64>,
}

impl Surfaces {
    pub fn of(scene: &Scene) -> Self {
        let area_vector = |[a, b, c]: [Vec3; 3]| 0.5 * (b - a).as_dvec3().cross((c - a).as_dvec3());
        let area_vectors = |mesh: usize| {
            (0..scene.meshes[mesh].triangle_count()).map(move |i| area_vector(scene.meshes[mesh].triangle(i)))
        };
        let meshes = 0..scene.meshes.len();
        let mesh_areas: Vec<_> =
            meshes.clone().map(|mesh| running_total(area_vectors(mesh).map(|v| v.length()))).collect();
        // How a mesh's area divides between the three axes tells how a scale changes it; exactly so for a box.
        let facing: Vec<_> = meshes.map(|mesh| area_vectors(mesh).map(|v| v * v.normalize_or_zero()).sum()).collect();
        let object_area = |object: &Object| {
            let axes = object.world_from_mesh.matrix3;
            let faces =
                [axes.y_axis.cross(axes.z_axis), axes.z_axis.cross(axes.x_axis), axes.x_axis.cross(axes.y_axis)];
            let is_solid = scene.materials[object.material.index()].alpha_mode == AlphaMode::Opaque;
            // Leaves and glass make poor canvases, but serve where there is nothing else.
            let weight = if is_solid && object.motion.is_none() { 1.0 } else { 1e-3 };
            weight * glam::DVec3::from(faces.map(|face| face.as_dvec3().length())).dot(facing[object.mesh.index()])
        };
        let bounds = stage_of(scene);
        let ground_area = scene.terrain.as_ref().map(|terrain| terrain.size.as_dvec2().element_product());
        let object_areas = running_total(scene.objects.iter().map(object_area).chain(ground_area));
        Self { bounds, mesh_areas, object_areas }
    }

    pub fn diagonal(&self) -> f32 {
        self.bounds.size().length()
    }

    fn area(&self) -> Option<f32> {
        self.object_areas.last().map(|&area| area as f32).filter(|area| area.is_normal())
    }

    /// The radius at which `count` discs cover the surfaces `cover` times over.
    pub fn patch_radius(&self, cover: f32, count: u32) -> f32 {
        (cover * self.area().unwrap_or(self.bounds.surface_area()) / (PI * count as f32)).sqrt().max(1e-9)
    }

    /// A point and its normal; anywhere in the bounds when the scene has no surface.
    pub fn sample(&self, scene: &Scene, random: &mut Random) -> (Vec3, Vec3) {
        if self.area().is_none() {
            return (random.in_box(self.bounds.min, self.bounds.max), Vec3::Y);
        }
        let picked = pick_by_total(&self.object_areas, random);
        if let Some(terrain) = scene.terrain.as_ref().filter(|_| picked == scene.objects.len()) {
            return terrain.point_at_share(Vec2::new(random.unit(), random.unit()));
        }
        let object = &scene.objects[picked];
        let (mesh, totals) = (&scene.meshes[object.mesh.index()], &self.mesh_areas[object.mesh.index()]);
        // A scale changes triangles unequally, so draw several, and keep one by its area in the world.
        let (mut weight_so_far, mut kept) = (0.0, ([Vec3::ZERO; 3], Vec3::Y));
        for _ in 0..8 {
            let local = mesh.triangle(pick_by_total(totals, random));
            let world = local.map(|corner| object.world_from_mesh.transform_point3(corner));
            let [local_normal, normal] = [local, world].map(|[a, b, c]| (b - a).as_dvec3().cross((c - a).as_dvec3()));
            let weight = normal.length() / local_normal.length().max(f64::MIN_POSITIVE);
            weight_so_far += weight;
            if f64::from(random.unit()) * weight_so_far <= weight {
                kept = (world, normal.normalize_or(glam::DVec3::Y).as_vec3());
            }
        }
        let (([a, b, c], normal), along) = (kept, random.unit().sqrt());
        (a.lerp(b.lerp(c, random.unit()), along), normal * object.world_from_mesh.matrix3.determinant().signum())
    }
}

fn running_total(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut total = 0.0;
    values
        .map(|value| {
            total += value;
            total
        })
        .collect()
}

fn pick_by_total(totals: &[f64], random: &mut Random) -> usize {
    let target = f64::from(random.unit()) * totals[totals.len() - 1];
    totals.partition_point(|&total| total <= target).min(totals.len() - 1)
}
