//! The meshes and materials of a model's objects.

use super::container::Container;
use super::json::{Attributes, Document, Primitive, Whole};
use super::materials::{self, Materials};
use super::{deformation, lookup, meshes};
use crate::import::reading::Reading;
use crate::import::{Fault, limits};
use crate::scene::animation::{Coat, Deformable, Deformer, Part, Rig, unit_rotation};
use crate::scene::{self, Material, MaterialId, MeshId, Scene};
use glam::{Affine3A, Vec3, Vec4};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap, btree_map};
use std::sync::Arc;

/// What the scene's nodes draw, by what the document states.
pub struct Plan<'a> {
    /// Each distinct primitive, and where it first occurs.
    primitives: Vec<(&'a Primitive, String)>,
    /// For each mesh in use, its primitives' positions above.
    meshes: BTreeMap<Whole, Vec<usize>>,
    pub materials: Materials,
}

impl<'a> Plan<'a> {
    /// Spends what the meshes and objects will take, before any is made.
    pub fn new(document: &'a Document, nodes: &[usize], reading: &mut Reading) -> Result<Self, Fault> {
        let mut plan = Self { primitives: Vec::new(), meshes: BTreeMap::new(), materials: Materials::new() };
        let (mut known, mut bent_bytes, mut objects) = (HashMap::new(), HashMap::new(), 0);
        for (index, node) in nodes.iter().map(|&index| (index, &document.nodes[index])) {
            let (Some(mesh), place) = (node.mesh, format!("nodes[{index}]")) else { continue };
            let primitives = &lookup(&document.meshes, "meshes", mesh, &place)?.primitives;
            if !plan.meshes.contains_key(&mesh) {
                let (mut own, mut bent) = (Vec::new(), 0);
                for (number, primitive) in primitives.iter().enumerate() {
                    let place = format!("meshes[{mesh}].primitives[{number}]");
                    let (mesh_bytes, bending_bytes) = meshes::estimated_bytes(document, primitive, &place)?;
                    bent += if bending_bytes > 0 { mesh_bytes } else { 0 };
                    own.push(*known.entry(primitive).or_insert(plan.primitives.len()));
                    if own[number] == plan.primitives.len() {
                        reading.budget.spend(mesh_bytes + bending_bytes, &place)?;
                        plan.add(document, primitive, place, reading)?;
                    }
                }
                plan.meshes.insert(mesh, own);
                bent_bytes.insert(mesh, bent);
            }
            let count = instance_count(document, &node.extensions.instancing.attributes, &place)?.unwrap_or(1)
                * primitives.len() as u64;
            objects += count;
            limits::check(objects, "objects by this node", scene::limits::OBJECTS.into())
                .map_err(|problem| Fault::new(&place, problem))?;
            // An object is held by the rig, the model and the scene, and a node bends a copy of its mesh.
            let object_bytes = count * (size_of::<Part>() + 2 * size_of::<scene::Object>()) as u64;
            reading.budget.spend(object_bytes.saturating_add(bent_bytes[&mesh]), &place)?;
        }
        Ok(plan)
    }

    fn add(
        &mut self,
        document: &Document,
        primitive: &'a Primitive,
        place: String,
        reading: &mut Reading,
    ) -> Result<(), Fault> {
        if let btree_map::Entry::Vacant(vacant) = self.materials.entry(primitive.material) {
            reading.budget.spend(4 * size_of::<Material>() as u64, &place)?;
            vacant.insert(materials::read(document, primitive.material, &place, reading)?);
        }
        self.primitives.push((primitive, place));
        Ok(())
    }

    /// Adds the meshes and materials to the scene, and the parts to the rig. Returns each part's material.
    pub fn build(
        &self,
        container: &Container,
        nodes: &[usize],
        rig: &mut Rig,
        scene: &mut Scene,
    ) -> Result<Vec<MaterialId>, Fault> {
        let read = |(primitive, place): &(&Primitive, String)| {
            meshes::read(container, primitive, &self.materials[&primitive.material], place)
        };
        let shapes = super::in_order(self.primitives.par_iter().map(read))?;
        let shapes: Vec<_> = shapes.into_iter().map(|shape| shape.map(|shape| Shape::new(shape, scene))).collect();
        let coats = self.add_materials(rig, scene);
        let (mut part_materials, mut skins) = (Vec::new(), HashMap::new());
        for (index, node) in nodes.iter().map(|&index| (index, &container.document.nodes[index])) {
            let (Some(mesh), place) = (node.mesh, format!("nodes[{index}]")) else { continue };
            if let Some(skin) = node.skin.filter(|skin| !skins.contains_key(skin)) {
                lookup(&container.document.skins, "skins", skin, &place)?;
                skins.insert(skin, rig.skins.len());
                rig.skins.push(deformation::skin(container, skin.0)?);
            }
            let instances = if self.meshes[&mesh].is_empty() {
                Vec::new()
            } else {
                instances(container, &node.extensions.instancing.attributes, &place)?
            };
            for &primitive in &self.meshes[&mesh] {
                let Some(shape) = &shapes[primitive] else { continue };
                let (mesh, skin) =
                    shape.on_node(index, node.skin.map(|skin| skins[&skin]), rig, scene).map_err(|joint| {
                        let problem = format!(
                            "it uses joint {joint}, which skins[{}] does not have",
                            node.skin.unwrap_or_default()
                        );
                        Fault::new(&self.primitives[primitive].1, problem)
                    })?;
                for &node_from_mesh in &instances {
                    rig.parts.push(Part { slot: rig.parts.len(), node: index, mesh, node_from_mesh, skin });
                    part_materials.push(coats[primitive]);
                }
            }
        }
        Ok(part_materials)
    }

    /// Returns each primitive's material.
    fn add_materials(&self, rig: &mut Rig, scene: &mut Scene) -> Vec<MaterialId> {
        let surfaces: HashMap<_, _> = self.materials.keys().zip(0..).collect();
        let mut added = HashMap::new();
        let coat_of = |(primitive, _): &(&Primitive, String)| {
            let surface: usize = surfaces[&primitive.material];
            let is_unlit = meshes::is_unlit(primitive) || rig.rest.surfaces[surface].stated.unlit;
            *added.entry((surface, is_unlit)).or_insert_with(|| {
                let material =
                    scene.add_material(Material { unlit: is_unlit, ..rig.rest.surfaces[surface].material() });
                rig.materials.push(Coat { material, surface, is_unlit });
                material
            })
        };
        self.primitives.iter().map(coat_of).collect()
    }
}

/// A primitive that draws something.
enum Shape {
    Rigid(MeshId),
    Bending { shape: Arc<Deformable>, last_joint: Option<u32> },
}

impl Shape {
    fn new(shape: Deformable, scene: &mut Scene) -> Self {
        if shape.morphs.is_empty() && shape.influences.is_empty() {
            return Self::Rigid(scene.add_mesh(shape.rest));
        }
        Self::Bending {
            last_joint: shape.influences.iter().map(|influence| influence.joint).max(),
            shape: Arc::new(shape),
        }
    }

    /// The mesh that a node draws, and the skin if it applies. The error is a joint that the skin lacks.
    fn on_node(
        &self,
        node: usize,
        skin: Option<usize>,
        rig: &mut Rig,
        scene: &mut Scene,
    ) -> Result<(MeshId, Option<usize>), u32> {
        match self {
            Self::Rigid(mesh) => Ok((*mesh, None)),
            Self::Bending { shape, last_joint } => {
                if let Some((skin, joint)) = skin.zip(*last_joint)
                    && joint as usize >= rig.skins[skin].len()
                {
                    return Err(joint);
                }
                let (mesh, skin) = (scene.add_mesh(shape.rest.clone()), last_joint.and(skin));
                rig.deformers.push(Deformer { mesh, shape: shape.clone(), node, skin });
                Ok((mesh, skin))
            }
        }
    }
}

/// None for a node without instances.
fn instance_count(document: &Document, attributes: &Attributes, place: &str) -> Result<Option<u64>, Fault> {
    let counts = attributes.0.values().map(|&accessor| Ok(document.shape_of(accessor, place)?.0));
    Ok(counts.collect::<Result<Vec<_>, Fault>>()?.into_iter().min())
}

fn instances(container: &Container, attributes: &Attributes, place: &str) -> Result<Vec<Affine3A>, Fault> {
    let Some(count) = instance_count(container.document, attributes, place)? else {
        return Ok(vec![Affine3A::IDENTITY]);
    };
    let [translations, rotations, scales] = [("TRANSLATION", 3), ("ROTATION", 4), ("SCALE", 3)].map(|(name, width)| {
        attributes.get(name).map(|index| container.accessor(index, place)?.of_width(width..=width, name)).transpose()
    });
    let (translations, rotations, scales) = (translations?, rotations?, scales?);
    let instance = |instance: usize| {
        let get = |accessor: &Option<super::accessors::Accessor>, default: Vec4| {
            accessor.as_ref().map_or(Ok(default), |accessor| accessor.get(instance).map(Vec4::from_array))
        };
        let (scale, translation): (Vec3, Vec3) =
            (get(&scales, Vec4::ONE)?.truncate(), get(&translations, Vec4::ZERO)?.truncate());
        Ok(Affine3A::from_scale_rotation_translation(scale, unit_rotation(get(&rotations, Vec4::W)?), translation))
    };
    (0..count as usize).map(instance).collect()
}
