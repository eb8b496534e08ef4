//! What the tools that run once have found.

use crate::capture::Difference;
use crate::geometry::View;
use crate::render::tools::Audit;
use crate::scene::{Auto, Tonemap};
use crate::visibility::Revisions;
use crate::visibility::queries::ComparisonRow;
use glam::UVec2;
use std::sync::mpsc::{Receiver, TryRecvError};

/// How the frame differs from one with no structures at all.
pub struct BruteForceCheck {
    pub size: UVec2,
    pub difference: Difference,
}

/// The latest audit.
pub struct Costs {
    /// Empty if it failed.
    pub audit: Audit,
    /// The state of the scene whose items it names.
    pub revisions: Revisions,
    pub sight: Sight,
}

/// What decides how much of a light can be seen.
#[derive(PartialEq)]
pub struct Sight {
    pub view: View,
    pub exposure: Auto,
    pub tonemap: Tonemap,
    pub fog_density: f32,
}

/// The comparison of the spatial structures, whose rows arrive from another thread.
pub struct StructureTable {
    pub rows: Vec<ComparisonRow>,
    incoming: Option<Receiver<ComparisonRow>>,
}

impl StructureTable {
    pub(super) fn new(incoming: Receiver<ComparisonRow>) -> Self {
        Self { rows: Vec::new(), incoming: Some(incoming) }
    }

    pub fn is_complete(&self) -> bool {
        self.incoming.is_none()
    }

    /// Returns whether there was anything new.
    pub(super) fn poll(&mut self) -> bool {
        let Some(incoming) = &self.incoming else { return false };
        let old_count = self.rows.len();
        loop {
            match incoming.try_recv() {
                Ok(row) => self.rows.push(row),
                Err(TryRecvError::Empty) => return self.rows.len() > old_count,
                Err(TryRecvError::Disconnected) => {
                    self.incoming = None;
                    return true;
                }
            }
        }
    }
}
