//! Tells when the camera's picture has changed, so that a late result can be matched with the picture that it is about.

use super::plan::ViewRequest;
use crate::geometry::View;
use crate::scene::Settings;
use crate::visibility::{LiveScene, Revisions};

/// Frames with the same number show the same, though perhaps at another size or exposure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PictureNumber(u64);

#[derive(Debug, Default)]
pub struct PictureChanges {
    number: PictureNumber,
    /// What the picture with that number shows. None after a change that a subject does not tell of.
    subject: Option<Subject>,
}

#[derive(Debug, PartialEq)]
struct Subject {
    view: View,
    settings: Settings,
    revisions: Revisions,
    /// None if nothing in the scene moves.
    seconds: Option<f64>,
}

impl PictureChanges {
    /// The number of the picture that was looked at last.
    pub fn number(&self) -> PictureNumber {
        self.number
    }

    /// Gives the picture a new number if it differs from the last.
    pub fn look_at(&mut self, camera: &ViewRequest, live: &LiveScene) {
        let subject = Subject {
            view: camera.view,
            settings: camera.settings.without_presentation(),
            revisions: live.revisions(),
            seconds: live.has_motion().then_some(live.seconds()),
        };
        if self.subject.as_ref() != Some(&subject) {
            self.number.0 += 1;
            self.subject = Some(subject);
        }
    }

    /// For a change that the scene does not count, such as a probe's capture or a new shader.
    pub fn note_change(&mut self) {
        self.subject = None;
    }
}
