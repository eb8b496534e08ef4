//! The builder's input: each light, decal and probe as a sphere, a cone or a box, stored for loading eight at a time.

use super::lists::VolumeKind;
use super::threading::Team;
use super::trees::Trees;
use crate::geometry::{Aabb, Frustum, Volume, cone_bounds};
use crate::spatial::SpatialError;
use glam::{Vec3, Vec4};

/// Beyond this distance from the origin, the products in the rasterizer could overflow.
const MAX_COORDINATE: f32 = 1e10;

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

/// Volumes are processed shape by shape, so that all eight SIMD lanes run the same code.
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
    /// For each volume, `[x, y, z, radius]` of a sphere around it. A cone's is centred on its apex.
    bounding_spheres: Vec<[f32; 4]>,
    /// For each volume, where its records start in `details`.
    first_detail: Vec<u32>,
    /// What a shape needs besides its bounding sphere. A sphere has no record here.
    ///
    /// ```text
    /// cone   | axis x, y, z, tan(half-angle / 2) |
    /// box    | first half-axis x, y, z, 0    | second half-axis, 0      | third half-axis, 0 |
    /// ```
    details: Vec<[f32; 4]>,
    /// For each shape, one bit for each volume, set if the volume has that shape.
    shape_bits: [Vec<u64>; 3],
    entries: Vec<Entry>,
    trees: Trees,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// None for a number that has no volume.
    shape: Option<ShapeKind>,
    mobility: Mobility,
}

/// One volume, in the records that a [`VolumeSet`] stores.
struct Records {
    shape: ShapeKind,
    bounding_sphere: Vec4,
    details: [[f32; 4]; 3],
    detail_count: usize,
}

impl Records {
    #[inline]
    fn of(volume: Volume) -> Self {
        match volume {
            Volume::Sphere(sphere) => Self {
                shape: ShapeKind::Sphere,
                bounding_sphere: sphere.center.extend(sphere.radius),
                details: [[0.0; 4]; 3],
                detail_count: 0,
            },
            Volume::Cone(cone) => {
                // This one number gives both the sine and the cosine, and keeps the sine of a narrow cone precise.
                let half_tangent = (0.5 * cone.half_angle_radians).tan();
                Self {
                    shape: ShapeKind::Cone,
                    bounding_sphere: cone.apex.extend(cone.range),
                    details: [cone.axis.normalize().extend(half_tangent).into(), [0.0; 4], [0.0; 4]],
                    detail_count: 1,
                }
            }
            Volume::Box(oriented) => Self {
                shape: ShapeKind::Box,
                bounding_sphere: oriented.center.extend(0.5 * oriented.size.length()),
                details: [0, 1, 2].map(|axis| oriented.half_axes().col(axis).extend(0.0).into()),
                detail_count: 3,
            },
        }
    }
}

impl VolumeSet {
    /// Adds a volume and returns its number, counted from 0. `None` uses up a number, and is never listed.
    pub fn push(&mut self, volume: Option<Volume>, mobility: Mobility) -> Result<u32, SpatialError> {
        let id = self.entries.len() as u32;
        check(id, volume)?;
        self.entries.push(Entry { shape: None, mobility });
        self.bounding_spheres.push([0.0; 4]);
        self.first_detail.push(0);
        for bits in &mut self.shape_bits {
            bits.resize(self.entries.len().div_ceil(64), 0);
        }
        self.set(id, volume)?;
        Ok(id)
    }

    /// Replaces a volume, or removes it with `None`.
    pub fn set(&mut self, id: u32, volume: Option<Volume>) -> Result<(), SpatialError> {
        let index = id as usize;
        let old = *self.entries.get(index).ok_or(SpatialError::UnknownItem(id))?;
        check(id, volume)?;
        let Some(volume) = volume else {
            // A removed volume may stay in its tree: it has no shape, so the sift passes over it.
            self.set_shape(index, None);
            return Ok(());
        };

        let records = Records::of(volume);
        let details = &records.details[..records.detail_count];
        if old.shape == Some(records.shape) {
            let start = self.first_detail[index] as usize;
            self.details[start..start + details.len()].copy_from_slice(details);
        } else {
            self.first_detail[index] = self.details.len() as u32;
            self.details.extend(details);
            self.set_shape(index, Some(records.shape));
        }
        self.bounding_spheres[index] = records.bounding_sphere.into();
        if old.mobility == Mobility::Still || old.shape.is_none() {
            self.trees.mark_stale();
        }
        Ok(())
    }

    /// Makes a volume [`Mobility::Moving`], without rebuilding the trees for it alone.
    pub(crate) fn let_move(&mut self, id: u32) {
        let entry = &mut self.entries[id as usize];
        if entry.mobility == Mobility::Still {
            entry.mobility = Mobility::Moving;
            self.trees.add_stray(id);
        }
    }

    fn set_shape(&mut self, index: usize, shape: Option<ShapeKind>) {
        self.entries[index].shape = shape;
        let word = index / 64;
        let bit = 1 << (index % 64);
        for bits in &mut self.shape_bits {
            bits[word] &= !bit;
        }
        if let Some(shape) = shape {
            self.shape_bits[shape as usize][word] |= bit;
        }
    }

    /// Moves a volume's centre, or a cone's apex. Quicker than [`VolumeSet::set`].
    #[inline]
    pub fn move_to(&mut self, id: u32, position: Vec3) -> Result<(), SpatialError> {
        let entry = self.entries.get(id as usize).ok_or(SpatialError::UnknownItem(id))?;
        if !is_in_range(&Aabb { min: position, max: position }) {
            return Err(SpatialError::InvalidBounds(id));
        }
        if entry.mobility == Mobility::Still {
            self.trees.mark_stale();
        }
        position.write_to_slice(&mut self.bounding_spheres[id as usize]);
        Ok(())
    }

    /// A volume's centre, or a cone's apex.
    pub(crate) fn position(&self, id: u32) -> Vec3 {
        Vec3::from_slice(&self.bounding_spheres[id as usize])
    }

    /// A volume's bounding box, and its bounding sphere as `(centre, radius)`. None if `id` has no volume.
    #[inline]
    pub(crate) fn extent(&self, id: u32) -> Option<(Aabb, Vec4)> {
        let index = id as usize;
        let shape = self.entries.get(index)?.shape?;
        Some((self.bounds(index, shape), self.bounding_spheres[index].into()))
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
    ///
    /// While most moving volumes are in view, their tree is kept up only if the `draw.bvh` setting is on.
    pub fn for_each_tree_node(&self, visit: impl FnMut(Aabb, u32)) {
        self.trees.for_each_node(visit);
    }

    /// How many times the tree of moving volumes has been rebuilt because it had degraded.
    pub fn rebuild_count(&self) -> usize {
        self.trees.rebuild_count()
    }

    /// How many moving volumes the last build had to check.
    pub(super) fn moving_count(&self) -> usize {
        self.trees.moving_count()
    }

    /// `[x, y, z, radius]` for each volume.
    #[inline(always)]
    pub(super) fn bounding_spheres(&self) -> &[[f32; 4]] {
        &self.bounding_spheres
    }

    /// The detail records of all volumes. Those of one volume start at [`VolumeSet::first_detail`].
    #[inline(always)]
    pub(super) fn details(&self) -> &[[f32; 4]] {
        &self.details
    }

    #[inline(always)]
    pub(super) fn first_detail(&self, id: u32) -> u32 {
        self.first_detail[id as usize]
    }

    /// One bit for each volume, set if it has this shape.
    #[inline(always)]
    pub(super) fn shape_bits(&self, shape: ShapeKind) -> &[u64] {
        &self.shape_bits[shape as usize]
    }

    /// Builds the trees anew if volumes have been added or replaced.
    pub(super) fn renew_stale_trees(&mut self) {
        if self.trees.is_stale() {
            let still = self.volumes_with(Mobility::Still).map(|(id, shape)| (id, self.bounds(id as usize, shape)));
            let moving_ids = self.volumes_with(Mobility::Moving).map(|(id, _)| id).collect();
            self.trees = Trees::new(still, moving_ids, &self.bounding_spheres);
        }
    }

    /// Refits the trees, which must not be stale, and sets the bit in `candidates` of every volume that may be in the frustum.
    pub(super) fn mark_candidates(&mut self, frustum: &Frustum, may_scan: bool, team: &Team, candidates: &mut [u64]) {
        self.trees.mark_candidates(&self.bounding_spheres, frustum, may_scan, team, candidates);
    }

    /// The number and the shape of each volume of this mobility.
    fn volumes_with(&self, mobility: Mobility) -> impl Iterator<Item = (u32, ShapeKind)> {
        let numbered = (0..).zip(&self.entries);
        numbered.filter(move |(_, entry)| entry.mobility == mobility).filter_map(|(id, entry)| Some((id, entry.shape?)))
    }

    fn bounds(&self, index: usize, shape: ShapeKind) -> Aabb {
        let detail = |record: usize| Vec4::from(self.details[self.first_detail[index] as usize + record]);
        let center = Vec3::from_slice(&self.bounding_spheres[index]);
        let radius = self.bounding_spheres[index][3];
        match shape {
            ShapeKind::Sphere => Aabb::around(center, Vec3::splat(radius)),
            ShapeKind::Cone => {
                let axis = detail(0).truncate();
                let half_tangent = detail(0).w;
                let scale = (1.0 + half_tangent * half_tangent).recip();
                let sin_cos = (2.0 * half_tangent * scale, (1.0 - half_tangent * half_tangent) * scale);
                cone_bounds(center, radius, axis, sin_cos)
            }
            ShapeKind::Box => Aabb::around(center, (detail(0).abs() + detail(1).abs() + detail(2).abs()).truncate()),
        }
    }
}

/// Whether a box is the right way out, and within `MAX_COORDINATE`. One with a NaN is not.
#[inline]
fn is_in_range(bounds: &Aabb) -> bool {
    Aabb::around(Vec3::ZERO, Vec3::splat(MAX_COORDINATE)).contains(bounds) && bounds.min.cmple(bounds.max).all()
}

/// Refuses a volume that the rasterizer could not handle. A cone wider than a half sphere would not be convex.
fn check(id: u32, volume: Option<Volume>) -> Result<(), SpatialError> {
    let is_valid = |volume: Volume| match volume {
        Volume::Cone(cone) if !cone.axis.is_normalized() => false,
        Volume::Cone(cone) if !(0.0..=90f32.to_radians()).contains(&cone.half_angle_radians) => false,
        _ => is_in_range(&volume.bounds()),
    };
    if volume.is_none_or(is_valid) { Ok(()) } else { Err(SpatialError::InvalidBounds(id)) }
}
