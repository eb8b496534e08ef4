use crate::scene::paint::StampImages;
use crate::scene::{ScatterLayout, ScatterPalette};

/// What an earlier scatter left at the ends of the scene's lists.
#[derive(Clone, Debug, Default)]
pub struct Scattered {
    /// Objects, lights, decals and probes.
    pub(super) counts: [u32; 4],
    pub(super) seed: u32,
    /// The objects' layout and whether they move, if there are any.
    pub(super) arrangement: Option<(ScatterLayout, bool)>,
    /// The lights' palette and strength, if there are any.
    pub(super) look: Option<(ScatterPalette, f32)>,
    pub(super) stamps: StampImages,
}
