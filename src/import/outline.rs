//! A model's tree of nodes and its materials, by their numbers and names in its file. The editor lists them, and
//! overrides name them. All copies of a model share one.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// Those that have an object or a light, and all above them.
    pub nodes: BTreeMap<u32, OutlineNode>,
    /// The names of those in use. A name may be empty.
    pub materials: BTreeMap<u32, String>,
}

#[derive(Clone, Debug, Default)]
pub struct OutlineNode {
    pub name: String,
    pub parent: Option<u32>,
    pub children: Vec<u32>,
    /// For each of its objects, the material that the file gives it, if any.
    pub materials: Vec<Option<u32>>,
    pub has_light: bool,
}

impl Outline {
    /// Lists a node, with all above it. `describe` gives a node's name and its parent.
    pub fn add_node(&mut self, number: u32, describe: impl Fn(u32) -> (String, Option<u32>)) -> &mut OutlineNode {
        let mut next = Some(number);
        let mut child = None;
        while let Some(current) = next.take() {
            let node = self.nodes.entry(current).or_insert_with(|| {
                let (name, parent) = describe(current);
                next = parent;
                OutlineNode { name, parent, ..OutlineNode::default() }
            });
            node.children.extend(child.replace(current));
        }
        self.nodes.entry(number).or_default()
    }

    /// Each node and its depth, with each parent just before its children. Without a `root`, that is every node.
    pub fn walk(&self, root: Option<u32>) -> Vec<(u32, usize)> {
        let mut pending: Vec<_> = match root {
            Some(root) => self.nodes.contains_key(&root).then_some((root, 0)).into_iter().collect(),
            None => self
                .nodes
                .iter()
                .rev()
                .filter(|(_, node)| node.parent.is_none())
                .map(|(&number, _)| (number, 0))
                .collect(),
        };
        let mut order = Vec::new();
        while let Some((number, depth)) = pending.pop() {
            order.push((number, depth));
            pending.extend(self.nodes[&number].children.iter().rev().map(|&child| (child, depth + 1)));
        }
        order
    }

    /// The material of a node's `mesh`th object.
    pub fn material_of(&self, node: u32, mesh: u32) -> Option<u32> {
        *self.nodes.get(&node)?.materials.get(mesh as usize)?
    }

    pub fn find_node(&self, number: u32, name: Option<&str>) -> Option<u32> {
        find(self.nodes.iter().map(|(&number, node)| (number, node.name.as_str())), number, name)
    }

    pub fn find_material(&self, number: u32, name: Option<&str>) -> Option<u32> {
        find(self.materials.iter().map(|(&number, name)| (number, name.as_str())), number, name)
    }
}

/// A new export of a model changes its numbers but keeps its names, so the name wins where the two disagree.
fn find<'a>(all: impl Iterator<Item = (u32, &'a str)> + Clone, number: u32, name: Option<&str>) -> Option<u32> {
    let mut named = all.filter(|&(_, own)| name.is_none_or(|name| name == own)).map(|(number, _)| number);
    named.clone().find(|&own| own == number).or_else(|| named.next().filter(|_| name.is_some()))
}
