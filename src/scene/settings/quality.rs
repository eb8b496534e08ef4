//! Applies the presets of `quality`.
//!
//! A preset gives values only to the keys that nobody has set by name. So it does not matter whether `quality` comes
//! before or after such a key, nor whether the one is in a scene file and the other on the command line.

use super::presets::{PRESETS, PresetRow};
use super::{DEFINITIONS, Definition, Quality, Settings, Value};

impl PresetRow {
    fn definition(&self) -> &'static Definition {
        DEFINITIONS.iter().find(|definition| definition.key == self.key).expect("a preset's key is a setting")
    }

    fn value(&self, quality: Quality) -> Value {
        match quality {
            Quality::Basic => (self.definition().get)(&Settings::default()),
            Quality::Medium => Value::parse(self.medium),
            Quality::High => Value::parse(self.high),
        }
    }
}

impl Settings {
    /// Gives the keys that are not set by name the values of `quality`'s preset.
    pub(crate) fn apply_preset(&mut self) {
        let old_quality = std::mem::replace(&mut self.preset.applied, self.quality);
        if old_quality == self.quality {
            return;
        }
        for (index, row) in PRESETS.iter().enumerate() {
            let definition = row.definition();
            // A program, or a built-in scene, names a key by assigning to its field.
            self.preset.is_named[index] |= (definition.get)(self) != row.value(old_quality);
            if !self.preset.is_named[index] {
                (definition.put)(self, &row.value(self.quality));
            }
        }
    }

    /// Gives a key the value that it has in `usual`. If it is not set by name there, it no longer is here.
    pub(crate) fn restore(&mut self, definition: &Definition, usual: &Self) {
        (definition.put)(self, &(definition.get)(usual));
        self.preset.set_named(definition.key, usual.preset.is_named(definition.key));
        self.apply_preset();
    }

    /// The same settings under another preset, which does not count as naming `quality`.
    pub(crate) fn with_quality(mut self, quality: Quality) -> Self {
        self.quality = quality;
        self.apply_preset();
        self
    }

    /// What has to be set by name to get these settings from `base`. That leaves out what a preset gives.
    pub(crate) fn assignments_from(&self, base: &Self) -> Vec<(&'static str, Value)> {
        // The preset is applied, but `quality` itself is still to differ.
        let base = Self { quality: base.quality, ..base.with_quality(self.quality) };
        let mut assignments = Vec::new();
        for ((key, value), (_, base_value)) in self.entries().zip(base.entries()) {
            let is_newly_named = self.preset.is_named(key) && !base.preset.is_named(key);
            if value != base_value || is_newly_named {
                assignments.push((key, value));
            }
        }
        assignments
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(mut settings: Settings, assignments: &str) -> Settings {
        for (key, value) in assignments.split_whitespace().filter_map(|assignment| assignment.split_once('=')) {
            settings.set(key, &Value::parse(value)).unwrap();
        }
        settings
    }

    fn of(assignments: &str) -> Settings {
        with(Settings::default(), assignments)
    }

    #[test]
    fn every_preset_is_valid_and_in_the_manual_and_basic_is_the_defaults() {
        let manual = include_str!("../../../docs/settings.md");
        for row in PRESETS {
            let values = [Quality::Basic, Quality::Medium, Quality::High].map(|quality| row.value(quality));
            assert!(values.iter().all(|value| row.definition().domain.accepts(value)), "{}", row.key);
            let [basic, medium, high] = values;
            let line = format!("| `{}` | `{basic}` | `{medium}` | `{high}` |", row.key);
            assert!(manual.contains(&line), "docs/settings.md lacks {line}");
        }
        assert_eq!((of("quality=high").msaa, of("quality=high").anisotropy), (4, 16));
        assert_eq!(of("quality=high quality=medium quality=basic"), Settings::default());
    }

    #[test]
    fn a_key_that_is_named_keeps_its_value_in_any_order_even_if_that_is_the_default() {
        for assignments in ["msaa=1 quality=high", "quality=high msaa=1", "quality=medium msaa=1 quality=high"] {
            assert_eq!((of(assignments).msaa, of(assignments).anisotropy), (1, 16), "{assignments}");
        }
        assert_eq!(of("quality=high msaa=4 quality=basic").msaa, 4);
        let assigned = Settings { anisotropy: 4, ..Settings::default() };
        assert_eq!(with(assigned, "quality=medium quality=high").anisotropy, 4);
    }

    #[test]
    fn a_key_that_is_restored_is_no_longer_named() {
        for (key, changes) in [("msaa", "msaa=4"), ("quality", "quality=high")] {
            let mut settings = of(changes);
            settings.restore(DEFINITIONS.iter().find(|definition| definition.key == key).unwrap(), &of(""));
            assert_eq!(settings.assignments_from(&of("")), []);
            assert_eq!(with(settings, "quality=medium").msaa, 4);
        }
    }

    #[test]
    fn the_assignments_name_what_was_named_and_give_the_same_settings() {
        let cases = [
            ("", "quality=high", "quality=high"),
            ("", "quality=high msaa=1", "quality=high msaa=1"),
            ("", "quality=high msaa=4 bloom=false", "quality=high bloom=false msaa=4"),
            ("quality=high msaa=1", "quality=medium", "quality=medium"),
            ("quality=high", "", ""),
        ];
        for (base, changes, expected) in cases {
            let changed = with(of(base), changes);
            let assignments = changed.assignments_from(&of(base));
            let text = assignments.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" ");
            assert_eq!(text, expected);
            assert_eq!(with(of(base), &text), changed);
        }
    }
}
