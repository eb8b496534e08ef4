use super::VolumeKind;
use super::trees::Trees;
use crate::geometry::{Aabb, Volume};
use crate::spatial::SpatialError;
use glam::{Vec3, Vec4};

/// The volumes of a scene, as the cluster builder wants them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Volumes {
    /// Point and spot lights.
    pub lights: VolumeSet,
    /// Decals.
    pub decals: VolumeSet,
    /// Reflection probes.
    pub probes: VolumeSet,
}

impl Volumes {
    /// The set of one kind.
    pub fn of(&self, kind: VolumeKind) -> &VolumeSet {
        [&self.lights, &self.decals, &self.probes][kind as usize]
    }

    pub(super) fn each_mut(&mut self) -> [&mut VolumeSet; 3] {
        [&mut self.lights, &mut self.decals, &mut self.probes]
    }
}

/// Which of a set's two trees a volume goes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mobility {
    /// Costs nothing from frame to frame. Changing it rebuilds the trees.
    Still,
    /// Checked every frame, and cheap to move.
    Moving,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ShapeKind {
    Sphere,
    Cone,
    Box,
}

impl ShapeKind {
    pub const ALL: [Self; 3] = [Self::Sphere, Self::Cone, Self::Box];
}

/// Numbered volumes of one kind, with the trees that find them.
#[derive(Clone, Debug, Default)]
pub struct VolumeSet {
    /// For each volume, the centre and radius of a ball around it. A cone's is centred on its apex.
    pub(super) balls: Vec<[f32; 4]>,
    /// For each volume, where its records start in `details`.
    pub(super) first_detail: Vec<u32>,
    /// A cone has `[axis, sin]` and `[cos, 0, 0, 0]`; a box has its three half-axes.
    pub(super) details: Vec<[f32; 4]>,
    /// For each shape, one bit for each volume.
    pub(super) members: [Vec<u64>; 3],
    entries: Vec<Entry>,
    pub(super) trees: Trees,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    shape: Option<ShapeKind>,
    mobility: Mobility,
}

impl VolumeSet {
    /// Adds a volume and returns its number, counted from 0. `None` uses up a number, and is never listed.
    pub fn push(&mut self, volume: Option<Volume>, mobility: Mobility) -> Result<u32, SpatialError> {
        let id = self.entries.len() as u32;
        check(id, volume)?;
        self.entries.push(Entry { shape: None, mobility });
        self.balls.push([0.0; 4]);
        self.first_detail.push(0);
        self.members.iter_mut().for_each(|bits| bits.resize(self.entries.len().div_ceil(64), 0));
        self.set(id, volume).map(|()| id)
    }

    /// Replaces a volume, or removes it with `None`.
    pub fn set(&mut self, id: u32, volume: Option<Volume>) -> Result<(), SpatialError> {
        let (index, old) = (id as usize, *self.entries.get(id as usize).ok_or(SpatialError::UnknownItem(id))?);
        check(id, volume)?;
        let mut details = [[0.0; 4]; 3];
        let (shape, ball, detail_count) = match volume {
            None => (None, Vec4::from(self.balls[index]), 0),
            Some(Volume::Sphere(sphere)) => (Some(ShapeKind::Sphere), sphere.center.extend(sphere.radius), 0),
            Some(Volume::Cone(cone)) => {
                let (sin, cos) = cone.half_angle_radians.sin_cos();
                (details[0], details[1][0]) = (cone.axis.extend(sin).into(), cos);
                (Some(ShapeKind::Cone), cone.apex.extend(cone.range), 2)
            }
            Some(Volume::Box(shape)) => {
                details = [0, 1, 2].map(|axis| shape.half_axes().col(axis).extend(0.0).into());
                (Some(ShapeKind::Box), shape.center.extend(0.5 * shape.size.length()), 3)
            }
        };
        if shape != old.shape {
            self.first_detail[index] = self.details.len() as u32;
            self.details.extend(&details[..detail_count]);
            for (kind, bits) in ShapeKind::ALL.into_iter().zip(&mut self.members) {
                bits[index / 64] =
                    bits[index / 64] & !(1 << (index % 64)) | u64::from(shape == Some(kind)) << (index % 64);
            }
        }
        self.details[self.first_detail[index] as usize..][..detail_count].copy_from_slice(&details[..detail_count]);
        self.balls[index] = ball.into();
        self.entries[index].shape = shape;
        // A removed volume may stay in its tree: it is no longer a member of any shape.
        self.trees.is_stale |= shape.is_some() && (old.mobility == Mobility::Still || old.shape.is_none());
        Ok(())
    }

    /// Moves a volume's centre, or a cone's apex. Quicker than [`VolumeSet::set`].
    #[inline]
    pub fn move_to(&mut self, id: u32, position: Vec3) -> Result<(), SpatialError> {
        let entry = self.entries.get(id as usize).ok_or(SpatialError::UnknownItem(id))?;
        if !is_in_reach(&Aabb { min: position, max: position }) {
            return Err(SpatialError::InvalidBounds(id));
        }
        self.trees.is_stale |= entry.mobility == Mobility::Still;
        position.write_to_slice(&mut self.balls[id as usize]);
        Ok(())
    }

    pub(crate) fn position(&self, id: u32) -> Vec3 {
        Vec3::from_slice(&self.balls[id as usize])
    }

    /// A box and a ball around a volume, unless there is none of that number.
    #[inline]
    pub(crate) fn extent(&self, id: u32) -> Option<(Aabb, Vec4)> {
        let shape = self.entries.get(id as usize)?.shape?;
        Some((self.bounds(id as usize, Some(shape)), self.balls[id as usize].into()))
    }

    /// How many numbers are in use.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether nothing has been added.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Calls `visit` with the box and the depth of every node of both trees, as the last build left them.
    pub fn for_each_tree_node(&self, visit: impl FnMut(Aabb, u32)) {
        self.trees.for_each_node(visit);
    }

    /// How many times the tree of moving volumes has been rebuilt because it had degraded.
    pub fn rebuild_count(&self) -> usize {
        self.trees.rebuild_count
    }

    /// Builds both trees anew if a volume was added, or a still one changed.
    pub(super) fn rebuild_trees_if_stale(&mut self) {
        if self.trees.is_stale {
            let with = |mobility| {
                (0..).zip(&self.entries).filter(move |(_, entry)| entry.mobility == mobility && entry.shape.is_some())
            };
            let still = with(Mobility::Still).map(|(id, entry)| (id, self.bounds(id as usize, entry.shape)));
            self.trees = Trees::new(still, with(Mobility::Moving).map(|(id, _)| id).collect(), &self.balls);
        }
    }

    fn bounds(&self, index: usize, shape: Option<ShapeKind>) -> Aabb {
        let detail = |record: usize| Vec4::from(self.details[self.first_detail[index] as usize + record]);
        let (center, radius) = (Vec3::from_slice(&self.balls[index]), self.balls[index][3]);
        match shape {
            Some(ShapeKind::Cone) => {
                crate::geometry::cone_bounds(center, radius, detail(0).truncate(), (detail(0).w, detail(1).x))
            }
            Some(ShapeKind::Box) => {
                Aabb::around(center, (detail(0).abs() + detail(1).abs() + detail(2).abs()).truncate())
            }
            _ => Aabb::around(center, Vec3::splat(radius)),
        }
    }
}

/// Beyond this, the products in the rasterizer could overflow.
#[inline]
fn is_in_reach(bounds: &Aabb) -> bool {
    Aabb::around(Vec3::ZERO, Vec3::splat(1e10)).contains(bounds) && bounds.min.cmple(bounds.max).all()
}

fn check(id: u32, volume: Option<Volume>) -> Result<(), SpatialError> {
    let is_sound = |volume: Volume| match volume {
        Volume::Cone(cone) if !cone.axis.is_normalized() => false,
        Volume::Cone(cone) if !(0.0..=90f32.to_radians()).contains(&cone.half_angle_radians) => false,
        _ => is_in_reach(&volume.bounds()),
    };
    if volume.is_none_or(is_sound) { Ok(()) } else { Err(SpatialError::InvalidBounds(id)) }
}
