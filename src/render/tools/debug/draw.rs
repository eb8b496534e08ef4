//! Collects all the debug lines of a frame, and draws them over it.

use super::frozen::FrozenView;
use super::line_list::LineList;
use super::query::QueryTool;
use super::voxels::{OctreeDrawing, draw_bricks};
use super::{clusters, trees, volumes};
use crate::geometry::{View, Volume};
use crate::gpu::GpuError;
use crate::gpu::texture::Texture;
use crate::render::interface::Recorder;
use crate::render::passes::lines::Lines;
use crate::render::plan::ViewPlanner;
use crate::render::view::ViewState;
use crate::render::world::World;
use crate::scene::{Culling, QueryShape, Settings};
use crate::visibility::diagrams::lines::level_lines;
use crate::visibility::queries::Surfaces;
use crate::visibility::{ClusterError, LiveScene};
use glam::Vec3;

const HIGHLIGHT_COLOR: Vec3 = Vec3::new(1.0, 0.65, 0.2);

/// What the drawings keep from frame to frame. With all of them off it holds nothing, and does nothing.
#[derive(Debug, Default)]
pub struct DebugDraw {
    frozen: Option<FrozenView>,
    query: Option<QueryTool>,
    voxel_octree: Option<OctreeDrawing>,
    /// Outlined whatever the settings say: what is selected in the overlay.
    highlights: Vec<Volume>,
    pass: Option<Lines>,
}

impl DebugDraw {
    pub fn frozen(&self) -> Option<&FrozenView> {
        self.frozen.as_ref()
    }

    /// Keeps a view from now on, or with None lets it go.
    pub fn freeze(&mut self, view: Option<View>) {
        self.frozen = view.map(FrozenView::new);
    }

    /// Builds the lists of the frozen view for this frame, if there is one.
    pub fn sync_frozen_view(&mut self, view: Option<View>, live: &mut LiveScene) -> Result<(), ClusterError> {
        match view {
            Some(view) => self.frozen.get_or_insert_with(|| FrozenView::new(view)).build_clusters(live),
            None => {
                self.frozen = None;
                Ok(())
            }
        }
    }

    /// The query of the last frame, while the `query` setting asks for one.
    pub fn query(&self) -> Option<&QueryTool> {
        self.query.as_ref()
    }

    /// Returns the highlights that were there before.
    pub fn set_highlights(&mut self, highlights: Vec<Volume>) -> Vec<Volume> {
        std::mem::replace(&mut self.highlights, highlights)
    }

    /// Whether the next frame may have lines, which read its depth.
    pub fn may_draw(&self, settings: &Settings) -> bool {
        !self.highlights.is_empty() || *settings != settings.without_drawings()
    }

    /// Draws over the frame that `camera` has just recorded.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        world: &mut World,
        camera: &ViewState,
        target: &Texture,
    ) -> Result<(), GpuError> {
        let Some(view) = camera.last_inputs(&world.live, &world.gpu_scene) else { return Ok(()) };
        let lines = self.collect(&world.live, &mut world.surfaces, camera.planner(), &view.plan.request.view);
        if lines.lines().is_empty() && !view.settings().draw_grid {
            return Ok(());
        }
        let pass = self.pass.get_or_insert_with(|| Lines::new(recorder.gpu()));
        pass.record(recorder, &view, lines.lines(), lines.triangles(), target)
    }

    fn collect(&mut self, live: &LiveScene, surfaces: &mut Surfaces, planner: &ViewPlanner, view: &View) -> LineList {
        let settings = &live.scene().settings;
        let mut lines = LineList::default();
        trees::draw(live, surfaces, view, &mut lines);

        let culling_view = self.frozen.as_ref().map_or(view, FrozenView::view);
        level_lines(live, planner.sight(), culling_view, settings, |from, to, color| {
            lines.set_color(color.truncate(), color.w);
            lines.line(from, to);
        });
        if settings.draw_volumes {
            volumes::draw(live, view, &mut lines);
        }
        let last_octree = self.voxel_octree.take();
        if settings.draw_svo {
            self.voxel_octree.insert(OctreeDrawing::of(last_octree, live)).draw(settings.draw_depth, view, &mut lines);
        }
        if let Some(terrain) = live.scene().terrain.as_ref().filter(|_| settings.draw_terrain) {
            trees::draw_patches(terrain, planner.patches(), settings, &mut lines);
        }
        if settings.draw_bricks {
            draw_bricks(live, view, &mut lines);
        }
        if let Some(frozen) = &self.frozen {
            // The GPU is given every object, and culls them by the same frustum.
            let frustum = frozen.view().frustum();
            let is_drawn =
                |&object: &u32| settings.culling != Culling::Gpu || frustum.overlaps(&live.object_bounds(object));
            let drawn_objects: Vec<u32> = planner.draws().objects().iter().copied().filter(is_drawn).collect();
            frozen.draw(live, &drawn_objects, view, &mut lines);
        }
        if let Some(light) = settings.draw_light {
            let builder = self.frozen.as_ref().map_or(planner.clusters(), FrozenView::clusters);
            clusters::draw_those_listing(light, builder.lists(), culling_view, &mut lines);
        }
        let last_query = self.query.take();
        if settings.query != QueryShape::None {
            self.query.insert(QueryTool::run(last_query, live)).draw(view, &mut lines);
        }
        lines.set_color(HIGHLIGHT_COLOR, 1.0);
        for &volume in &self.highlights {
            lines.volume(volume, view);
        }
        lines
    }
}
