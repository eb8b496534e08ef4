//! The results of a self-test, as lines for a person and as JSON for a bug report.

use super::check::{Check, Limit, Unit};
use super::rig::NoFigure;
use crate::gpu::{Gpu, describe_adapter};
use serde_json::{Map, Value, json};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed,
    NotApplicable,
}

impl Status {
    /// For the start of a line.
    pub fn label(self) -> &'static str {
        match self {
            Self::Passed => "ok",
            Self::Failed => "FAILED",
            Self::NotApplicable => "n/a",
        }
    }

    fn name_in_json(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::NotApplicable => "not-applicable",
        }
    }
}

#[derive(Clone, Debug)]
pub struct CheckResult {
    pub check: Check,
    outcome: Result<f64, NoFigure>,
    duration: Duration,
}

impl CheckResult {
    pub(super) fn new(check: Check, outcome: Result<f64, NoFigure>, duration: Duration) -> Self {
        Self { check, outcome, duration }
    }

    pub fn status(&self) -> Status {
        match self.outcome {
            Ok(figure) if self.check.limit.allows(figure) => Status::Passed,
            Err(NoFigure::NotApplicable(_)) => Status::NotApplicable,
            _ => Status::Failed,
        }
    }

    /// The figure with its unit, or a dash if there is none.
    pub fn figure_text(&self) -> String {
        let unit = self.check.unit;
        match self.outcome {
            Ok(figure) if unit == Unit::Count => format!("{figure:.0}"),
            Ok(figure) => format!("{figure:.2}{}", unit.suffix()),
            Err(_) => "-".into(),
        }
    }

    /// What the figure is, or why there is none. It is one line.
    pub fn explanation(&self) -> String {
        let text = self.reason().unwrap_or(self.check.measures);
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn line(&self) -> String {
        format!(
            "{:<7}{:<24}{:>9}  {:<15}{}",
            self.status().label(),
            self.check.name,
            self.figure_text(),
            self.check.limit_text(),
            self.explanation()
        )
    }

    fn reason(&self) -> Option<&str> {
        match &self.outcome {
            Ok(_) => None,
            Err(NoFigure::NotApplicable(reason)) => Some(reason),
            Err(NoFigure::Failed(reason)) => Some(reason),
        }
    }

    fn json(&self) -> Value {
        let limit = match self.check.limit {
            Limit::AtMost(high) => json!({ "max": high }),
            Limit::Between { low, high } => json!({ "min": low, "max": high }),
        };
        json!({
            "name": self.check.name,
            "status": self.status().name_in_json(),
            "measures": self.check.measures,
            "figure": self.outcome.as_ref().ok(),
            "unit": self.check.unit.name(),
            "limit": limit,
            "reason": self.reason(),
            "ms": self.duration.as_millis() as u64,
        })
    }
}

/// It holds nothing of the device, and so outlives one that fails.
#[derive(Clone, Debug)]
pub struct Report {
    /// The version, the adapter and its driver.
    pub heading: String,
    pub results: Vec<CheckResult>,
    /// The JSON's fields, up to the results.
    platform: Value,
}

impl Report {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let adapter = gpu.adapter();
        let info = gpu.info();
        let version = env!("CARGO_PKG_VERSION");
        let driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
        let downlevel_flags = adapter.get_downlevel_capabilities().flags;
        let platform = json!({
            "version": version,
            "system": { "os": std::env::consts::OS, "arch": std::env::consts::ARCH },
            "adapter": info.name,
            "adapter_type": format!("{:?}", info.device_type),
            "vendor_id": info.vendor,
            "device_id": info.device,
            "backend": info.backend.to_str(),
            "driver": driver,
            "software": gpu.is_software(),
            "features": feature_names(adapter.features()),
            "features_in_use": feature_names(gpu.device().features()),
            "downlevel_flags": downlevel_flags.iter_names().map(|(name, _)| name).collect::<Vec<_>>(),
            "limits": limits_by_name(&adapter.limits()),
            "timestamp_period_ns": gpu.queue().get_timestamp_period(),
        });
        let mut heading = format!("Froxel {version} on {}", describe_adapter(adapter));
        if !driver.is_empty() {
            heading += &format!(", driver {driver}");
        }
        Self { heading, results: Vec::new(), platform }
    }

    pub fn count(&self, status: Status) -> usize {
        self.results.iter().filter(|result| result.status() == status).count()
    }

    /// Such as `23 passed, 1 failed, in 4.2 s`.
    pub fn summary(&self) -> String {
        let mut summary = format!("{} passed, {} failed", self.count(Status::Passed), self.count(Status::Failed));
        let not_applicable = self.count(Status::NotApplicable);
        if not_applicable > 0 {
            summary += &format!(", {not_applicable} not applicable");
        }
        let duration: Duration = self.results.iter().map(|result| result.duration).sum();
        format!("{summary}, in {:.1} s", duration.as_secs_f64())
    }

    pub fn json(&self) -> String {
        let mut report = self.platform.clone();
        report["passed"] = json!(self.count(Status::Failed) == 0);
        report["results"] = self.results.iter().map(CheckResult::json).collect();
        format!("{report:#}\n")
    }
}

fn feature_names(features: wgpu::Features) -> Vec<&'static str> {
    features.iter_names().map(|(name, _)| name).collect()
}

/// Read from the struct's debug text, which has a `name: value,` on each line, so that no new limit is ever missing.
fn limits_by_name(limits: &wgpu::Limits) -> Map<String, Value> {
    let mut by_name = Map::new();
    for line in format!("{limits:#?}").lines() {
        if let Some((name, value)) = line.trim().trim_end_matches(',').split_once(": ") {
            let value = value.parse::<u64>().map_or_else(|_| json!(value), Value::from);
            by_name.insert(name.into(), value);
        }
    }
    by_name
}
