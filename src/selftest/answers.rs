//! The right answers, worked out on the CPU. The formulas are written as their specifications state them, and share no
//! code with the renderer.

use crate::geometry::Ray;
use crate::scene::{Light, LightKind, Material};
use crate::spatial::{SpatialIndex, Step, TwoLevelBvh};
use glam::{Vec2, Vec3};
use std::f32::consts::PI;

/// The BRDF of glTF 2.0, appendix B, times the cosine, for a surface that faces +Y.
pub fn reflectance(material: &Material, to_light: Vec3, to_eye: Vec3) -> Vec3 {
    let halfway = (to_light + to_eye).normalize();
    let n_dot_l = to_light.y.max(0.0);
    let n_dot_v = to_eye.y;
    let n_dot_h = halfway.y;
    let alpha_squared = material.roughness.powi(4);

    let distribution = alpha_squared / (PI * (n_dot_h * n_dot_h * (alpha_squared - 1.0) + 1.0).powi(2));
    let masking = |cosine: f32| (alpha_squared + (1.0 - alpha_squared) * cosine * cosine).sqrt();
    let visibility = 0.5 / (n_dot_l * masking(n_dot_v) + n_dot_v * masking(n_dot_l));
    let specular = distribution * visibility;

    let schlick = (1.0 - to_eye.dot(halfway)).powi(5);
    let color = material.base_color.truncate();
    let dielectric = (color / PI).lerp(Vec3::splat(specular), 0.04 + 0.96 * schlick);
    let metal = specular * (color + (1.0 - color) * schlick);
    dielectric.lerp(metal, material.metallic) * n_dot_l
}

/// How `KHR_lights_punctual` dims a light with distance.
pub fn falloff(distance: f32, range: f32) -> f32 {
    (1.0 - (distance / range).powi(4)).clamp(0.0, 1.0) / (distance * distance)
}

/// A unit vector from a point toward a light.
pub fn to_light(light: &Light, point: Vec3) -> Vec3 {
    if light.kind == LightKind::Directional {
        -light.direction.normalize()
    } else {
        (light.position - point).normalize()
    }
}

/// The lux at a point, on a surface that faces the light.
pub fn illuminance(light: &Light, point: Vec3) -> Vec3 {
    let mut lux = light.intensity * light.color;
    if light.kind != LightKind::Directional {
        lux *= falloff(light.position.distance(point), light.range.unwrap_or(f32::INFINITY));
    }
    if let LightKind::Spot { inner_degrees, outer_degrees } = light.kind {
        let cos_inner = inner_degrees.to_radians().cos();
        let cos_outer = outer_degrees.to_radians().cos();
        let cos_angle = -light.direction.normalize().dot(to_light(light, point));
        let ramp = ((cos_angle - cos_outer) / (cos_inner - cos_outer).max(0.001)).clamp(0.0, 1.0);
        lux *= ramp * ramp;
    }
    lux
}

/// What a floor reflects of a rectangle, summed over many small pieces of it. The window is measured from its centre.
pub fn radiance_from_rectangle(light: &Light, material: &Material, point: Vec3, to_eye: Vec3) -> Vec3 {
    const PIECES: u16 = 40;
    let LightKind::Rect { size } = light.kind else { return Vec3::ZERO };
    let axes = light.axes_at(0.0);
    let mut sum = Vec3::ZERO;
    for piece in 0..PIECES * PIECES {
        let place = (Vec2::new((piece % PIECES).into(), (piece / PIECES).into()) + 0.5) / f32::from(PIECES) - 0.5;
        let (to_piece, distance) = (light.position + axes * (place * size).extend(0.0) - point).normalize_and_length();
        sum += reflectance(material, to_piece, to_eye) * to_piece.dot(axes.z_axis).max(0.0) / (distance * distance);
    }
    let to_center = light.position.distance(point);
    let window = falloff(to_center, light.range.unwrap_or(f32::INFINITY)) * to_center * to_center;
    sum / f32::from(PIECES * PIECES) * window * light.intensity * light.color
}

/// What `view = traversal` counts. It goes through the binary nodes, as the GPU does; the tree's own `closest_hit`
/// would take the wide ones.
pub fn nodes_visited(tree: &TwoLevelBvh, ray: &Ray) -> usize {
    let mut among_instances = Vec::new();
    let mut among_triangles = Vec::new();
    let mut closest = ray.reach();
    tree.top().along_ray(ray, &mut among_instances, |number, _| {
        let Some(instance) = tree.instances()[number as usize] else { return closest };
        let mesh = &tree.meshes()[instance.mesh as usize];
        let mesh_from_world = instance.world_from_mesh.inverse();
        let origin = mesh_from_world.transform_point3(ray.origin());
        let local = Ray::new(origin, mesh_from_world.transform_vector3(ray.direction())).up_to(closest);
        mesh.tree().along_ray(&local, &mut among_triangles, |triangle, _| {
            if let Some(crossing) = local.crossing(&mesh.triangles()[triangle as usize]) {
                closest = closest.min(crossing.distance);
            }
            closest
        });
        closest
    });
    among_instances.iter().chain(&among_triangles).filter(|step| matches!(step, Step::Visited(_))).count()
}
