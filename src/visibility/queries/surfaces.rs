use crate::geometry::Ray;
use crate::scene::solids::{Pick, Solids};
use crate::spatial::{BvhOptions, SpatialError, TwoLevelBvh};
use crate::visibility::live::LiveScene;
use crate::visibility::structure::bvh_options;

/// The two-level BVH over the triangles of one [`LiveScene`]: built when first asked for, and kept up with what moves.
///
/// Instance `i` is object `i`. Hidden objects, lines and points are left out. Another scene needs a new one.
#[derive(Clone, Debug, Default)]
pub struct Surfaces {
    tree: TwoLevelBvh,
    /// What the tree was built from. None until it has been.
    source: Option<Source>,
    /// The moment that it is fitted to.
    seconds: f64,
    pose_revision: u64,
}

/// While this stays the same, refitting is enough.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Source {
    options: BvhOptions,
    objects_revision: u64,
    object_edits: u64,
}

impl Surfaces {
    /// The tree for the scene as it is now, built as its `bvh.*` settings say.
    pub fn tree(&mut self, live: &LiveScene) -> &TwoLevelBvh {
        let source = Source {
            options: bvh_options(&live.scene().settings),
            objects_revision: live.revisions().objects,
            object_edits: live.revisions().object_edits,
        };
        if self.source != Some(source) || self.refit(live).is_err() {
            self.rebuild(live, source);
        }
        self.seconds = live.seconds();
        self.pose_revision = live.revisions().pose;
        &self.tree
    }

    fn refit(&mut self, live: &LiveScene) -> Result<(), SpatialError> {
        let scene = live.scene();
        let has_new_pose = self.pose_revision != live.revisions().pose;
        if !has_new_pose && self.seconds == live.seconds() {
            return Ok(());
        }
        let deformed = if has_new_pose { &scene.animation.meshes[..] } else { &[] };
        for mesh in deformed {
            self.tree.refit_mesh(mesh.0, scene.triangles_of(mesh.index()))?;
        }
        let moved = live.moving_objects();
        self.tree.update(moved.iter().map(|&id| (id, scene.objects[id as usize].instance_at(live.seconds()))))
    }

    /// The tree of each mesh that has not changed is kept, if it was built with the same options.
    fn rebuild(&mut self, live: &LiveScene, source: Source) {
        let old_tree = std::mem::take(&mut self.tree);
        let has_same_options = self.source.is_some_and(|old| old.options == source.options);
        let reusable = if has_same_options { old_tree.into_meshes() } else { Vec::new() };
        let instances = live.scene().objects.iter().map(|object| object.instance_at(live.seconds())).collect();
        self.tree = live.scene().surface_tree(instances, source.options, reusable);
        self.source = Some(source);
    }

    /// The first surface along a ray, such as one from [`View::ray_at`](crate::geometry::View::ray_at).
    ///
    /// Both sides of a triangle count, and so do the parts that an alpha mask cuts away.
    pub fn pick(&mut self, live: &LiveScene, ray: &Ray) -> Option<Pick> {
        self.solids(live).pick(ray)
    }

    pub(crate) fn solids<'a>(&'a mut self, live: &'a LiveScene) -> Solids<'a> {
        Solids { objects: self.tree(live), terrain: live.scene().terrain.as_ref() }
    }
}
