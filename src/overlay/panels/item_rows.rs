//! The rows of the list of items: each light, decal, probe and brush, and each model's nodes, meshes and materials.

use crate::import::{Address, ItemKind, Outline};
use crate::overlay::items::{Item, label_of};
use crate::workbench::Workbench;
use std::collections::HashMap;

/// A part of the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Items(ItemKind),
    Materials,
    Brushes,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// None if no file states the item.
    pub address: Option<Address>,
    /// The first of the scene's items that it stands for, if it has any of its own.
    pub item: Option<Item>,
    /// How many rows it lies under. The rows under one follow it directly.
    pub depth: usize,
}

impl Row {
    fn of(address: Address, depth: usize) -> Self {
        Self { address: Some(address), item: None, depth }
    }

    pub fn label(&self, bench: &Workbench) -> String {
        match self.address {
            Some(address) => label_of(bench, address, self.item),
            None => self.item.map(|item| item.label(bench)).unwrap_or_default(),
        }
    }
}

pub fn add_rows(rows: &mut Vec<Row>, bench: &Workbench, section: Section) {
    let source = bench.editor.source();
    match section {
        Section::Items(ItemKind::Object) => add_objects(rows, bench),
        Section::Items(kind) => rows.extend(plain_rows(bench, kind)),
        Section::Brushes => rows.extend(source.brushes().iter().map(|&brush| Row::of(brush, 0))),
        Section::Materials => {
            let mut owners: Vec<_> =
                source.origins(ItemKind::Object).iter().flatten().map(|address| address.owner()).collect();
            owners.sort_unstable();
            owners.dedup();
            for owner in owners {
                let Some(outline) = source.outline_of(owner).filter(|outline| !outline.materials.is_empty()) else {
                    continue;
                };
                rows.extend(owner.map(model_row));
                let depth = usize::from(owner.is_some());
                rows.extend(
                    outline.materials.keys().map(|&number| Row::of(Address::Material { owner, number }, depth)),
                );
            }
        }
    }
}

/// One for each item that has not been deleted.
fn plain_rows(bench: &Workbench, kind: ItemKind) -> impl Iterator<Item = Row> {
    let items = (0..kind.count_in(bench.renderer.scene()) as u32).map(move |index| Item { kind, index });
    let rows = items.map(|item| Row { address: item.address(bench), item: Some(item), depth: 0 });
    rows.filter(|row| row.address.is_some() || row.item.is_some_and(|item| item.is_derived(bench)))
}

fn model_row(index: u32) -> Row {
    Row::of(Address::Table { kind: ItemKind::Object, index }, 0)
}

fn add_objects(rows: &mut Vec<Row>, bench: &Workbench) {
    let source = bench.editor.source();
    let model_of = |row: &Row| match row.address? {
        Address::Part { owner, .. } => {
            Some((owner, source.outline_of(owner).filter(|outline| !outline.nodes.is_empty())?))
        }
        _ => None,
    };
    let is_listed = |row: &Row| row.item.is_some_and(|item| !bench.renderer.scene().is_level_object(item.index));
    let objects: Vec<_> = plain_rows(bench, ItemKind::Object).filter(is_listed).collect();
    for run in objects.chunk_by(|a, b| model_of(a).map(|(owner, _)| owner) == model_of(b).map(|(owner, _)| owner)) {
        match model_of(&run[0]) {
            Some((owner, outline)) => add_model(rows, bench, owner, outline, run),
            None => rows.extend(run),
        }
    }
}

/// `objects` has a row for each of the model's objects.
fn add_model(rows: &mut Vec<Row>, bench: &Workbench, owner: Option<u32>, outline: &Outline, objects: &[Row]) {
    let mut objects_by_node: HashMap<u32, Vec<Row>> = HashMap::new();
    for row in objects {
        if let Some(Address::Part { number, .. }) = row.address {
            objects_by_node.entry(number).or_default().push(*row);
        }
    }
    let nodes = outline.walk(None);
    // A node is listed if it or any node below it has objects left.
    for (node, _) in nodes.iter().rev() {
        if let Some(parent) = outline.nodes[node].parent.filter(|_| objects_by_node.contains_key(node)) {
            objects_by_node.entry(parent).or_default();
        }
    }

    rows.extend(owner.map(model_row));
    for (node, depth) in nodes {
        let Some(objects) = objects_by_node.remove(&node) else { continue };
        let depth = depth + usize::from(owner.is_some());
        let address = Address::of_node(owner, node);
        let (meshes, mut copies): (Vec<Row>, Vec<Row>) =
            objects.into_iter().partition(|row| row.address == Some(address));
        copies.dedup_by_key(|row| row.address);
        // The copies come first, so that the node's children follow the node itself.
        rows.extend(copies.into_iter().map(|row| Row { depth, ..row }));
        rows.push(Row { item: meshes.first().and_then(|row| row.item), ..Row::of(address, depth) });
        if meshes.len() > 1 {
            let is_shown =
                |row: &Row| row.item.is_some_and(|item| !bench.renderer.scene().objects[item.index as usize].hidden);
            let mesh_row = |(number, row): (u32, Row)| Row {
                item: row.item,
                ..Row::of(Address::Mesh { owner, node, number }, depth + 1)
            };
            rows.extend((0..).zip(meshes).map(mesh_row).filter(is_shown));
        }
    }
}
