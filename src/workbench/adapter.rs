//! The settings that a window chooses for its adapter, where the user has not.

use crate::gpu::Gpu;
use crate::scene::{Settings, Value};
use glam::UVec2;

/// A software adapter starts with about this many pixels, and loses more while frames take longer than this.
const SOFTWARE_PIXELS: f64 = 640.0 * 360.0;
const SOFTWARE_FRAME_MS: f64 = 200.0;
const SMALLEST_SCALE: f64 = 0.25;

#[derive(Clone, Debug)]
pub struct AdapterChoices {
    chosen: Vec<(&'static str, f64)>,
    slow_frames: u32,
}

fn scale_step(scale: f64) -> f64 {
    ((20.0 * scale).floor() / 20.0).clamp(SMALLEST_SCALE, 1.0)
}

impl AdapterChoices {
    pub fn new(gpu: &Gpu, size: UVec2, stated_keys: &[String]) -> Self {
        let is_open = |key: &str| !stated_keys.iter().any(|stated| stated == key);
        let scale = scale_step((SOFTWARE_PIXELS / size.as_dvec2().element_product()).sqrt());
        let mut chosen = match gpu.is_software() {
            false => vec![("msaa", 4.0), ("anisotropy", 16.0)],
            // The other two cost the same at any render scale, so they have to come down with it.
            true if is_open("render_scale") => {
                vec![("render_scale", scale), ("shadow.atlas_size", 1024.0), ("probe.resolution", 32.0)]
            }
            true => Vec::new(),
        };
        chosen.retain(|(key, _)| is_open(key));
        Self { chosen, slow_frames: 0 }
    }

    pub fn applied_to(&self, mut settings: Settings) -> Settings {
        for &(key, value) in &self.chosen {
            let outcome = settings.set(key, &Value::Number(value));
            debug_assert!(outcome.is_ok(), "the adapter's choices are valid settings");
        }
        settings
    }

    /// The same choices for the same scene, whose file may now state more.
    pub fn kept_for(&self, stated_keys: &[String]) -> Self {
        let is_open = |(key, _): &&(&str, f64)| !stated_keys.iter().any(|stated| stated == key);
        Self { chosen: self.chosen.iter().filter(is_open).copied().collect(), slow_frames: 0 }
    }

    pub fn has_chosen(&self, key: &str) -> bool {
        self.chosen.iter().any(|(chosen, _)| *chosen == key)
    }

    /// Gives up each choice that the user has changed.
    pub fn yield_to(&mut self, new: &Settings, old: &Settings) {
        if new != old {
            new.changes_from(old).for_each(|(changed, _)| self.chosen.retain(|(key, _)| *key != changed));
        }
    }

    /// Returns whether this was the third slow frame in a row, and the scale has come down.
    pub fn lowers_scale_after(&mut self, frame_ms: f64) -> bool {
        let Some((_, scale)) = self.chosen.iter_mut().find(|(key, _)| *key == "render_scale") else { return false };
        self.slow_frames =
            if frame_ms > SOFTWARE_FRAME_MS && *scale > SMALLEST_SCALE { self.slow_frames + 1 } else { 0 };
        let lowers = self.slow_frames == 3;
        if lowers {
            (*scale, self.slow_frames) = (scale_step(*scale * (0.8 * SOFTWARE_FRAME_MS / frame_ms).sqrt()), 0);
        }
        lowers
    }

    pub fn note(&self) -> Option<String> {
        let (_, scale) = self.chosen.iter().find(|&&(key, scale)| key == "render_scale" && scale < 1.0)?;
        Some(format!("Software adapter: render scale lowered to {scale} (--set render_scale=1 keeps it full)"))
    }
}
