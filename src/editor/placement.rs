//! Moving, turning and scaling an item in the world, as changes to its keys.

use super::document::{self, Changes, Location, as_number, number, precise_vector, vector};
use super::{EditError, Editor};
use crate::geometry::{Aabb, Cone, OrientedBox, Sphere, Volume};
use crate::import::{Address, ItemKind};
use crate::render::Renderer;
use crate::scene::origin::as_written;
use crate::scene::{Light, LightKind, precise_rotation_from_degrees, rotation_from_degrees};
use glam::{Affine3A, DAffine3, DVec3, EulerRot, Mat3, Quat, Vec3};

/// An item as it stood when a drag began. Every step of the drag starts from here, so that errors do not add up.
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    address: Address,
    /// In the world: the point that turning and scaling leave in place, and the axes that scaling follows.
    pub pivot: Vec3,
    pub axes: Quat,
    /// For directions. The keys are in the owner's space: that of the model which the item belongs to, or the file's.
    world_from_owner: Mat3,
    pivot_in_owner: DVec3,
    pub(super) position: DVec3,
    pub(super) rotation_degrees: Vec3,
    /// A scale, a box's size, or a light's range on every axis.
    pub(super) extent: Vec3,
    /// For a light that has one.
    pub(super) direction: Option<Vec3>,
    /// For a rectangle or a light with a profile, which can also be turned about its direction.
    pub(super) up: Option<Vec3>,
}

/// In the world, about the handle's pivot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Movement {
    Move(Vec3),
    Turn(Quat),
    /// A factor along each of the handle's axes.
    Scale(Vec3),
}

/// Rounds to significant digits, so that the file stays readable.
pub fn tidy(value: f32, digits: usize) -> f32 {
    format!("{value:.*e}", digits - 1).parse::<f32>().unwrap_or(value) + 0.0
}

/// The same for a vector, whose components that are only rounding noise become zero.
fn tidy_vector(vector: Vec3) -> Vec3 {
    vector.map(|value| if value.abs() < 1e-6 * vector.abs().max_element() { 0.0 } else { tidy(value, 7) })
}

/// The same for a position, which keeps tenths of a millimetre however far out it is.
fn tidy_position(position: DVec3) -> DVec3 {
    if position.abs().max_element() < 1000.0 {
        return as_written(tidy_vector(position.as_vec3()));
    }
    (1e4 * position).round() / 1e4
}

/// A light has one range, whichever arm was dragged.
fn strongest(factors: Vec3) -> f32 {
    factors[(factors - 1.0).abs().max_position()]
}

/// As a scene file writes a rotation.
pub fn degrees_of(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.as_dquat().normalize().to_euler(EulerRot::YXZ);
    glam::DVec3::new(x, y, z).map(|radians| (1e3 * radians.to_degrees()).round() / 1e3 + 0.0).as_vec3()
}

impl Editor {
    /// None if the item is not in the scene, or is a material, which has no place.
    pub fn handle(&mut self, renderer: &Renderer, address: Address) -> Option<Handle> {
        let (live, world_from_owner) = (renderer.live_scene(), self.source.world_from_owner(address));
        let scene = live.scene();
        let ids = self.source.items_moving_with(address);
        let owner_from_world = world_from_owner.inverse();
        let brush = self.source.brush_at(address);
        let first = brush.map(|brush| brush as u32).or(ids.first().copied())?;
        let still = Handle {
            address,
            pivot: Vec3::ZERO,
            axes: Quat::IDENTITY,
            world_from_owner: world_from_owner.matrix3.as_mat3(),
            pivot_in_owner: DVec3::ZERO,
            position: DVec3::ZERO,
            rotation_degrees: Vec3::ZERO,
            extent: Vec3::ONE,
            direction: None,
            up: None,
        };
        let mut handle = match address.kind() {
            _ if matches!(address, Address::Material { .. }) => return None,
            ItemKind::Object if brush.is_none() => {
                let bounds: Aabb = ids.iter().map(|&id| live.object_bounds(id)).filter(Aabb::is_valid).collect();
                let origin = scene.objects[first as usize].world_from_mesh.translation.into();
                Handle { pivot: if bounds.is_valid() { bounds.center() } else { origin }, ..still }
            }
            ItemKind::Light => {
                let light = live.light(first);
                let direction =
                    owner_from_world.as_affine3a().transform_vector3(light.direction).normalize_or(Vec3::NEG_Y);
                let has_up = matches!(light.kind, LightKind::Rect { .. }) || light.profile.is_some();
                let at_rest = Light { motion: None, ..light };
                let up = owner_from_world.as_affine3a().transform_vector3(at_rest.axes_at(0.0).y_axis);
                Handle {
                    up: has_up.then(|| up.normalize_or(Vec3::Y)),
                    pivot: light.position_at(live.seconds()),
                    position: owner_from_world.transform_point3(light.position.as_dvec3()),
                    extent: Vec3::splat(light.range.unwrap_or_default()),
                    direction: light.is_aimed().then_some(direction),
                    ..still
                }
            }
            kind => {
                let volume = match kind {
                    ItemKind::Decal => scene.decals[first as usize].volume,
                    ItemKind::Probe => scene.probes[first as usize].volume,
                    _ => scene.brushes[first as usize].volume,
                };
                let position = owner_from_world.transform_point3(volume.center.as_dvec3());
                let rotation_degrees = degrees_of(volume.rotation);
                Handle { pivot: volume.center, position, rotation_degrees, extent: volume.size, ..still }
            }
        };
        // What the file spells out is shown as it is written.
        let location = Location::of(address, &self.source);
        if let Some(table) = location.and_then(|location| self.document().ok()?.table(location)) {
            let read = |key: &str| {
                let value = document::get(table, key)?;
                let components = value.as_array().map(|array| array.iter().filter_map(as_number).collect::<Vec<_>>());
                as_number(value)
                    .map(DVec3::splat)
                    .or(components.filter(|list| list.len() == 3).map(|list| DVec3::from_slice(&list)))
            };
            handle.position = read("position").unwrap_or(handle.position);
            let read = |key: &str| read(key).map(|vector| vector.as_vec3());
            handle.rotation_degrees = read("rotation").unwrap_or(handle.rotation_degrees);
            handle.extent = read("scale").unwrap_or(handle.extent);
            handle.direction = handle.direction.map(|direction| read("direction").unwrap_or(direction));
        }
        handle.pivot_in_owner = owner_from_world.transform_point3(handle.pivot.as_dvec3());
        handle.axes = handle.owner_rotation() * rotation_from_degrees(handle.rotation_degrees);
        Some(handle).filter(|handle| handle.pivot.is_finite() && handle.axes.is_finite() && handle.position.is_finite())
    }

    /// One step of a drag. Every selected item makes the same movement, each about its own pivot.
    pub fn apply(&mut self, renderer: &mut Renderer, handle: &Handle, movement: Movement) -> Result<(), EditError> {
        let handles = self.dragged_along.take().unwrap_or_else(|| {
            if !self.selection.all().contains(&handle.address) {
                return vec![*handle];
            }
            let moved = self.selection.outermost(&self.source).into_iter();
            moved
                .filter_map(
                    |address| if address == handle.address { Some(*handle) } else { self.handle(renderer, address) },
                )
                .collect()
        });
        // The held handle may be newer than the list.
        let moved = handles.iter().map(|listed| if listed.address == handle.address { handle } else { listed });
        let changes = moved.map(|handle| (handle.address, handle.changes_for(movement))).collect();
        self.dragged_along = Some(handles);
        self.set(renderer, changes)
    }
}

impl Handle {
    pub(super) fn changes_for(&self, movement: Movement) -> Changes {
        let kind = self.address.kind();
        let pivot = self.pivot_in_owner;
        let owner_from_world = Affine3A::from_mat3(self.world_from_owner.inverse());
        let rotation = precise_rotation_from_degrees(self.rotation_degrees);
        // Only an object's pivot can lie away from its position. It may lie so far away that the position must follow
        // the rotation and the scale as they are written, after rounding.
        let position = |about_pivot: &dyn Fn(DVec3) -> DVec3| {
            let moved = pivot + about_pivot(self.position - pivot);
            let tolerance = 1e-5 * (1.0 + f64::from(self.pivot.length()));
            let has_moved = kind == ItemKind::Object && moved.distance(self.position) > tolerance;
            has_moved.then(|| ("position", precise_vector(tidy_position(moved))))
        };
        let values = match movement {
            Movement::Move(shift) => {
                let moved = self.position + owner_from_world.transform_vector3(shift).as_dvec3();
                [Some(("position", precise_vector(tidy_position(moved)))), None]
            }
            Movement::Turn(in_world) => {
                // A mirror reverses the sense of a turn.
                let (axis, radians) = in_world.to_axis_angle();
                let sense = owner_from_world.matrix3.determinant().signum();
                let turn =
                    Quat::from_axis_angle(owner_from_world.transform_vector3(axis).normalize_or(axis), sense * radians);
                let degrees = degrees_of(turn * rotation.as_quat());
                let turned = match kind {
                    ItemKind::Light => {
                        self.direction.map(|direction| ("direction", vector(tidy_vector(turn * direction))))
                    }
                    _ => Some(("rotation", vector(degrees))),
                };
                let written_turn = precise_rotation_from_degrees(degrees) * rotation.inverse();
                let turned_up = self.up.map(|up| ("up", vector(tidy_vector(turn * up))));
                [turned, turned_up.or_else(|| position(&|offset| written_turn * offset))]
            }
            Movement::Scale(factors) => {
                let extent = (self.extent * factors).map(|side| tidy(side, 5));
                let scaled = match kind {
                    ItemKind::Light => ("range", number(tidy(self.extent.x * strongest(factors), 4))),
                    ItemKind::Object if !self.address.is_brush() => ("scale", vector(extent)),
                    _ => ("size", vector(extent)),
                };
                let ratios = as_written(extent) / as_written(self.extent);
                let written_factors = if ratios.is_finite() { ratios } else { factors.as_dvec3() };
                [Some(scaled), position(&|offset| rotation * (written_factors * (rotation.inverse() * offset)))]
            }
        };
        values.into_iter().flatten().map(|(key, value)| (key, Some(value))).collect()
    }

    /// The place of a copy that is shifted in the world. A copy follows no node, so its keys must hold what the item
    /// has `inherited` from those above it.
    pub(super) fn keys_of_copy(&self, inherited: DAffine3, shift: Vec3) -> Changes {
        if inherited == DAffine3::IDENTITY {
            return self.changes_for(Movement::Move(shift));
        }
        let shift_in_owner = (self.world_from_owner.inverse() * shift).as_dvec3();
        let mut position = inherited.transform_point3(self.position + shift_in_owner);
        let turned = |direction: Vec3| vector(tidy_vector(inherited.transform_vector3(direction.as_dvec3()).as_vec3()));
        let mut keys = Vec::new();
        keys.extend(self.direction.map(|direction| ("direction", turned(direction))));
        keys.extend(self.up.map(|up| ("up", turned(up))));
        if self.address.kind() == ItemKind::Object {
            let linear = |scale: Vec3, degrees: Vec3| {
                DAffine3::from_scale_rotation_translation(
                    as_written(scale),
                    precise_rotation_from_degrees(degrees),
                    DVec3::ZERO,
                )
            };
            let own = linear(self.extent, self.rotation_degrees);
            let (scale, rotation, _) = (inherited * own).to_scale_rotation_translation();
            let scale = scale.as_vec3().map(|side| tidy(side, 5));
            let degrees = degrees_of(rotation.as_quat());
            keys.extend([("rotation", vector(degrees)), ("scale", vector(scale))]);

            // The part may lie far from its model's origin, so the position makes up for the rounding of those two.
            let pivot_in_part = own.inverse().transform_vector3(self.pivot_in_owner - self.position);
            let error = (inherited * own).transform_vector3(pivot_in_part)
                - linear(scale, degrees).transform_vector3(pivot_in_part);
            if error.is_finite() {
                position += error;
            }
        }
        keys.push(("position", precise_vector(tidy_position(position))));
        keys.into_iter().map(|(key, value)| (key, Some(value))).collect()
    }

    /// Roughly where a movement would take an outline of the item, which is centred on the pivot.
    pub fn preview(&self, volume: Volume, movement: Movement) -> Volume {
        let (shift, turn, factors) = match movement {
            Movement::Move(shift) => (shift, Quat::IDENTITY, Vec3::ONE),
            Movement::Turn(turn) => (Vec3::ZERO, turn, Vec3::ONE),
            Movement::Scale(factors) => (Vec3::ZERO, Quat::IDENTITY, factors),
        };
        match volume {
            Volume::Sphere(Sphere { center, radius }) => {
                Volume::Sphere(Sphere { center: center + shift, radius: radius * strongest(factors) })
            }
            Volume::Cone(cone) => Volume::Cone(Cone {
                apex: cone.apex + shift,
                axis: turn * cone.axis,
                range: cone.range * strongest(factors),
                ..cone
            }),
            Volume::Box(OrientedBox { center, rotation, size }) => {
                Volume::Box(OrientedBox { center: center + shift, rotation: turn * rotation, size: size * factors })
            }
        }
    }

    fn owner_rotation(&self) -> Quat {
        Affine3A::from_mat3(self.world_from_owner).to_scale_rotation_translation().1.normalize()
    }
}
