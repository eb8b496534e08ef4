//! The nodes of one placed model, and how its overrides pass movements down from parents to children.

use super::address::{Address, ItemKind};
use crate::import::outline::Outline;
use glam::DAffine3;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Family {
    pub outline: Arc<Outline>,
    /// For each node that has an override: what that does, and whether it says `children = true`.
    own: HashMap<u32, (Fate, bool)>,
    /// For each node that follows another: what all those above it do.
    inherited: HashMap<u32, Fate>,
}

/// What overrides do to a node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fate {
    /// In the model's space.
    pub movement: DAffine3,
    pub is_removed: bool,
}

impl Fate {
    fn after(self, first: Self) -> Self {
        Self { movement: self.movement * first.movement, is_removed: self.is_removed || first.is_removed }
    }
}

impl Family {
    pub fn new(outline: Arc<Outline>) -> Self {
        Self { outline, ..Self::default() }
    }

    pub fn note_override(&mut self, node: u32, fate: Fate, has_followers: bool) {
        self.own.insert(node, (fate, has_followers));
    }

    /// Call it once every override has been noted. It returns whether anything follows anything.
    pub fn pass_down(&mut self) -> bool {
        if !self.own.values().any(|&(_, has_followers)| has_followers) {
            return false;
        }
        for (node, _) in self.outline.walk(None) {
            if let Some(fate) = self.outline.nodes[&node].parent.and_then(|parent| self.passed_on_by(parent)) {
                self.inherited.insert(node, fate);
            }
        }
        true
    }

    /// Whether the node's children follow it. Those of a node with no override do, once the editor has written one.
    pub fn has_followers(&self, node: u32) -> bool {
        self.own.get(&node).is_none_or(|&(_, has_followers)| has_followers)
    }

    /// What is done to a part after its own override. None if nothing is.
    pub fn fate_of(&self, address: Address) -> Option<Fate> {
        match address {
            // A copy stands by itself.
            Address::Part { copy: Some(_), .. } => None,
            Address::Part { kind: ItemKind::Object, number, .. } => self.inherited.get(&number).copied(),
            // A node's light counts as a child of it.
            Address::Part { number, .. } => self.passed_on_by(number),
            Address::Mesh { node, .. } => self.on_top_of(node, self.own.get(&node).map(|&(fate, _)| fate)),
            _ => None,
        }
    }

    fn passed_on_by(&self, node: u32) -> Option<Fate> {
        self.on_top_of(node, self.own.get(&node).filter(|&&(_, has_followers)| has_followers).map(|&(fate, _)| fate))
    }

    fn on_top_of(&self, node: u32, own: Option<Fate>) -> Option<Fate> {
        match (self.inherited.get(&node), own) {
            (Some(inherited), Some(own)) => Some(inherited.after(own)),
            (inherited, own) => inherited.copied().or(own),
        }
    }
}
