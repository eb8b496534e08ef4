//! The items that an edit applies to.

use crate::import::{Address, ItemKind, Source};
use std::collections::HashSet;

/// The last one is the *main* item, whose gizmo and values are shown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection(Vec<Address>);

impl FromIterator<Address> for Selection {
    fn from_iter<I: IntoIterator<Item = Address>>(addresses: I) -> Self {
        Self(addresses.into_iter().collect())
    }
}

impl From<Option<Address>> for Selection {
    fn from(address: Option<Address>) -> Self {
        address.into_iter().collect()
    }
}

impl Selection {
    pub fn main(&self) -> Option<Address> {
        self.0.last().copied()
    }

    pub fn all(&self) -> &[Address] {
        &self.0
    }

    /// With an item taken out if it is in, and otherwise added.
    pub fn toggled(&self, address: Address) -> Self {
        let others = self.0.iter().copied().filter(|&other| other != address);
        others.chain((!self.0.contains(&address)).then_some(address)).collect()
    }

    /// Without the items that go wherever another of them goes, which an edit would otherwise reach twice.
    pub(super) fn outermost(&self, source: &Source) -> Vec<Address> {
        let selected: HashSet<Address> = self.0.iter().copied().collect();
        let mut followers = HashSet::new();
        let mut with_followers = HashSet::new();
        for &address in &self.0 {
            for (place, node) in source.followers_of(address).into_iter().enumerate() {
                // The list starts with the node itself.
                let set = if place == 0 { &mut with_followers } else { &mut followers };
                set.insert((address.owner(), node));
            }
        }
        let is_carried = |address: Address| {
            let is_in_selected_model = address
                .owner()
                .is_some_and(|index| selected.contains(&Address::Table { kind: ItemKind::Object, index }));
            is_in_selected_model
                || match address {
                    Address::Part { owner, kind, number, copy: None } => {
                        followers.contains(&(owner, number))
                            || kind == ItemKind::Light && with_followers.contains(&(owner, number))
                    }
                    Address::Mesh { owner, node, .. } => {
                        followers.contains(&(owner, node)) || selected.contains(&Address::of_node(owner, node))
                    }
                    _ => false,
                }
        };
        self.0.iter().copied().filter(|&address| !is_carried(address)).collect()
    }
}

/// The kind that an edit of all these counts as. One of objects costs the most, and covers the others.
pub(super) fn dearest_kind(addresses: impl IntoIterator<Item = Address>) -> Option<ItemKind> {
    addresses.into_iter().map(Address::kind).max_by_key(|&kind| kind == ItemKind::Object)
}
