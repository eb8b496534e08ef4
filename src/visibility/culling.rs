use super::queries::Structure;
use crate::geometry::{Aabb, Frustum};
use crate::scene::Settings;
use crate::spatial::{IndexKind, LooseOctree, QueryCost, SpatialIndex};

/// Finds the objects in a frustum, with whichever structure the `culling` setting names.
pub(crate) type Culler = Structure;

impl Culler {
    pub fn with_settings(settings: &Settings, bounds: Vec<Aabb>) -> Self {
        Self::new(settings.culling, settings, bounds)
    }

    /// Rebuilds the structure if the settings that shape it have changed.
    pub fn apply(&mut self, settings: &Settings) {
        self.reshape(settings.culling, settings);
    }

    pub fn query(&self, frustum: &Frustum, found: impl FnMut(u32)) -> QueryCost {
        let mut cost = QueryCost::default();
        match self.index().kind() {
            IndexKind::BruteForce => self.present().map(|(object, _)| object).for_each(found),
            // To count its tests one by one would take longer than they do.
            IndexKind::Flat => {
                self.index().overlapping(frustum, (), found);
                cost.items_tested = self.bounds.len();
            }
            _ => self.index().overlapping(frustum, &mut cost, found),
        }
        cost
    }

    pub fn octree(&self) -> Option<&LooseOctree> {
        self.index().octree()
    }
}
