//! The table of the presets that `quality` chooses among, and which of their keys have been set by name.

use super::choices::Quality;

/// A key's values, as `--set` takes them. Under `basic` it has its default.
pub struct PresetRow {
    pub key: &'static str,
    pub medium: &'static str,
    pub high: &'static str,
}

/// To put another key under `quality`, add its row here and in docs/settings.md.
pub const PRESETS: &[PresetRow] = &[
    PresetRow { key: "msaa", medium: "4", high: "4" },
    PresetRow { key: "anisotropy", medium: "4", high: "16" },
    PresetRow { key: "fog.cell_size", medium: "10", high: "8" },
    PresetRow { key: "shadow.method", medium: "maps", high: "traced" },
    PresetRow { key: "shadow.rays", medium: "0", high: "4" },
    PresetRow { key: "taa", medium: "false", high: "true" },
    PresetRow { key: "ao", medium: "true", high: "true" },
    PresetRow { key: "ssr", medium: "false", high: "true" },
    PresetRow { key: "indirect", medium: "off", high: "voxels" },
    PresetRow { key: "fixtures", medium: "false", high: "true" },
];

/// Where the values of the presets' keys came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PresetState {
    /// The preset whose values the keys without a name have.
    pub applied: Quality,
    is_quality_named: bool,
    /// For each row of [`PRESETS`].
    pub is_named: [bool; PRESETS.len()],
}

impl Default for PresetState {
    fn default() -> Self {
        Self { applied: Quality::Basic, is_quality_named: false, is_named: [false; PRESETS.len()] }
    }
}

/// Settings with the same values are equal, wherever those came from.
impl PartialEq for PresetState {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl PresetState {
    pub fn set_named(&mut self, key: &str, is_named: bool) {
        if key == "quality" {
            self.is_quality_named = is_named;
        } else if let Some(row) = PRESETS.iter().position(|row| row.key == key) {
            self.is_named[row] = is_named;
        }
    }

    pub fn is_named(&self, key: &str) -> bool {
        match PRESETS.iter().position(|row| row.key == key) {
            Some(row) => self.is_named[row],
            None => key == "quality" && self.is_quality_named,
        }
    }
}
