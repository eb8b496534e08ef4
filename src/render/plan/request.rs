use crate::geometry::View;
use crate::scene::{Settings, ViewMode};
use glam::{UVec2, Vec2};

/// The fog volume has at most this many columns each way, however large the picture.
const MAX_FOG_COLUMNS: u32 = 512;
/// Temporal anti-aliasing samples this many places in a pixel, in turn.
pub const JITTER_COUNT: u32 = 17;

/// What a view is drawn for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Picture,
    /// A face of a probe, which sees the environment even if the picture has no background.
    Probe,
    /// Each pixel stores how many lights it evaluated, and not its colour.
    CountingLights,
    /// A level of voxels, which needs the lists and draws nothing.
    Voxels,
}

/// What came before a frame, for the effects that gather their result over several. Only the camera has a history.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameHistory {
    /// How many frames lead up to this one. At 0, nothing that earlier frames left behind may be used.
    pub frames_since_cut: u32,
    /// How many of those showed just what this one does.
    pub frames_since_change: u32,
    /// That of the frame before. None after a cut.
    pub previous_view: Option<View>,
}

impl FrameHistory {
    /// How many frames of this very picture count toward its final mean. After a change, the first few only let what is
    /// left of the old picture fade, or that would stay in the mean for good.
    pub fn frames_at_rest(&self) -> u32 {
        const FADING_FRAMES: u32 = 20;
        let follows_another_picture = self.frames_since_cut != self.frames_since_change;
        self.frames_since_change.saturating_sub(if follows_another_picture { FADING_FRAMES } else { 0 })
    }
}

/// One view to draw.
#[derive(Clone, Copy, Debug)]
pub struct ViewRequest {
    pub view: View,
    /// Where the view's near plane lies while nothing is in its way.
    pub usual_near: f32,
    /// With `freeze`, objects are culled by this view in place of the other.
    pub frozen_view: Option<View>,
    /// In pixels.
    pub size: UVec2,
    pub settings: Settings,
    pub exposure_stops: f32,
    pub purpose: Purpose,
    pub history: FrameHistory,
}

impl ViewRequest {
    /// What radiance is multiplied by before it is stored.
    pub fn exposure(&self) -> f32 {
        self.exposure_stops.exp2()
    }

    pub fn has_taa(&self) -> bool {
        self.settings.taa && self.settings.view == ViewMode::Lit && self.purpose == Purpose::Picture
    }

    /// Where in each pixel this frame samples, from its centre. The places form a lattice that has one in each row and
    /// column of the pixel, and is symmetric about the first, which is the centre itself.
    pub fn jitter_pixels(&self) -> Vec2 {
        const STEP: UVec2 = UVec2::new(7, 11);
        if !self.has_taa() {
            return Vec2::ZERO;
        }
        let place =
            (STEP * (self.history.frames_since_cut % JITTER_COUNT) % JITTER_COUNT).as_vec2() / JITTER_COUNT as f32;
        place - place.round()
    }

    pub fn culling_view(&self) -> &View {
        self.frozen_view.as_ref().unwrap_or(&self.view)
    }

    /// How many cells the fog volume has across and down.
    pub fn fog_columns(&self) -> UVec2 {
        self.size.map(|pixels| pixels.div_ceil(self.settings.fog_cell_size).min(MAX_FOG_COLUMNS))
    }
}
