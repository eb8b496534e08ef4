//! What the window's tools need of a renderer, beyond its public face.

use super::Renderer;
use crate::geometry::{Ray, View};
use crate::scene::Camera;
use crate::spatial::TwoLevelBvh;
use crate::visibility::queries::Pick;
use crate::visibility::{ClusterBuilder, Sight};
use glam::UVec2;

impl Renderer {
    /// The camera that was set in place of the scene's.
    pub(crate) fn own_camera(&self) -> Option<Camera> {
        self.camera
    }

    pub(crate) fn is_on_tour(&self) -> bool {
        self.camera.is_none() && self.scene().tour.is_some()
    }

    /// Looks through one of the scene's named cameras, and follows it if it is animated.
    pub(crate) fn look_through(&mut self, named_camera: usize) {
        self.world.live.look_through(named_camera);
        self.camera = self.scene().tour.is_some().then_some(self.scene().camera);
    }

    /// The view that objects are culled by. One that is frozen before any frame is the scene's own.
    pub(crate) fn culling_view(&self, size: UVec2) -> View {
        match &self.drawings.frozen {
            _ if !self.settings().freeze => self.camera().view(size),
            Some(frozen) => frozen.view,
            None => self.scene().camera_at(self.seconds()).view(size),
        }
    }

    /// The rooms that were in sight of that view in the last frame.
    pub(crate) fn sight(&self) -> &Sight {
        &self.main_view.sight
    }

    /// The builder of that view's lists.
    pub(crate) fn cluster_builder(&self) -> &ClusterBuilder {
        self.drawings.frozen.as_ref().map_or(&self.main_view.clusters, |frozen| &frozen.clusters)
    }

    pub(crate) fn surface_tree(&mut self) -> &TwoLevelBvh {
        self.world.surfaces.tree(&self.world.live)
    }

    pub(crate) fn pick(&mut self, ray: &Ray) -> Option<Pick> {
        self.world.surfaces.pick(&self.world.live, ray)
    }
}
