//! Animations, with `KHR_animation_pointer`. A core channel is read as the pointer that it stands for.

use super::container::Container;
use super::json::{self, Whole};
use super::materials::Materials;
use super::{lookup, properties};
use crate::geometry::Projection;
use crate::import::Fault;
use crate::import::reading::Reading;
use crate::scene::animation::{Channel, Clip, Interpolation, NodeProperty, Pose, Target, unit_rotation};
use crate::scene::{Camera, Light, LightKind};
use glam::{Vec4, Vec4Swizzles};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

fn accessors_in_use(document: &json::Document) -> BTreeSet<Whole> {
    document
        .animations
        .iter()
        .flat_map(|animation| &animation.samplers)
        .flat_map(|keys| [keys.input, keys.output])
        .collect()
}

pub fn estimated_bytes(document: &json::Document) -> Result<u64, Fault> {
    let bytes = |accessor| document.shape_of(accessor, "animations").map(|(count, width)| 4 * count * width);
    accessors_in_use(document).into_iter().map(bytes).sum()
}

/// What a pointer leads to.
enum Resolved {
    /// With the number of components that its keys must have, unless any will do.
    Value(Target, Option<usize>),
    /// Something that does not show.
    Unseen,
    Unsupported,
}

/// `rest` has a surface for each of `materials`, in order.
pub fn read(
    container: &Container,
    materials: &Materials,
    rest: &mut Pose,
    reading: &mut Reading,
) -> Result<Vec<Clip>, Fault> {
    let document = container.document;
    let surfaces = materials.keys().enumerate().filter_map(|(surface, index)| Some(((*index)?, surface))).collect();
    let mut keyframes = Keyframes { container, numbers: HashMap::new(), in_order: HashSet::new() };
    let (mut clips, mut played, mut warned) = (Vec::new(), HashSet::new(), HashSet::new());
    for (index, animation) in document.animations.iter().enumerate() {
        let (mut channels, mut pointers, mut seconds) = (Vec::new(), Vec::new(), 0.0);
        for (number, stated) in animation.channels.iter().enumerate() {
            let place = format!("animations[{index}].channels[{number}]");
            let keys = lookup(&animation.samplers, "samplers", stated.sampler, &place)?;
            let key_seconds = keyframes.seconds(keys.input, &place)?;
            seconds = key_seconds.last().map_or(seconds, |last| last.max(seconds));
            let Some(pointer) = pointer_of(&stated.target).filter(|_| !key_seconds.is_empty()) else { continue };
            match resolve(document, &pointer, &surfaces, rest, &place)? {
                Resolved::Value(target, width) => {
                    channels.push(keyframes.channel(target, width, keys, key_seconds, &place)?);
                    pointers.push(pointer);
                }
                Resolved::Unseen => {}
                // An extension that is ignored has had its warning.
                Resolved::Unsupported
                    if reading.unsupported_extensions.iter().take(64).any(|name| pointer.contains(name)) => {}
                Resolved::Unsupported => {
                    if warned.insert(pointer.replace(|c: char| c.is_ascii_digit(), "")) {
                        reading.warn(place, format!("`{pointer}` cannot be animated, and keeps its value"));
                    }
                }
            }
        }
        let is_automatic = !pointers.iter().any(|pointer| played.contains(pointer));
        played.extend(pointers.into_iter().filter(|_| is_automatic));
        let name = animation.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("clip{index}"));
        clips.push(Clip { name, seconds, channels, is_automatic });
    }
    Ok(clips)
}

/// None for a channel with no target, which glTF says to ignore.
fn pointer_of(target: &json::Target) -> Option<String> {
    let stated = target.extensions.pointer.as_ref().map(|extension| extension.pointer.clone());
    stated.or_else(|| Some(format!("/nodes/{}/{}", target.node?, target.path.to_lowercase())))
}

/// Reads each accessor once, however many channels share it.
struct Keyframes<'a> {
    container: &'a Container<'a>,
    numbers: HashMap<Whole, Arc<[f32]>>,
    in_order: HashSet<Whole>,
}

impl Keyframes<'_> {
    fn numbers(&mut self, index: Whole, user: &str) -> Result<Arc<[f32]>, Fault> {
        if !self.numbers.contains_key(&index) {
            self.numbers.insert(index, self.container.accessor(index, user)?.numbers()?.into());
        }
        Ok(self.numbers[&index].clone())
    }

    fn seconds(&mut self, index: Whole, user: &str) -> Result<Arc<[f32]>, Fault> {
        let seconds = self.numbers(index, user)?;
        if self.in_order.insert(index) && !seconds.is_sorted() {
            return Err(Fault::new(format!("accessors[{index}]"), format!("the key times of {user} run backward")));
        }
        Ok(seconds)
    }

    fn channel(
        &mut self,
        target: Target,
        width: Option<usize>,
        keys: &json::Keys,
        key_seconds: Arc<[f32]>,
        place: &str,
    ) -> Result<Channel, Fault> {
        let interpolation = match keys.interpolation {
            None | Some(json::Interpolation::Linear) => Interpolation::Linear,
            Some(json::Interpolation::Step) => Interpolation::Step,
            Some(json::Interpolation::Cubic) => Interpolation::Cubic,
        };
        let (numbers, values) = (self.numbers(keys.output, place)?, key_seconds.len() * interpolation.values_per_key());
        let stated_width = self.container.document.shape_of(keys.output, place)?.1 as usize;
        if let Some(width) = width.filter(|&width| width != stated_width && width.min(stated_width) != 3) {
            return Err(Fault::new(
                place,
                format!("its values have {stated_width} components, and its target has {width}"),
            ));
        }
        let width = if width.is_some() { stated_width } else { (numbers.len() / values).max(1) };
        if numbers.len() < values * width {
            let problem =
                format!("its keys need {values} values, but accessors[{}] has {}", keys.output, numbers.len() / width);
            return Err(Fault::new(place, problem));
        }
        Ok(Channel { target, interpolation, key_seconds, numbers, width })
    }
}

fn resolve(
    document: &json::Document,
    pointer: &str,
    surfaces: &HashMap<Whole, usize>,
    rest: &mut Pose,
    place: &str,
) -> Result<Resolved, Fault> {
    let within = |list: &str| {
        let (index, property) = pointer.strip_prefix(list)?.split_once('/')?;
        Some((Whole(index.parse().ok()?), property))
    };
    let value = |found: Option<(Target, usize)>| {
        found.map_or(Resolved::Unsupported, |(target, width)| Resolved::Value(target, Some(width)))
    };
    Ok(if let Some((index, property)) = within("/nodes/") {
        lookup(&document.nodes, "nodes", index, place)?;
        resolve_in_node(index.0, property, rest)
    } else if let Some((index, property)) = within("/materials/") {
        lookup(&document.materials, "materials", index, place)?;
        let Some(&surface) = surfaces.get(&index) else { return Ok(Resolved::Unseen) };
        let found = properties::factors(&rest.surfaces[surface]).into_iter().find(|(own, ..)| own[1..] == *property);
        value(found.map(|(_, width, factor)| (Target::Surface(surface, factor), width)))
    } else if let Some((index, property)) = within("/extensions/KHR_lights_punctual/lights/") {
        lookup(&rest.lights, "lights", index, place)?;
        value(light_setter(property).map(|set| (Target::Light(index.0, set), if property == "color" { 3 } else { 1 })))
    } else if let Some((index, property)) = within("/cameras/") {
        lookup(&rest.lenses, "cameras", index, place)?;
        // The picture's own shape decides these.
        if matches!(property, "perspective/aspectRatio" | "orthographic/xmag") {
            return Ok(Resolved::Unseen);
        }
        value(lens_setter(property).map(|set| (Target::Lens(index.0, set), 1)))
    } else {
        Resolved::Unsupported
    })
}

fn resolve_in_node(index: usize, property: &str, rest: &mut Pose) -> Resolved {
    let (property, width) = match property {
        "translation" => (NodeProperty::Translation, Some(3)),
        "rotation" => (NodeProperty::Rotation, Some(4)),
        "scale" => (NodeProperty::Scale, Some(3)),
        "extensions/KHR_node_visibility/visible" => (NodeProperty::Visibility, Some(1)),
        "weights" => (NodeProperty::Weights(0), None),
        _ => match property.strip_prefix("weights/").and_then(|number| number.parse().ok()) {
            Some(weight) => (NodeProperty::Weights(weight), Some(1)),
            None => return Resolved::Unsupported,
        },
    };
    // glTF forbids animating a node that has a matrix, but exporters do it.
    let (node, moves) = (&mut rest.nodes[index], width >= Some(3));
    if let Some(matrix) = node.matrix.take_if(|_| moves) {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        (node.scale, node.rotation, node.translation) = (scale, unit_rotation(rotation.into()), translation);
    }
    Resolved::Value(Target::Node(index, property), width)
}

fn light_setter(property: &str) -> Option<fn(&mut Light, Vec4)> {
    Some(match property {
        "color" => |light, value| light.color = value.xyz(),
        "intensity" => |light, value| light.intensity = value.x,
        "range" => |light, value| light.range = Some(value.x),
        "spot/innerConeAngle" => |light, value| {
            if let LightKind::Spot { inner_degrees, .. } = &mut light.kind {
                *inner_degrees = value.x.to_degrees();
            }
        },
        "spot/outerConeAngle" => |light, value| {
            if let LightKind::Spot { outer_degrees, .. } = &mut light.kind {
                *outer_degrees = value.x.to_degrees();
            }
        },
        _ => return None,
    })
}

fn lens_setter(property: &str) -> Option<fn(&mut Camera, Vec4)> {
    Some(match property {
        "perspective/yfov" => {
            |lens, value| lens.projection = Projection::Perspective { fov_y_degrees: value.x.to_degrees() }
        }
        "orthographic/ymag" => |lens, value| lens.projection = Projection::Orthographic { height: 2.0 * value.x.abs() },
        "perspective/znear" | "orthographic/znear" => |lens, value| lens.near = value.x,
        "perspective/zfar" | "orthographic/zfar" => |lens, value| lens.far = value.x,
        _ => return None,
    })
}
