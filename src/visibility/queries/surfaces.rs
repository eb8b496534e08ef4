use crate::geometry::Ray;
use crate::spatial::{BvhOptions, SpatialError, TwoLevelBvh};
use crate::visibility::live::LiveScene;
use crate::visibility::structure::bvh_options;
use glam::Vec3;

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

/// Where a ray meets an object, or the terrain.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// Its position among the scene's objects, or [`Pick::TERRAIN`].
    pub object: u32,
    /// Its position in the object's mesh. The terrain has two for each cell, row after row.
    pub triangle: u32,
    /// Along the ray.
    pub distance: f32,
    /// The place.
    pub point: Vec3,
    /// The triangle's unit normal, on the side that the ray came from.
    pub normal: Vec3,
}

impl Pick {
    /// Stands in place of an object's number.
    pub const TERRAIN: u32 = u32::MAX;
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
        let on_ground = pick_terrain(live, ray);
        let on_object = self.pick_object(live, &on_ground.map_or(*ray, |ground| ray.up_to(ground.distance)));
        let pick = on_object.or(on_ground)?;
        Some(if pick.normal.dot(ray.direction()) > 0.0 { Pick { normal: -pick.normal, ..pick } } else { pick })
    }

    fn pick_object(&mut self, live: &LiveScene, ray: &Ray) -> Option<Pick> {
        let tree = self.tree(live);
        let hit = tree.closest_hit(ray, ())?;
        let normal = tree.triangle(hit.instance, hit.triangle)?.normal();
        Some(Pick { object: hit.instance, triangle: hit.triangle, distance: hit.distance, point: hit.point, normal })
    }
}

fn pick_terrain(live: &LiveScene, ray: &Ray) -> Option<Pick> {
    let hit = live.scene().terrain.as_ref()?.field().closest_hit(ray)?;
    let point = ray.at(hit.distance);
    Some(Pick { object: Pick::TERRAIN, triangle: hit.triangle, distance: hit.distance, point, normal: hit.normal })
}
