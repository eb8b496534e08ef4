//! The lines that the `draw.*`, `freeze` and `query.*` settings ask for.

mod frozen;
mod pen;
mod query;
mod trees;

pub use frozen::Frozen;
pub use pen::{Pen, nearest_in_view};
pub use query::{QueryTool, Role};

use super::scene_view::SceneView;
use super::world::World;
use crate::geometry::{View, Volume};
use crate::scene::QueryShape;
use crate::visibility::LiveScene;
use crate::visibility::rooms::diagram::diagram;
use glam::Vec3;
use pen::MOST_BOXES;

const MOST_LIGHTS: usize = 1024;
pub const DECAL_COLOR: Vec3 = Vec3::new(1.0, 0.35, 0.8);
pub const PROBE_COLOR: Vec3 = Vec3::new(0.3, 0.9, 1.0);

/// What the drawings keep from frame to frame. With all of them off it holds nothing, and does nothing.
#[derive(Debug, Default)]
pub struct Drawings {
    pub frozen: Option<Frozen>,
    pub query: Option<QueryTool>,
    /// Outlined whatever the settings say: what is selected in the overlay.
    pub highlights: Vec<Volume>,
}

impl Drawings {
    pub(super) fn draw(&mut self, world: &mut World, scene_view: &SceneView, view: &View) -> Pen {
        let (settings, mut pen) = (world.settings(), Pen::default());
        trees::draw(world, view, &mut pen);
        let live = &world.live;
        diagram(
            live,
            &scene_view.sight,
            self.frozen.as_ref().map_or(view, |frozen| &frozen.view),
            &settings,
            |from, to, color| {
                pen.dip(color.truncate(), color.w);
                pen.line(from, to);
            },
        );
        if settings.draw_volumes {
            volumes(live, view, &mut pen);
        }
        if let Some(frozen) = &self.frozen {
            frozen.draw(live, scene_view.drawn_objects(), view, &mut pen);
        }
        self.query = (settings.query != QueryShape::None).then(|| QueryTool::following(self.query.take(), live));
        self.query.iter().for_each(|query| query.draw(view, &mut pen));
        pen.dip(Vec3::new(1.0, 0.65, 0.2), 1.0);
        self.highlights.iter().for_each(|&volume| pen.volume(volume, view));
        pen
    }
}

fn volumes(live: &LiveScene, view: &View, pen: &mut Pen) {
    let (scene, with_bounds) = (live.scene(), |(volume, color): (Volume, Vec3)| (volume.bounds(), (volume, color)));
    let light = |(id, light): (u32, &crate::scene::Light)| {
        Some((live.light_volume(id)?, light.color / light.color.max_element().max(1e-9)))
    };
    let lights = nearest_in_view((0..).zip(&scene.lights).filter_map(light).map(with_bounds), view, MOST_LIGHTS);
    let decals = scene.decals.iter().map(|decal| (Volume::Box(decal.volume), DECAL_COLOR));
    let probes = scene.probes.iter().map(|probe| (Volume::Box(probe.volume), PROBE_COLOR));
    for (volume, color) in lights.chain(nearest_in_view(probes.chain(decals).map(with_bounds), view, MOST_BOXES)) {
        pen.dip(color, 0.55);
        pen.volume(volume, view);
    }
}
