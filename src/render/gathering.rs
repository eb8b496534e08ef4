//! Counts the camera's frames, for the effects that gather their result over several.

use super::changes::PictureNumber;
use super::plan::{FrameHistory, ViewRequest};
use crate::geometry::View;
use crate::scene::ViewMode;
use glam::UVec2;

/// A frame is a cut if the view has turned this far since the last, if its lens has changed by this factor, or if the
/// picture has changed and the time has gone back or leapt this far.
const CUT_DEGREES: f32 = 20.0;
const CUT_ZOOM: f32 = 1.25;
const CUT_SECONDS: f64 = 0.5;

#[derive(Debug, Default)]
pub struct Gathering {
    /// None after a cut.
    last: Option<CountedFrame>,
}

#[derive(Clone, Copy, Debug)]
struct CountedFrame {
    picture: PictureNumber,
    view: View,
    size: UVec2,
    seconds: f64,
    history: FrameHistory,
}

impl CountedFrame {
    fn leads_to(&self, picture: PictureNumber, view: &View, seconds: f64) -> bool {
        let cos_turn = self.view.forward.dot(view.forward).min(self.view.up.dot(view.up));
        let zoom = view.half_extent.y / self.view.half_extent.y;
        let has_same_lens = self.view.orthographic == view.orthographic && (1.0 / CUT_ZOOM..CUT_ZOOM).contains(&zoom);
        let runs_on = self.picture == picture || (0.0..CUT_SECONDS).contains(&(seconds - self.seconds));
        cos_turn > CUT_DEGREES.to_radians().cos() && has_same_lens && runs_on
    }
}

impl Gathering {
    /// Has the next frame start afresh.
    pub fn cut(&mut self) {
        self.last = None;
    }

    /// Counts a frame, and returns what came before it.
    pub fn count_frame(&mut self, picture: PictureNumber, request: &ViewRequest, seconds: f64) -> FrameHistory {
        self.last.take_if(|last| !last.leads_to(picture, &request.view, seconds));
        if request.settings.view == ViewMode::PathTraced {
            // No path is of any use to another picture.
            self.last.take_if(|last| last.picture != picture || last.size != request.size);
        }
        let history = self.last.map_or_else(FrameHistory::default, |last| {
            let is_same = last.picture == picture && last.size == request.size;
            FrameHistory {
                frames_since_cut: last.history.frames_since_cut.wrapping_add(1),
                frames_since_change: if is_same { last.history.frames_since_change.saturating_add(1) } else { 0 },
                previous_view: Some(last.view),
            }
        });
        self.last = Some(CountedFrame { picture, view: request.view, size: request.size, seconds, history });
        history
    }

    /// Whether the picture with this number has had all its frames. `frames_to_gather` says how many, for a size.
    pub fn has_finished(&self, picture: PictureNumber, frames_to_gather: impl Fn(UVec2) -> u32) -> bool {
        match self.last.filter(|last| last.picture == picture) {
            Some(last) => last.history.frames_at_rest() >= frames_to_gather(last.size) - 1,
            // Its very next frame is final, if it needs only one.
            None => frames_to_gather(self.last.map_or(UVec2::ONE, |last| last.size)) == 1,
        }
    }
}
