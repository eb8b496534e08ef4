//! The tools that run once, when asked.

use super::{Severity, Workbench};
use crate::capture::{self, Difference};
use crate::render::RenderError;
use crate::scene::{Culling, Image, Lighting, Rooms, Settings, ViewMode};
use crate::visibility::queries::{ComparisonRow, compare_structures};
use glam::UVec2;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

/// Brute force takes a few seconds for this many light-pixel pairs: on a software adapter, and on a GPU.
const AFFORDABLE_PAIRS: [f64; 2] = [2e8, 1e11];

/// How the frame differs from one with no structures at all.
pub struct BruteForceCheck {
    pub size: UVec2,
    pub difference: Difference,
}

/// The comparison of the spatial structures, whose rows arrive from another thread.
pub struct StructureTable {
    pub rows: Vec<ComparisonRow>,
    incoming: Option<Receiver<ComparisonRow>>,
}

impl StructureTable {
    pub fn is_complete(&self) -> bool {
        self.incoming.is_none()
    }

    /// Returns whether there was anything new.
    pub(super) fn poll(&mut self) -> bool {
        let (count, Some(incoming)) = (self.rows.len(), &self.incoming) else { return false };
        loop {
            match incoming.try_recv() {
                Ok(row) => self.rows.push(row),
                Err(TryRecvError::Empty) => return self.rows.len() > count,
                Err(TryRecvError::Disconnected) => return self.incoming.take().is_some(),
            }
        }
    }
}

pub fn unused_path(numbered: impl Fn(u32) -> PathBuf) -> PathBuf {
    (1..).map(numbered).find(|path| !path.exists()).unwrap_or_default()
}

impl Workbench {
    /// Saves the picture at full scale and without the overlay, under a name that is not taken.
    pub fn screenshot(&mut self) {
        let (path, settings) = (unused_path(|number| format!("froxel-{number:03}.png").into()), self.settings());
        let image = self.frame_with(Settings { render_scale: settings.render_scale.max(1.0), ..settings }, self.size);
        let saved = self.report(image).map(|image| capture::save_png(&path, &image));
        if saved.and_then(|saved| self.report(saved)).is_some() {
            self.say(Severity::Note, format!("Saved {}", path.display()));
        }
    }

    /// Draws the present view twice, the second time with every light at every pixel and every object drawn.
    pub fn check_against_brute_force(&mut self) {
        let (scene, size) = (self.renderer.scene(), self.renderer.stats().size.max(UVec2::ONE).as_dvec2());
        let pairs = (scene.lights.len() + scene.decals.len() + scene.probes.len()) as f64 * size.element_product();
        let shrink = (AFFORDABLE_PAIRS[usize::from(!self.renderer.gpu().is_software())] / pairs).sqrt().min(1.0);
        let size = (size * shrink).round().as_uvec2().max(UVec2::ONE);
        let ours = Settings { view: ViewMode::Lit, render_scale: 1.0, ..self.settings().without_drawings() };
        let reference = Settings { lighting: Lighting::BruteForce, culling: Culling::None, rooms: Rooms::Off, ..ours };
        let pictures = self.frame_with(ours, size).and_then(|ours| Ok((ours, self.frame_with(reference, size)?)));
        let difference = self.report(pictures).and_then(|(ours, reference)| capture::compare(&ours, &reference, 1.0));
        self.tools.brute_force_check = difference.map(|difference| BruteForceCheck { size, difference });
    }

    /// Starts to time each structure on the scene as it is now.
    pub fn compare_structures(&mut self) {
        let (live, view, (sender, incoming)) =
            (self.renderer.live_scene().clone(), self.renderer.camera().view(self.size), channel());
        let measure = move || compare_structures(&live, &view, |row| _ = sender.send(row.clone()));
        let started = self.report(std::thread::Builder::new().spawn(measure));
        self.tools.structure_table = started.map(|_| StructureTable { rows: Vec::new(), incoming: Some(incoming) });
    }

    fn frame_with(&mut self, settings: Settings, size: UVec2) -> Result<Image, RenderError> {
        let (kept, highlights) = (self.settings(), std::mem::take(&mut self.renderer.drawings.highlights));
        // It would be lost if the settings thawed it.
        let frozen = self.renderer.drawings.frozen.take_if(|_| !settings.freeze);
        let image = self.renderer.set_settings(settings).and_then(|()| capture::frame(&mut self.renderer, size));
        let restored = self.renderer.set_settings(kept);
        self.renderer.drawings.highlights = highlights;
        frozen.into_iter().for_each(|frozen| self.renderer.drawings.frozen = Some(frozen));
        restored.and(image)
    }
}
