//! Morph targets, joint weights and skins.

use super::container::Container;
use super::json::{Primitive, Whole};
use super::lookup;
use super::meshes::Attributes;
use crate::import::Fault;
use crate::scene::animation::{Attribute, Influence, Morph, Skin};
use glam::{Affine3A, Mat4};

fn joint_sets(primitive: &Primitive) -> usize {
    let has = |name: &str, set| primitive.attributes.get(&format!("{name}_{set}")).is_some();
    (0..).take_while(|&set| has("JOINTS", set) && has("WEIGHTS", set)).count()
}

/// At most. Zero for a primitive that cannot bend.
pub fn bytes_per_vertex(primitive: &Primitive) -> u64 {
    let morphs: usize = primitive.targets.iter().map(|target| target.0.len()).sum();
    (morphs * size_of::<(u32, [f32; 4])>() + joint_sets(primitive) * size_of::<[Influence; 4]>()) as u64
}

/// `origins` has each vertex's number in the file.
pub fn morphs(attributes: &Attributes, origins: &[u32], uv_sets: [usize; 2]) -> Result<Vec<Morph>, Fault> {
    let [first_uv, second_uv] = uv_sets.map(|set| format!("TEXCOORD_{set}"));
    let known = [
        ("POSITION", Attribute::Position, 3..=3),
        ("NORMAL", Attribute::Normal, 3..=3),
        ("TANGENT", Attribute::Tangent, 3..=4),
        (&first_uv, Attribute::Uv(0), 2..=2),
        (&second_uv, Attribute::Uv(1), 2..=2),
        ("COLOR_0", Attribute::Color, 3..=4),
    ];
    let mut morphs = Vec::new();
    for (target, accessors) in attributes.primitive.targets.iter().enumerate() {
        for (name, attribute, widths) in &known {
            let Some(index) = accessors.get(name).filter(|_| attributes.primitive.attributes.get(name).is_some())
            else {
                continue;
            };
            let accessor = attributes.container.accessor(index, attributes.place)?;
            let accessor = attributes.checked(accessor, &format!("{name} of targets[{target}]"), widths.clone())?;
            let mut shifts = Vec::new();
            for (vertex, &origin) in (0..).zip(origins) {
                let mut shift = [0.0; 4];
                accessor.read_into(origin as usize, &mut shift)?;
                shifts.extend((shift != [0.0; 4]).then_some((vertex, shift)));
            }
            morphs.push(Morph { target, attribute: *attribute, shifts });
        }
    }
    Ok(morphs)
}

pub fn influences(attributes: &Attributes, origins: &[u32]) -> Result<Vec<Influence>, Fault> {
    let per_vertex = 4 * joint_sets(attributes.primitive);
    let mut influences = vec![Influence { joint: 0, weight: 0.0 }; per_vertex * origins.len()];
    for set in 0..per_vertex / 4 {
        let get = |name| attributes.get(&format!("{name}_{set}"), 1..=4);
        let Some((mut joints, weights)) = get("JOINTS")?.zip(get("WEIGHTS")?) else { continue };
        joints.normalized = false;
        for (own, &origin) in influences.chunks_mut(per_vertex).zip(origins) {
            let [mut joint, mut weight] = [[0.0; 4]; 2];
            joints.read_into(origin as usize, &mut joint)?;
            weights.read_into(origin as usize, &mut weight)?;
            // Beside a weight of zero, exporters leave any number.
            for i in (0..4).filter(|&i| weight[i] > 0.0) {
                own[4 * set + i] = Influence { joint: joint[i] as u32, weight: weight[i] };
            }
        }
    }
    for own in influences.chunks_mut(per_vertex.max(1)) {
        match own.iter().map(|influence| influence.weight).sum() {
            0.0 => own[0].weight = 1.0,
            sum => own.iter_mut().for_each(|influence| influence.weight /= sum),
        }
    }
    Ok(influences)
}

pub fn skin(container: &Container, index: usize) -> Result<Skin, Fault> {
    let (skin, place) = (&container.document.skins[index], format!("skins[{index}]"));
    let matrices =
        skin.inverse_bind_matrices.map(|matrices| container.accessor(matrices, &place)?.of_width(16..=16, &place));
    let matrices = matrices.transpose()?;
    if let Some(matrices) = matrices.as_ref().filter(|matrices| matrices.count < skin.joints.len()) {
        let problem = format!("it has {} joints, but {} inverse bind matrices", skin.joints.len(), matrices.count);
        return Err(Fault::new(place, problem));
    }
    let joint = |(joint, &node): (usize, &Whole)| {
        lookup(&container.document.nodes, "nodes", node, &place)?;
        let columns = matrices.as_ref().map(|matrices| matrices.get(joint)).transpose()?;
        Ok((node.0, columns.map_or(Affine3A::IDENTITY, |columns| Affine3A::from_mat4(Mat4::from_cols_array(&columns)))))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}
