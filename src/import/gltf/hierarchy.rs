//! Which nodes there are, and which of them the chosen scene holds.

use super::json::{Document, Whole};
use super::lookup;
use crate::import::reading::Reading;
use crate::import::{Fault, limits};

pub struct Hierarchy {
    /// Every node and its parent, with parents first. Joints may lie outside the scene.
    pub all: Vec<(usize, Option<usize>)>,
    /// The scene's nodes, depth first.
    pub in_scene: Vec<usize>,
}

impl Hierarchy {
    pub fn read(document: &Document, reading: &mut Reading) -> Result<Self, Fault> {
        let mut parents = vec![None; document.nodes.len()];
        for (parent, node) in document.nodes.iter().enumerate().filter(|(_, node)| !node.children.is_empty()) {
            let place = format!("nodes[{parent}]");
            for &child in &node.children {
                if lookup(&parents, "nodes", child, &place)?.is_some() {
                    return Err(Fault::new(format!("nodes[{child}]"), "it is its own ancestor, or has two parents"));
                }
                parents[child.0] = Some(parent);
            }
        }
        let tops = || (0..parents.len()).filter(|&node| parents[node].is_none()).map(Whole).collect::<Vec<_>>();
        let (order, is_reached) = walk(document, &tops(), "nodes")?;
        if let Some(lost) = is_reached.iter().position(|is_reached| !is_reached) {
            // It hangs from a cycle, and this many steps up are sure to end on it.
            let on_cycle = (0..parents.len()).fold(lost, |node, _| parents[node].unwrap_or(node));
            return Err(Fault::new(format!("nodes[{on_cycle}]"), "it is its own ancestor, so the nodes form a cycle"));
        }
        let in_scene = match chosen_scene(document, reading)? {
            Some(scene) => walk(document, &document.scenes[scene].nodes, &format!("scenes[{scene}]"))?.0,
            None => order.clone(),
        };
        Ok(Self { all: order.into_iter().map(|node| (node, parents[node])).collect(), in_scene })
    }
}

/// The nodes from `roots` down, each once, and whether each node is among them.
fn walk(document: &Document, roots: &[Whole], user: &str) -> Result<(Vec<usize>, Vec<bool>), Fault> {
    let (mut order, mut is_reached) = (Vec::new(), vec![false; document.nodes.len()]);
    let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, 1)).collect();
    while let Some((index, depth)) = stack.pop() {
        let node = lookup(&document.nodes, "nodes", index, user)?;
        limits::check(depth, "levels of depth", limits::NODE_DEPTH)
            .map_err(|problem| Fault::new(format!("nodes[{index}]"), problem))?;
        if !std::mem::replace(&mut is_reached[index.0], true) {
            order.push(index.0);
            stack.extend(node.children.iter().rev().map(|&child| (child, depth + 1)));
        }
    }
    Ok((order, is_reached))
}

/// None if the file has no scenes, and none was asked for.
fn chosen_scene(document: &Document, reading: &mut Reading) -> Result<Option<usize>, Fault> {
    let names = &mut reading.scene_names;
    *names = document.scenes.iter().map(|scene| scene.name.clone().unwrap_or_default()).collect();
    let Some(wanted) = reading.options.scene else {
        let default = document.scene.unwrap_or_default();
        return (!names.is_empty()).then(|| lookup(names, "scenes", default, "scene").map(|_| default.0)).transpose();
    };
    let by_number = wanted.parse().ok().filter(|&number: &usize| number < names.len());
    let by_name = names.iter().position(|name| name == wanted);
    let by_name = by_name.or_else(|| names.iter().position(|name| name.to_lowercase() == wanted.to_lowercase()));
    by_number.or(by_name).map(Some).ok_or_else(|| {
        let known = names.iter().enumerate().map(|(number, name)| format!("{number} {name}").trim_end().to_owned());
        let known = if names.is_empty() { "none".into() } else { known.take(20).collect::<Vec<_>>().join(", ") };
        Fault::new("scenes", format!("there is no scene `{wanted}`; the file has {known}"))
    })
}
