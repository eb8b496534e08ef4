//! The tools that run once, when asked.

use super::check_results::{BruteForceCheck, StructureTable};
use super::files::unused_path;
use super::selftest_run::SelftestRun;
use super::{Severity, Workbench};
use crate::capture::{self, Difference, Offscreen};
use crate::render::RenderError;
use crate::scene::{Culling, Image, Lighting, Rooms, Settings, ViewMode};
use crate::selftest::{CHECKS, Status};
use crate::visibility::queries::{ComparisonRow, compare_structures};
use glam::UVec2;
use std::sync::mpsc::channel;

/// Brute force takes a few seconds for this many light-pixel pairs.
const MAX_PAIRS_IN_SOFTWARE: f64 = 2e8;
const MAX_PAIRS_ON_A_GPU: f64 = 1e11;

impl Workbench {
    /// Saves the picture at full scale and without the overlay, under a name that is not taken.
    pub(super) fn screenshot(&mut self) {
        let mut settings = self.settings();
        settings.render_scale = settings.render_scale.max(1.0);
        let image = if settings.view == ViewMode::PathTraced {
            self.next_frame()
        } else {
            self.frame_with(settings, self.size)
        };
        let Some(image) = self.report(image) else { return };
        let path = unused_path(|number| format!("froxel-{number:03}.png").into());
        match capture::save_png(&path, &image) {
            Ok(()) => self.say(Severity::Note, format!("Saved {}", path.display())),
            Err(error) => self.say(Severity::Error, error),
        }
    }

    pub(super) fn check_against_brute_force(&mut self) {
        let size = self.affordable_size();
        let difference = self.difference_from_brute_force(size);
        let difference = self.report(difference).flatten();
        self.tools.brute_force_check = difference.map(|difference| BruteForceCheck { size, difference });
    }

    /// The rendered size, shrunk until brute force takes no more than a few seconds.
    fn affordable_size(&self) -> UVec2 {
        let size = self.renderer.stats().size.max(UVec2::ONE).as_dvec2();
        let shrink = (self.affordable_pixels() / size.element_product()).sqrt().min(1.0);
        (size * shrink).round().as_uvec2().max(UVec2::ONE)
    }

    fn can_afford_probes(&self) -> bool {
        let pixels_per_probe = 6.0 * f64::from(self.settings().probe_resolution).powi(2);
        pixels_per_probe * self.renderer.scene().probes.len() as f64 <= self.affordable_pixels()
    }

    fn affordable_pixels(&self) -> f64 {
        let scene = self.renderer.scene();
        let max_pairs = if self.renderer.gpu().is_software() { MAX_PAIRS_IN_SOFTWARE } else { MAX_PAIRS_ON_A_GPU };
        max_pairs / (scene.lights.len() + scene.decals.len() + scene.probes.len()) as f64
    }

    /// Draws the present view twice, the second time with every light at every pixel and every object drawn.
    fn difference_from_brute_force(&mut self, size: UVec2) -> Result<Option<Difference>, RenderError> {
        let ours = Settings { view: ViewMode::Lit, render_scale: 1.0, ..self.settings().without_drawings() };
        let reference = Settings {
            lighting: Lighting::BruteForce,
            culling: Culling::None,
            occlusion_culling: false,
            rooms: Rooms::Off,
            ..ours
        };
        let checks_probes = self.can_afford_probes();
        let mut picture_with = |settings| {
            if checks_probes {
                self.renderer.recapture_probes();
            }
            self.frame_with(settings, size)
        };
        let our_picture = picture_with(ours)?;
        let reference_picture = picture_with(reference)?;
        Ok(capture::compare(&our_picture, &reference_picture, 1.0))
    }

    /// Starts to time each structure on the scene as it is now.
    pub(super) fn compare_structures(&mut self) {
        let live = self.renderer.live_scene().clone();
        let view = self.renderer.view(self.size);
        let (sender, incoming) = channel();
        let send = move |row: &ComparisonRow| {
            // Sending fails once another scene is open, and then nobody wants the row.
            sender.send(row.clone()).ok();
        };
        let thread = std::thread::Builder::new().spawn(move || compare_structures(&live, &view, send));
        if self.report(thread).is_some() {
            self.tools.structure_table = Some(StructureTable::new(incoming));
        }
    }

    pub(super) fn start_selftest(&mut self) {
        if !self.tools.selftest.as_ref().is_some_and(SelftestRun::is_running) {
            let started = SelftestRun::start(self.renderer.gpu(), CHECKS);
            self.tools.selftest = self.report(started);
        }
    }

    /// Returns whether there is something new to show. The end is announced, since the dialog may be closed by then.
    pub(super) fn poll_selftest(&mut self) -> bool {
        let Some(run) = &mut self.tools.selftest else { return false };
        let has_news = run.poll();
        if has_news
            && !run.is_running()
            && let Some(report) = run.report()
        {
            let severity = if report.count(Status::Failed) == 0 { Severity::Note } else { Severity::Warning };
            let summary = format!("Self-test: {}", report.summary());
            self.say(severity, summary);
        }
        has_news
    }

    /// Draws and reads back one more frame, without waiting for the picture to settle.
    fn next_frame(&mut self) -> Result<Image, RenderError> {
        let target = Offscreen::new(self.renderer.gpu(), self.size)?;
        self.renderer.render(target.texture())?;
        target.read()
    }

    /// Draws and reads back a frame with other settings and no outlines or dynamic scale, and then restores them.
    fn frame_with(&mut self, settings: Settings, size: UVec2) -> Result<Image, RenderError> {
        let old_settings = self.settings();
        // A frame without `freeze` forgets the frozen view, so that is put aside.
        let frozen_view = self.renderer.debug_draw().frozen().map(|frozen| *frozen.view());
        let highlights = self.renderer.debug_draw_mut().set_highlights(Vec::new());
        let dynamic_scale = self.renderer.dynamic_scale();
        self.renderer.set_dynamic_scale(1.0);
        let image = self.renderer.set_settings(settings).and_then(|()| capture::frame(&mut self.renderer, size));
        self.renderer.set_dynamic_scale(dynamic_scale);
        let restored = self.renderer.set_settings(old_settings);
        self.renderer.debug_draw_mut().set_highlights(highlights);
        self.renderer.debug_draw_mut().freeze(frozen_view);
        restored.and(image)
    }
}
