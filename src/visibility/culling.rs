use crate::geometry::{Aabb, Frustum};
use crate::scene::{Culling, Settings};
use crate::spatial::{FlatBoxes, LooseOctree, QueryCost};

/// Finds the objects in a frustum, with whichever structure the `culling` setting names.
#[derive(Clone, Debug)]
pub(crate) struct Culler {
    /// For each object; empty for one that draws nothing.
    pub bounds: Vec<Aabb>,
    culling: Culling,
    structure: Structure,
}

#[derive(Clone, Debug)]
enum Structure {
    None,
    Flat(FlatBoxes),
    Octree(LooseOctree),
}

impl Culler {
    pub fn with_settings(settings: &Settings, bounds: Vec<Aabb>) -> Self {
        Self::new(settings.culling, bounds)
    }

    /// Rebuilds the structure if the settings that shape it have changed.
    pub fn apply(&mut self, settings: &Settings) {
        if settings.culling != self.culling {
            *self = Self::with_settings(settings, std::mem::take(&mut self.bounds));
        }
    }

    /// Ends a frame's calls to [`Culler::set`]. It must come before the next query.
    pub fn commit(&mut self) {}

    pub fn new(culling: Culling, bounds: Vec<Aabb>) -> Self {
        let structure = match culling {
            Culling::None => Structure::None,
            Culling::Flat => Structure::Flat(FlatBoxes::default()),
            Culling::Octree => {
                // Large nodes spare a large scene its cache misses; a small scene would get no tree at all from them.
                let node_capacity = (bounds.len() / 256).clamp(8, 96);
                Structure::Octree(LooseOctree::new(bounds.iter().copied().collect(), node_capacity))
            }
        };
        let mut culler = Self { bounds, culling, structure };
        (0..culler.bounds.len()).for_each(|object| culler.set(object as u32, culler.bounds[object]));
        culler
    }

    pub fn set(&mut self, object: u32, bounds: Aabb) {
        self.bounds[object as usize] = bounds;
        // A structure refuses only the empty box of an object with no triangles, which is then never found.
        let _ = match &mut self.structure {
            Structure::None => Ok(()),
            Structure::Flat(boxes) => boxes.set(object, bounds),
            Structure::Octree(octree) => octree.set(object, bounds),
        };
    }

    pub fn query(&self, frustum: &Frustum, found: impl FnMut(u32)) -> QueryCost {
        match &self.structure {
            Structure::None => {
                (0..)
                    .zip(&self.bounds)
                    .filter(|(_, bounds)| bounds.is_valid())
                    .map(|(object, _)| object)
                    .for_each(found);
                QueryCost::default()
            }
            Structure::Flat(boxes) => boxes.query(frustum, found),
            Structure::Octree(octree) => octree.query(frustum, found),
        }
    }

    pub fn octree(&self) -> Option<&LooseOctree> {
        if let Structure::Octree(octree) = &self.structure { Some(octree) } else { None }
    }
}
