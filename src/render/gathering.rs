//! Counts the camera's frames, for the effects that gather their result over several.

use super::changes::PictureNumber;
use super::plan::{FrameHistory, ViewRequest};
use crate::geometry::View;
use glam::UVec2;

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
    history: FrameHistory,
}

impl Gathering {
    /// Has the next frame start afresh.
    pub fn cut(&mut self) {
        self.last = None;
    }

    /// Counts a frame, and returns what came before it.
    pub fn count_frame(&mut self, picture: PictureNumber, request: &ViewRequest) -> FrameHistory {
        let history = self.last.map_or_else(FrameHistory::default, |last| {
            let is_same = last.picture == picture && last.size == request.size;
            FrameHistory {
                frames_since_cut: last.history.frames_since_cut.wrapping_add(1),
                frames_since_change: if is_same { last.history.frames_since_change.saturating_add(1) } else { 0 },
                previous_view: Some(last.view),
            }
        });
        self.last = Some(CountedFrame { picture, view: request.view, size: request.size, history });
        history
    }

    /// How many frames have shown the picture with this number.
    pub fn frames_of(&self, picture: PictureNumber) -> u32 {
        let last = self.last.filter(|last| last.picture == picture);
        last.map_or(0, |last| last.history.frames_since_change.saturating_add(1))
    }
}
