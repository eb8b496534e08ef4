//! What a view needs of the effects on the screen: ambient occlusion, reflections and cones.

use super::request::{Purpose, ViewRequest};
use super::voxel_levels::finest_voxel_metres;
use crate::render::interface::{Features, records};
use crate::scene::ViewMode;
use crate::visibility::LiveScene;
use glam::UVec2;

/// Without cones, ambient occlusion is all that hides the sky, and so it looks this many voxels far.
const AO_VOXELS_WITHOUT_CONES: f32 = 3.0;

pub fn screen_light_features(request: &ViewRequest) -> Features {
    let settings = &request.settings;
    let mut features = Features::empty();
    if request.purpose == Purpose::Picture {
        let is_shaded = settings.view.is_shaded();
        features.set(Features::AO, settings.view == ViewMode::Ao || is_shaded && settings.ao);
        features.set(Features::SSR, is_shaded && settings.ssr);
        features.set(Features::INDIRECT | Features::CONE_REFLECTIONS, settings.has_voxels());
    }
    features
}

/// The side of the square of pixels that shares one set of cones.
fn cell_pixels(request: &ViewRequest) -> u32 {
    if request.settings.view == ViewMode::Voxels { 1 } else { request.size.y.div_ceil(request.settings.cones_rows) }
}

pub fn cone_cells(request: &ViewRequest) -> UVec2 {
    request.size.map(|pixels| pixels.div_ceil(cell_pixels(request)))
}

/// `last` is the view's frame before this one, if it has had any.
pub fn screen_record(live: &LiveScene, request: &ViewRequest, last: Option<&ViewRequest>) -> records::Screen {
    let settings = &request.settings;
    let is_alike = |last: &&ViewRequest| {
        let has_same_effects = screen_light_features(last).contains(screen_light_features(request));
        let has_same_cells = last.size == request.size && cell_pixels(last) == cell_pixels(request);
        has_same_effects && has_same_cells && last.settings.view == settings.view
    };
    let last = last.filter(|_| request.history.frames_since_cut > 0).filter(is_alike);
    let ao_voxels = if settings.has_voxels() { 1.0 } else { AO_VOXELS_WITHOUT_CONES };
    records::Screen {
        history_gain: last.map_or(0.0, |last| request.exposure() / last.exposure()),
        ao_radius: settings.ao_radius.fixed().unwrap_or(ao_voxels * finest_voxel_metres(live)),
        cell_pixels: cell_pixels(request),
        padding: 0,
    }
}
