use super::{DEFINITIONS, QueryShape, Settings, Value};

impl Settings {
    /// The keys whose values differ from those in `other`, with the values here.
    pub(crate) fn changes_from<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'static str, Value)> + 'a {
        self.entries().zip(other.entries()).filter(|(own, others)| own != others).map(|(own, _)| own)
    }

    /// Without what only decides how a finished picture is shown.
    #[cfg(feature = "render")]
    pub(crate) fn without_presentation(self) -> Self {
        let Self { tonemap, bloom, bloom_strength, white_balance, dither, draw_dim, .. } = Self::default();
        let ungraded = Self { tonemap, bloom, bloom_strength, white_balance, dither, draw_dim, ..self };
        let Self { compare, compare_split, panel, pixel_x, pixel_y, .. } = Self::default();
        Self { compare, compare_split, panel, pixel_x, pixel_y, ..ungraded }
    }

    /// Whether the CPU's cluster lists or trees are drawn, which the CPU must then build.
    #[cfg(feature = "render")]
    pub(crate) fn draws_cpu_lists(&self) -> bool {
        self.draw_bvh || self.draw_light.is_some()
    }

    /// With nothing drawn over the picture, and nothing frozen.
    pub(crate) fn without_drawings(mut self) -> Self {
        for definition in DEFINITIONS.iter().filter(|definition| definition.key.starts_with("draw.")) {
            (definition.put)(&mut self, &(definition.get)(&Self::default()));
        }
        Self { freeze: false, query: QueryShape::None, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// TOML cannot hold both `a = 1` and `a.b = 2`.
    #[test]
    fn no_key_is_the_first_part_of_another() {
        for (prefix, _) in DEFINITIONS.iter().filter_map(|definition| definition.key.split_once('.')) {
            assert!(DEFINITIONS.iter().all(|definition| definition.key != prefix), "{prefix}");
        }
    }
}
