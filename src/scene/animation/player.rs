//! A model at one moment, in its own space.

use super::envelope::Envelope;
use super::{Attachment, Deformer, Part, Pose, Rig};
use crate::geometry::Aabb;
use crate::scene::origin::{better_origin, is_at_files_origin, is_spoilt_by_rounding, origin_without_strays};
use crate::scene::vertex_store::Bend;
use crate::scene::{Camera, Light, LightKind, Material, Mesh, Settings, limits};
use glam::{Affine3A, DAffine3, DVec3, Mat3A, Vec3, Vec3A};
use std::collections::HashMap;

const MIRROR: Affine3A =
    Affine3A { matrix3: Mat3A::from_cols(Vec3A::NEG_X, Vec3A::Y, Vec3A::Z), translation: Vec3A::ZERO };

/// How many of a bent mesh's vertices stand for it in rough bounds.
const VERTEX_SAMPLES: usize = 256;

/// A mesh with at most this many vertices is always bent exactly, since that costs next to nothing.
const MAX_SMALL_VERTICES: usize = 256;

/// How the bounds of the meshes that bend are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bending {
    /// From every vertex.
    Exact,
    /// From the joints. The vertices are left until something asks for them.
    Lazy,
}

/// Which of a model's clips play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Playing {
    Nothing,
    Automatic,
    Clip(usize),
}

impl From<&Settings> for Playing {
    fn from(settings: &Settings) -> Self {
        match (settings.animation, settings.animation_clip) {
            (false, _) => Self::Nothing,
            (true, None) => Self::Automatic,
            (true, Some(clip)) => Self::Clip(clip as usize),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Player {
    pub rig: Rig,
    /// The point of the file that is the origin of the model's space.
    origin: DVec3,
    /// Whether that point was chosen in spite of parts at the origin of the file.
    has_strays: bool,
    playing: Playing,
    pose: Pose,
    nodes: Vec<PlacedNode>,
    skins: Vec<PosedSkin>,
    /// One for each deformer.
    shown: Vec<ShownPose>,
}

/// What a deformer's mesh now shows.
#[derive(Clone, Debug, Default)]
struct ShownPose {
    weights: Vec<f32>,
    /// The revision of the skin, and how the mesh was bent. None until it has been.
    state: Option<(u64, Bending)>,
    /// None until it is first needed.
    envelope: Option<Envelope>,
}

#[derive(Clone, Copy, Debug, Default)]
struct PlacedNode {
    model_from_node: DAffine3,
    is_hidden: bool,
}

#[derive(Clone, Debug)]
struct PosedSkin {
    joints: Vec<Affine3A>,
    /// A mirror if the joints mirror. Taking it out of them lets the renderer see that the winding is reversed.
    model_from_mesh: Affine3A,
    revision: u64,
}

impl Player {
    /// Starts at rest, and bends the meshes to match. With `move_origin`, a far model gets an origin near it.
    pub fn new(rig: Rig, meshes: &mut [Mesh], move_origin: bool) -> Self {
        let skin = |count| PosedSkin { joints: vec![MIRROR; count], model_from_mesh: MIRROR, revision: 0 };
        let mut player = Self {
            origin: DVec3::ZERO,
            has_strays: false,
            playing: Playing::Nothing,
            pose: rig.rest.clone(),
            nodes: vec![PlacedNode::default(); rig.rest.nodes.len()],
            skins: rig.skins.iter().map(|joints| skin(joints.len())).collect(),
            shown: vec![Default::default(); rig.deformers.len()],
            rig,
        };
        if move_origin {
            // A clip may be all that takes the model to its place.
            player.seek(Playing::Automatic, 0.0);
            player.choose_origin(meshes);
        }
        player.seek(Playing::Nothing, 0.0);
        // A rest pose that is then far away would spoil the framing.
        if player.origin != DVec3::ZERO && better_origin(&player.rough_extent(meshes)).is_some() {
            player.seek(Playing::Automatic, 0.0);
        }
        player.deform(meshes, Bending::Exact, true);
        player
    }

    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    pub fn has_strays(&self) -> bool {
        self.has_strays
    }

    fn choose_origin(&mut self, meshes: &[Mesh]) {
        let mut origin = better_origin(&self.rough_extent(meshes));
        if origin.is_none() && self.rough_parts(meshes).any(|(bounds, _)| is_spoilt_by_rounding(&bounds)) {
            origin = origin_without_strays(self.rough_parts(meshes));
            self.has_strays = origin.is_some();
        }
        self.origin = origin.unwrap_or_default();
    }

    pub(super) fn keep_what_changes(&mut self) {
        self.rig.keep_what_changes();
        self.shown = vec![Default::default(); self.rig.deformers.len()];
    }

    /// Moves everything but the vertices.
    pub(super) fn seek(&mut self, playing: Playing, seconds: f64) {
        // While the same clips play, they overwrite the same values.
        if std::mem::replace(&mut self.playing, playing) != playing {
            self.pose = self.rig.rest.clone();
        }
        for (index, clip) in self.rig.clips.iter().enumerate() {
            if playing == Playing::Clip(index) || (playing == Playing::Automatic && clip.is_automatic) {
                clip.apply(seconds, &mut self.pose);
            }
        }
        let root = PlacedNode { model_from_node: DAffine3::from_translation(-self.origin), is_hidden: false };
        for &(node, parent) in &self.rig.hierarchy {
            let own = &self.pose.nodes[node];
            let parent = parent.map_or(root, |parent| self.nodes[parent]);
            self.nodes[node] = PlacedNode {
                model_from_node: parent.model_from_node * own.parent_from_node(),
                is_hidden: parent.is_hidden || !own.is_visible,
            };
        }
        for (skin, posed) in self.rig.skins.iter().zip(&mut self.skins) {
            let joints = skin.iter().map(|&(node, joint_from_mesh)| self.nodes[node].model_from_node * joint_from_mesh);
            let mirroring = joints.clone().filter(|joint| joint.matrix3.determinant() < 0.0).count();
            posed.model_from_mesh = if 2 * mirroring > skin.len() { MIRROR } else { Affine3A::IDENTITY };
            for (stored, joint) in posed.joints.iter_mut().zip(joints) {
                let joint = posed.model_from_mesh * joint.as_affine3a();
                posed.revision += u64::from(std::mem::replace(stored, joint) != joint);
            }
        }
    }

    /// Leaves alone each mesh whose weights and joints have not changed.
    pub(super) fn deform(&mut self, meshes: &mut [Mesh], bending: Bending, in_parallel: bool) {
        let mut all_shown = std::mem::take(&mut self.shown);
        for (deformer, shown) in self.rig.deformers.iter().zip(&mut all_shown) {
            let state = Some((deformer.skin.map_or(0, |skin| self.skins[skin].revision), bending));
            let bend = self.bend(deformer);
            if shown.weights == bend.weights && shown.state == state {
                continue;
            }
            let mesh = &mut meshes[deformer.mesh.index()];
            let is_lazy = bending == Bending::Lazy && mesh.vertex_count() > MAX_SMALL_VERTICES;
            let envelope = is_lazy.then(|| shown.envelope.get_or_insert_with(|| Envelope::of(&deformer.shape)));
            // A vertex that is thrown out of reach returns to the origin, which the envelope does not foresee.
            match envelope.and_then(|envelope| envelope.bounds(bend)).filter(is_in_reach) {
                Some(bounds) => mesh.bend(deformer.shape.clone(), bend, bounds),
                None => deformer.shape.deform(bend, mesh, in_parallel),
            }
            bend.weights.clone_into(&mut shown.weights);
            shown.state = state;
        }
        self.shown = all_shown;
    }

    pub fn bend(&self, deformer: &Deformer) -> Bend<'_> {
        let joints = deformer.skin.map_or(&[][..], |skin| &self.skins[skin].joints);
        Bend { weights: &self.pose.nodes[deformer.node].weights, joints }
    }

    pub fn model_from_node(&self, node: usize) -> Affine3A {
        self.nodes[node].model_from_node.as_affine3a()
    }

    pub fn model_from_mesh(&self, part: &Part) -> Affine3A {
        match part.skin {
            Some(skin) => {
                // The joints have taken the mesh to the model's space, but an instance is placed in the file's.
                let file_from_model = DAffine3::from_translation(self.origin);
                let instance = DAffine3::from_translation(-self.origin) * part.node_from_mesh * file_from_model;
                instance.as_affine3a() * self.skins[skin].model_from_mesh
            }
            None => (self.nodes[part.node].model_from_node * part.node_from_mesh).as_affine3a(),
        }
    }

    /// Scaling to nothing is how files without `KHR_node_visibility` hide things.
    pub fn is_hidden(&self, part: &Part) -> bool {
        self.nodes[part.node].is_hidden || self.model_from_mesh(part).matrix3 == Mat3A::ZERO
    }

    pub fn light(&self, attachment: &Attachment) -> Light {
        let (light, node) = (self.pose.lights[attachment.source], self.nodes[attachment.node]);
        let kind = match light.kind {
            LightKind::Spot { inner_degrees, outer_degrees } => {
                // Exporters round a right angle upward.
                let outer_degrees = outer_degrees.clamp(1e-3, 90.0);
                LightKind::Spot { inner_degrees: inner_degrees.clamp(0.0, outer_degrees), outer_degrees }
            }
            other => other,
        };
        let intensity = if node.is_hidden { 0.0 } else { light.intensity.max(0.0) };
        let (color, range) = (light.color.max(Vec3::ZERO), light.range.filter(|&range| range > 0.0));
        Light { kind, intensity, color, range, ..light }.transformed(&node.model_from_node.as_affine3a())
    }

    pub fn camera(&self, attachment: &Attachment) -> Camera {
        self.pose.lenses[attachment.source].transformed(&self.model_from_node(attachment.node))
    }

    pub(super) fn write_materials(&self, materials: &mut [Material]) {
        for coat in &self.rig.materials {
            materials[coat.material.index()] = coat.wearer.fitted(self.pose.surfaces[coat.surface].material());
        }
    }

    /// Roughly the space that the parts pass through while the automatic clips play.
    pub(super) fn sweep(&mut self, meshes: &[Mesh]) -> Aabb {
        let automatic = || self.rig.clips.iter().filter(|clip| clip.is_automatic);
        let seconds = f64::from(automatic().map(|clip| clip.seconds).fold(0.0, f32::max));
        let steps = automatic().map(|clip| clip.channels.len()).sum::<usize>() + self.nodes.len();
        let work = 1 + steps + self.rig.parts.len() + VERTEX_SAMPLES * self.rig.deformers.len();
        let moments = (4_000_000 / work).clamp(2, 64);
        let mut bounds_at = |moment: usize| -> Aabb {
            // The last moment falls just short of the loop's end.
            self.seek(Playing::Automatic, 0.9999 * seconds * moment as f64 / moments as f64);
            self.rough_bounds(meshes)
        };
        (0..=moments).map(&mut bounds_at).collect()
    }

    /// Roughly the space that the parts fill in the present pose, strays aside.
    fn rough_bounds(&self, meshes: &[Mesh]) -> Aabb {
        let is_stray = |bounds: &Aabb| self.has_strays && is_at_files_origin(bounds, self.origin);
        self.rough_parts(meshes).map(|(bounds, _)| bounds).filter(|bounds| !is_stray(bounds)).collect()
    }

    /// For each part that shows: roughly its box in the present pose, and the number of its vertices.
    fn rough_parts(&self, meshes: &[Mesh]) -> impl Iterator<Item = (Aabb, usize)> {
        let bend = |deformer: &Deformer| deformer.shape.rough_bounds(self.bend(deformer), VERTEX_SAMPLES);
        let bent: HashMap<_, _> = self.rig.deformers.iter().map(|one| (one.mesh, bend(one))).collect();
        let placed = self.rig.parts.iter().filter(|part| !self.is_hidden(part)).map(move |part| {
            let mesh = &meshes[part.mesh.index()];
            let bounds = bent.get(&part.mesh).copied().unwrap_or_else(|| mesh.loose_bounds());
            (bounds.transformed(&self.model_from_mesh(part)), mesh.vertex_count())
        });
        placed.filter(|(bounds, _)| is_in_reach(bounds))
    }

    /// As [`Player::rough_bounds`], but a model that shows no part is where its lights and cameras are.
    pub fn rough_extent(&self, meshes: &[Mesh]) -> Aabb {
        let bounds = self.rough_bounds(meshes);
        if bounds.is_valid() {
            return bounds;
        }
        let attachments = self.rig.lights.iter().chain(&self.rig.cameras);
        Aabb::from_points(attachments.map(|attachment| self.model_from_node(attachment.node).translation.into()))
    }
}

pub(super) fn is_in_reach(bounds: &Aabb) -> bool {
    bounds.is_valid() && bounds.min.abs().max(bounds.max.abs()).max_element() <= limits::METRES
}
