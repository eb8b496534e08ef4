//! The nodes, lights and lenses of a model before any clip changes them.

use super::json;
use crate::geometry::Projection;
use crate::import::Fault;
use crate::import::limits::Budget;
use crate::scene::animation::{NodePose, Pose, unit_rotation};
use crate::scene::{Camera, Light, LightKind};
use glam::{Affine3A, Mat4, Vec3, Vec4};

/// Has no surfaces yet. A light or camera is checked only if a node of the scene uses it.
pub fn pose(document: &json::Document, budget: &mut Budget) -> Result<Pose, Fault> {
    let target_count = |mesh: &json::Mesh| mesh.primitives.iter().map(|primitive| primitive.targets.len()).max();
    let target_counts: Vec<_> = document.meshes.iter().map(|mesh| target_count(mesh).unwrap_or(0)).collect();
    let mesh_of = |node: &json::Node| node.mesh.map(|mesh| mesh.0).filter(|&mesh| mesh < target_counts.len());
    let weight_count: usize = document.nodes.iter().filter_map(mesh_of).map(|mesh| target_counts[mesh]).sum();
    // The rest pose, the present one, and the weights that each mesh shows.
    budget.spend(3 * size_of::<f32>() as u64 * weight_count as u64, "nodes")?;

    let convert_node = |(index, node): (usize, &json::Node)| {
        let weights = mesh_of(node).map_or(Vec::new(), |mesh| {
            let stated = node.weights.as_ref().unwrap_or(&document.meshes[mesh].weights);
            stated.iter().copied().chain(std::iter::repeat(0.0)).take(target_counts[mesh]).collect()
        });
        let rotation = node.rotation.map_or(Vec4::W, Vec4::from);
        let pose = NodePose {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: unit_rotation(rotation),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
            // Some exporters write an identity matrix beside the real transform.
            matrix: node
                .matrix
                .as_ref()
                .map(|columns| Affine3A::from_mat4(Mat4::from_cols_array(columns)))
                .filter(|matrix| *matrix != Affine3A::IDENTITY),
            is_visible: node.extensions.visibility.visible.unwrap_or(true),
            weights,
        };
        match pose.parent_from_node().is_finite()
            && rotation.is_finite()
            && pose.weights.iter().all(|weight| weight.is_finite())
        {
            true => Ok(pose),
            false => Err(Fault::new(format!("nodes[{index}]"), "its transform or its weights are not finite")),
        }
    };
    Ok(Pose {
        nodes: document.nodes.iter().enumerate().map(convert_node).collect::<Result<_, _>>()?,
        lights: document.extensions.punctual.lights.iter().map(convert_light).collect(),
        lenses: document.cameras.iter().map(convert_camera).collect(),
        surfaces: Vec::new(),
    })
}

fn convert_light(light: &json::Light) -> Light {
    // Exporters round a right angle upward.
    let outer_degrees = light.spot.outer_cone_angle.map_or(45.0, f32::to_degrees).min(90.0);
    let kind = match light.kind {
        json::LightType::Point => LightKind::Point,
        json::LightType::Directional => LightKind::Directional,
        json::LightType::Spot => LightKind::Spot {
            inner_degrees: light.spot.inner_cone_angle.to_degrees().min(outer_degrees),
            outer_degrees,
        },
    };
    Light {
        direction: Vec3::NEG_Z,
        color: light.color.map_or(Vec3::ONE, Vec3::from),
        range: light.range.filter(|&range| range != 0.0),
        ..Light::new(kind, Vec3::ZERO, light.intensity.unwrap_or(1.0))
    }
}

fn convert_camera(camera: &json::Camera) -> Camera {
    let (projection, near, far) = match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => (Projection::Perspective { fov_y_degrees: lens.yfov.to_degrees() }, lens.znear, lens.zfar),
        (_, Some(lens)) => (Projection::Orthographic { height: 2.0 * lens.ymag.abs() }, lens.znear, Some(lens.zfar)),
        _ => return Camera::default(),
    };
    Camera { projection, near, far: far.filter(|&far| far <= 1e12).unwrap_or(f32::INFINITY), ..Camera::default() }
}

pub fn check_camera(stated: &json::Camera, lens: &Camera) -> Result<(), &'static str> {
    if stated.perspective.is_none() && stated.orthographic.is_none() {
        return Err("it is neither perspective nor orthographic");
    }
    Camera { far: lens.far.min(1e12), ..*lens }.check()
}
