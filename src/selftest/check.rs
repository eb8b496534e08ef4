//! A check measures one figure, which has to stay within a limit.

use super::rig::{NoFigure, Rig};

#[derive(Clone, Copy, Debug)]
pub struct Check {
    /// `topic.case`. Reports are compared by it, so it never changes.
    pub name: &'static str,
    /// What the figure is, in a few words.
    pub measures: &'static str,
    pub unit: Unit,
    pub limit: Limit,
    pub measure: fn(&mut Rig) -> Result<f64, NoFigure>,
}

impl Check {
    pub fn limit_text(&self) -> String {
        let suffix = self.unit.suffix();
        match self.limit {
            Limit::AtMost(high) => format!("at most {high}{suffix}"),
            Limit::Between { low, high } => format!("{low}{suffix} to {high}{suffix}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Count,
    Percent,
    Centimetres,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Percent => "percent",
            Self::Centimetres => "cm",
        }
    }

    /// What follows a number.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Count => "",
            Self::Percent => "%",
            Self::Centimetres => " cm",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    AtMost(f64),
    Between { low: f64, high: f64 },
}

impl Limit {
    /// False for NaN.
    pub fn allows(self, figure: f64) -> bool {
        match self {
            Self::AtMost(high) => figure <= high,
            Self::Between { low, high } => (low..=high).contains(&figure),
        }
    }
}

/// The largest of some errors. Unlike `max`, it never passes over a NaN.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorstError(f32);

impl WorstError {
    pub fn include(&mut self, error: f32) {
        if error > self.0 || error.is_nan() {
            self.0 = error;
        }
    }

    /// For errors that are shares of 1.
    pub fn percent(self) -> f64 {
        100.0 * f64::from(self.0)
    }

    /// For errors that are in metres.
    pub fn centimetres(self) -> f64 {
        100.0 * f64::from(self.0)
    }
}
