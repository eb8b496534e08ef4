use super::structure::bvh_options;
use crate::geometry::Ray;
use crate::spatial::{BvhOptions, TwoLevelBvh};
use crate::visibility::LiveScene;
use glam::Vec3;

/// The two-level BVH over the triangles of one [`LiveScene`]: built when first asked for, and kept up with what moves.
///
/// Instance `i` is object `i`. Hidden objects, lines and points are left out. Another scene needs a new one.
#[derive(Clone, Debug, Default)]
pub struct Surfaces {
    tree: TwoLevelBvh,
    /// The revision of the objects that the tree was built from, and how.
    built: Option<(u64, BvhOptions)>,
    /// The time and the revision of the pose that it is fitted to.
    fitted: (f64, u64),
    /// Each rises when its part of the tree changes: the meshes' trees, and the instances.
    revisions: [u64; 2],
}

/// Where a ray meets an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// Its position among the scene's objects.
    pub object: u32,
    /// Its position in the object's mesh.
    pub triangle: u32,
    /// Along the ray.
    pub distance: f32,
    /// The place.
    pub point: Vec3,
    /// The triangle's unit normal, on the side that the ray came from.
    pub normal: Vec3,
}

impl Surfaces {
    /// The tree for the scene as it is now, built as its `bvh.*` settings say.
    pub fn tree(&mut self, live: &LiveScene) -> &TwoLevelBvh {
        self.tree_and_revisions(live).0
    }

    pub(crate) fn tree_and_revisions(&mut self, live: &LiveScene) -> (&TwoLevelBvh, [u64; 2]) {
        let (scene, seconds, options) = (live.scene(), live.seconds(), bvh_options(&live.scene().settings));
        let built = self.built.replace((live.revisions.objects, options));
        let is_built = built == self.built;
        let (old_seconds, old_pose) = std::mem::replace(&mut self.fitted, (seconds, live.revisions.pose));
        let deformed = if old_pose == live.revisions.pose { &[][..] } else { &scene.animation.meshes };
        let moved = if (old_seconds, old_pose) == self.fitted { &[][..] } else { &live.moving_objects };

        let is_refitted = is_built
            && deformed.iter().all(|&mesh| self.tree.refit_mesh(mesh.0, scene.triangles_of(mesh.index())).is_ok())
            && self.tree.update(moved.iter().map(|&id| (id, scene.objects[id as usize].instance_at(seconds)))).is_ok();
        if !is_refitted {
            let earlier = Some(std::mem::take(&mut self.tree)).filter(|_| built.is_some_and(|(_, old)| old == options));
            let instances = scene.objects.iter().map(|one| one.instance_at(seconds)).collect();
            self.tree =
                scene.surface_tree(instances, options, earlier.map(TwoLevelBvh::into_meshes).unwrap_or_default());
        }
        self.revisions[0] += u64::from(!is_refitted || !deformed.is_empty());
        self.revisions[1] += u64::from(!is_refitted || !deformed.is_empty() || !moved.is_empty());
        (&self.tree, self.revisions)
    }

    /// The first surface along a ray, such as one from [`View::ray_at`](crate::geometry::View::ray_at).
    ///
    /// Both sides of a triangle count, and so do the parts that an alpha mask cuts away.
    pub fn pick(&mut self, live: &LiveScene, ray: &Ray) -> Option<Pick> {
        let tree = self.tree(live);
        let hit = tree.closest_hit(ray, ())?;
        let front = tree.triangle(hit.instance, hit.triangle)?.normal();
        let normal = if front.dot(ray.direction()) > 0.0 { -front } else { front };
        Some(Pick { object: hit.instance, triangle: hit.triangle, distance: hit.distance, point: hit.point, normal })
    }
}
