//! The self-test: checks with known answers, which tell a user whether Froxel is right on their adapter.
//!
//! | Part | Job |
//! |---|---|
//! | `runner` | Runs one check after another, and opens the device again when it has failed. |
//! | `report` | The results, as lines and as JSON. |
//! | `checks` | The list of checks, and a file for each topic. `checks/mod.rs` says how to add one. |
//! | `check` | What a check is: a figure to measure, and its limit. |
//! | `rig` | The renderer that the checks draw with. |
//! | `scenes`, `bending_model` | Parts for the checks' scenes. |
//! | `answers` | The right answers, worked out on the CPU. |

pub mod answers;
mod bending_model;
mod check;
mod checks;
mod report;
mod rig;
mod runner;
mod scenes;
#[cfg(test)]
mod tests;

pub(crate) use check::Check;
pub(crate) use checks::CHECKS;
pub(crate) use report::{CheckResult, Report, Status};
pub(crate) use runner::Runner;
