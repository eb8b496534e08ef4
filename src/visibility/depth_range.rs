//! Moves a camera's near and far planes out of the way of the scene, unless they were stated.
//!
//! Depth is stored reversed, as a float, so in perspective a very near plane costs no precision.

use super::live::LiveScene;
use crate::geometry::{Aabb, View};
use crate::scene::Camera;
use glam::{UVec2, Vec2, Vec3};

/// When something is nearer than an automatic near plane, the plane moves to this share of its usual distance, or of that thing's size if that is less.
const CLOSE_UP_SHARE: f32 = 0.01;
const MIN_NEAR_METRES: f32 = 1e-9;
const MAX_FAR_METRES: f32 = 1e12;
/// An orthographic view spreads its precision evenly over its depths, so they may span only this many times the scene.
const MAX_ORTHOGRAPHIC_SPAN: f32 = 256.0;

impl LiveScene {
    /// What a camera sees of this scene, in a picture of this many pixels. It is [`Camera::view`], with each plane that
    /// is [automatic](Camera::with_automatic_planes) moved until it cuts nothing off.
    pub fn view_from(&self, camera: &Camera, size: UVec2) -> View {
        let mut view = camera.view(size);
        if camera.has_automatic_near() {
            view.near = self.near_plane_for(&view, camera.usual_near());
        }
        if camera.has_automatic_far() {
            view.far = self.far_plane_for(&view);
        }
        view
    }

    fn near_plane_for(&self, view: &View, usual: f32) -> f32 {
        if usual <= 0.0 {
            return usual;
        }
        let cut_off = View { near: 1e-3 * CLOSE_UP_SHARE * usual, far: usual, ..*view }.frustum();
        // A frustum's planes alone would let in a large floor that is metres away.
        let to_corner = view.point_at(Vec2::ONE, usual).distance(view.eye);
        let around_eye = Aabb::around(view.eye, Vec3::splat(to_corner)).padded_for_rounding();
        let mut near = usual;
        let mut make_way_for = |bounds: Aabb| {
            // Some structures offer more objects than touch the frustum, and the picture must not depend on that.
            if cut_off.overlaps(&bounds) && around_eye.overlaps(&bounds) {
                near = near.min(CLOSE_UP_SHARE * usual.min(bounds.size().length()));
            }
        };
        self.culler().query_frustum(&cut_off, |object| make_way_for(self.object_bounds(object)));
        if let Some(terrain) = &self.scene().terrain {
            make_way_for(terrain.bounds());
        }
        near.max(MIN_NEAR_METRES).min(usual)
    }

    fn far_plane_for(&self, view: &View) -> f32 {
        let with_smoke = self.bounds().union(&self.scene().smoke_bounds());
        let Some(to_farthest) = Self::reach_of(with_smoke, view.eye) else { return view.far };
        // A power of two, so that it seldom changes as the camera moves.
        let beyond_scene = (1.01 * to_farthest).log2().ceil().exp2().min(MAX_FAR_METRES);
        let far = view.far.max(beyond_scene);
        if view.orthographic {
            far.min(view.near.max(0.0) + MAX_ORTHOGRAPHIC_SPAN * beyond_scene.max(1e-6))
        } else {
            far
        }
    }
}
