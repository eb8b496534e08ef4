//! The settings that a window chooses for its adapter, where the user has not.

use super::scale::DynamicScale;
use crate::gpu::Gpu;
use crate::scene::{Quality, Settings, Value};
use glam::UVec2;
use wgpu::DeviceType;

/// A software adapter draws a moving picture with about this many pixels at most.
const SOFTWARE_PIXELS: f64 = 640.0 * 360.0;
/// Shadows and probes cost the same at any render scale, so on a software adapter they have to come down with it.
const SOFTWARE_SETTINGS: [(&str, f64); 2] = [("shadow.atlas_size", 1024.0), ("probe.resolution", 32.0)];
const MIN_SCALE_IN_SOFTWARE: f64 = 0.25;
const MIN_SCALE_ON_A_GPU: f64 = 0.5;

#[derive(Clone, Debug)]
pub struct AdapterChoices {
    kind: DeviceType,
    /// Settings' keys, with the values chosen for them.
    chosen: Vec<(&'static str, f64)>,
    /// None if the user has chosen.
    quality: Option<Quality>,
    /// None if the file or the command line states `render_scale`.
    pub scale: Option<DynamicScale>,
}

fn quality_for(kind: DeviceType) -> Quality {
    match kind {
        DeviceType::DiscreteGpu => Quality::High,
        DeviceType::IntegratedGpu | DeviceType::VirtualGpu | DeviceType::Other => Quality::Medium,
        DeviceType::Cpu => Quality::Basic,
    }
}

impl AdapterChoices {
    pub fn new(gpu: &Gpu, size: UVec2, stated_keys: &[String]) -> Self {
        Self::for_kind(gpu.info().device_type, size, stated_keys)
    }

    pub fn for_kind(kind: DeviceType, size: UVec2, stated_keys: &[String]) -> Self {
        let mut chosen = Vec::new();
        let mut scale = DynamicScale::new(MIN_SCALE_ON_A_GPU, 1.0);
        if kind == DeviceType::Cpu && !stated_keys.iter().any(|key| key == "render_scale") {
            chosen.extend(SOFTWARE_SETTINGS);
            let max_scale = (SOFTWARE_PIXELS / size.as_dvec2().element_product()).sqrt();
            scale = DynamicScale::new(MIN_SCALE_IN_SOFTWARE, max_scale);
        }
        Self { kind, chosen, quality: Some(quality_for(kind)), scale: Some(scale) }.kept_for(stated_keys)
    }

    /// Fresh choices for the same adapter.
    pub fn for_new_scene(&self, size: UVec2, stated_keys: &[String]) -> Self {
        Self::for_kind(self.kind, size, stated_keys)
    }

    pub fn is_software(&self) -> bool {
        self.kind == DeviceType::Cpu
    }

    pub fn applied_to(&self, mut settings: Settings) -> Settings {
        for &(key, value) in &self.chosen {
            let outcome = settings.set(key, &Value::Number(value));
            debug_assert!(outcome.is_ok(), "the adapter's choices are valid settings");
        }
        settings.with_quality(self.quality.unwrap_or(settings.quality))
    }

    /// The same choices, without the settings that the file or the command line states.
    pub fn kept_for(&self, stated_keys: &[String]) -> Self {
        let mut kept = self.clone();
        for key in stated_keys {
            kept.give_up(key);
        }
        kept
    }

    pub fn has_chosen(&self, key: &str) -> bool {
        key == "quality" && self.quality.is_some() || self.chosen.iter().any(|(chosen, _)| *chosen == key)
    }

    /// Gives up each choice that the user has changed. The dynamic scale only rests while `render_scale` is another.
    pub fn yield_to(&mut self, new: &Settings, old: &Settings) {
        if new != old {
            for (changed, _) in new.changes_from(old).filter(|&(key, _)| key != "render_scale") {
                self.give_up(changed);
            }
        }
    }

    fn give_up(&mut self, key: &str) {
        match key {
            "quality" => self.quality = None,
            "render_scale" => self.scale = None,
            _ => self.chosen.retain(|(chosen, _)| *chosen != key),
        }
    }
}
