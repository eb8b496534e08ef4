//! Flattens the node hierarchy.

use super::{json, lookup};
use crate::geometry::Projection;
use crate::import::Fault;
use crate::import::model::{Model, placed_camera, placed_light};
use crate::scene::{Camera, Light, LightKind, MaterialId, MeshId, Object};
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

/// `meshes` has the parts of each of the document's meshes.
pub fn flatten(document: &json::Document, meshes: &[Vec<(MeshId, MaterialId)>]) -> Result<Model, Fault> {
    let mut model = Model::default();
    let mut cameras = Vec::new();
    let mut is_visited = vec![false; document.nodes.len()];
    let mut stack: Vec<_> =
        roots(document)?.into_iter().rev().map(|root| (root, Affine3A::IDENTITY, "scenes".into())).collect();
    while let Some((index, model_from_parent, parent)) = stack.pop() {
        let parent: String = parent;
        let (node, place) = (lookup(&document.nodes, "nodes", index, &parent)?, format!("nodes[{index}]"));
        if std::mem::replace(&mut is_visited[index], true) {
            return Err(Fault::new(place, "it is its own ancestor, or has two parents"));
        }
        let model_from_node = model_from_parent * parent_from_node(node);
        if !model_from_node.is_finite() {
            return Err(Fault::new(place, "its transform is not finite"));
        }
        if let Some(mesh) = node.mesh {
            let parts = lookup(meshes, "meshes", mesh, &place)?;
            model.objects.extend(parts.iter().map(|&(mesh, material)| Object::new(mesh, material, model_from_node)));
        }
        if let Some(json::NodeLight { light }) = node.extensions.punctual {
            let converted = convert_light(lookup(&document.extensions.punctual.lights, "lights", light, &place)?);
            converted.check().map_err(|problem| Fault::new(format!("lights[{light}]"), problem))?;
            model.lights.push(placed_light(&converted, &model_from_node));
        }
        if let Some(camera) = node.camera {
            let source = lookup(&document.cameras, "cameras", camera, &place)?;
            let converted =
                convert_camera(source).map_err(|problem| Fault::new(format!("cameras[{camera}]"), problem))?;
            let name = node.name.clone().or(source.name.clone()).unwrap_or_else(|| format!("camera{camera}"));
            cameras.push((camera, (name, placed_camera(&converted, &model_from_node))));
        }
        stack.extend(node.children.iter().rev().map(|&child| (child, model_from_node, place.clone())));
    }
    cameras.sort_by_key(|(index, _)| *index);
    model.cameras = cameras.into_iter().map(|(_, named)| named).collect();
    Ok(model)
}

/// The default scene's nodes; with no scene at all, every node that has no parent.
fn roots(document: &json::Document) -> Result<Vec<usize>, Fault> {
    if document.scenes.is_empty() {
        let children: std::collections::HashSet<_> = document.nodes.iter().flat_map(|node| &node.children).collect();
        return Ok((0..document.nodes.len()).filter(|index| !children.contains(index)).collect());
    }
    Ok(lookup(&document.scenes, "scenes", document.scene.unwrap_or(0), "scene")?.nodes.clone())
}

fn parent_from_node(node: &json::Node) -> Affine3A {
    if let Some(columns) = &node.matrix {
        return Affine3A::from_mat4(Mat4::from_cols_array(columns));
    }
    let rotation = Quat::from_vec4(node.rotation.map_or(Vec4::W, Vec4::from).normalize_or(Vec4::W));
    Affine3A::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from),
        rotation,
        node.translation.into(),
    )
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
        model_node: Some(0),
        ..Light::new(kind, Vec3::ZERO, light.intensity.unwrap_or(1.0))
    }
}

fn convert_camera(camera: &json::Camera) -> Result<Camera, &'static str> {
    let (projection, near, far) = match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => (Projection::Perspective { fov_y_degrees: lens.yfov.to_degrees() }, lens.znear, lens.zfar),
        (_, Some(lens)) => (Projection::Orthographic { height: 2.0 * lens.ymag.abs() }, lens.znear, Some(lens.zfar)),
        _ => return Err("it is neither perspective nor orthographic"),
    };
    let far = far.filter(|&far| far <= 1e12);
    let converted = Camera { projection, near, far: far.unwrap_or(1e12), ..Camera::default() };
    converted.check().map(|()| Camera { far: far.unwrap_or(f32::INFINITY), ..converted })
}
