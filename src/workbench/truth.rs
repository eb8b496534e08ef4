//! Holds one side of a comparison against the other, where that is the path tracer's.

use crate::capture::LightError;
use crate::render::{PictureNumber, RenderError, Renderer};
use crate::scene::ViewMode;

/// How far the real-time side is from the path-traced one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TruthCheck {
    /// None if the two cannot be compared.
    pub error: Option<LightError>,
    /// How many paths each pixel had.
    pub samples: u32,
    pictures: [PictureNumber; 2],
}

/// Brings `check` up to date, and returns whether it has changed. Measuring waits for the GPU, so it is done only when the
/// samples have doubled or are complete.
pub fn update(
    check: &mut Option<TruthCheck>,
    first: &Renderer,
    second: Option<&Renderer>,
) -> Result<bool, RenderError> {
    let Some((picture, truth)) = second.and_then(|second| picture_and_truth(first, second)) else {
        return Ok(check.take().is_some());
    };
    let pictures = [picture.picture_number(), truth.picture_number()];
    let samples = truth.stats().path_samples;
    let is_outdated = check.take_if(|check| check.pictures != pictures || check.samples > samples).is_some();
    let measured_samples = check.map_or(0, |check| check.samples);
    let is_due = samples >= 2 * measured_samples.max(2) || samples == truth.settings().path_samples;
    if !is_due || samples == measured_samples {
        return Ok(is_outdated);
    }
    *check = Some(TruthCheck { error: LightError::between(picture, truth)?, samples, pictures });
    Ok(true)
}

/// None unless just one of the two is path-traced.
fn picture_and_truth<'a>(first: &'a Renderer, second: &'a Renderer) -> Option<(&'a Renderer, &'a Renderer)> {
    match [first, second].map(|side| side.settings().view == ViewMode::PathTraced) {
        [false, true] => Some((first, second)),
        [true, false] => Some((second, first)),
        _ => None,
    }
}
