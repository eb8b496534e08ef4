//! The tools that add work to a frame: the comparison and the pixel inspector. Also the reloading of shaders.

use super::check_results::{BruteForceCheck, Costs, StructureTable};
use super::history::History;
use super::meter_tool::MeterTool;
use super::pixel_tool::{PixelTool, PixelToolError};
use super::preview_tool::PreviewTool;
use super::selftest_run::SelftestRun;
use super::shader_folder::ShaderFolder;
use super::truth::{self, TruthCheck};
use crate::capture::Offscreen;
use crate::render::tools::Inspection;
use crate::render::versus::Versus;
use crate::render::{RenderError, Renderer, ShaderEdits};
use crate::scene::{CompareMode, Panel, Settings, Value};
use glam::UVec2;
use std::collections::HashSet;
use std::error::Error;

pub struct Tools {
    /// How the second side of a comparison differs from the first.
    pub second_changes: Vec<(String, Value)>,
    pub second_history: History,
    pub brute_force_check: Option<BruteForceCheck>,
    pub truth_check: Option<TruthCheck>,
    pub structure_table: Option<StructureTable>,
    pub preview: PreviewTool,
    pub meter: MeterTool,
    pub(super) costs: Option<Costs>,
    pub(super) audit_count: u64,
    /// The bits of a light's position and of a range that was suggested for it. A deletion would change its number.
    pub(super) suggested_ranges: HashSet<[u32; 4]>,
    pub selftest: Option<SelftestRun>,
    versus: Option<Versus>,
    pub(super) pixel: PixelTool,
    shader_folder: ShaderFolder,
    /// Whether the last frame found something that the panels, laid out before it, do not show yet.
    pub(super) has_news: bool,
}

impl Tools {
    pub fn new() -> Self {
        Self {
            second_changes: Vec::new(),
            second_history: History::default(),
            brute_force_check: None,
            truth_check: None,
            structure_table: None,
            selftest: None,
            versus: None,
            pixel: PixelTool::default(),
            preview: PreviewTool::default(),
            meter: MeterTool::default(),
            costs: None,
            audit_count: 0,
            suggested_ranges: HashSet::new(),
            shader_folder: ShaderFolder::from_environment(),
            has_news: false,
        }
    }

    pub fn second_side(&self) -> Option<&Renderer> {
        self.versus.as_ref().map(Versus::second)
    }

    pub fn inspection(&self) -> Option<&Inspection> {
        self.pixel.inspection()
    }

    /// Whether a result is on its way from the GPU.
    pub(super) fn is_waiting(&self) -> bool {
        self.pixel.is_waiting() || self.preview.is_waiting() || self.meter.is_waiting()
    }

    pub(super) fn is_changing(&self) -> bool {
        self.has_news || self.second_side().is_some_and(|second| !second.is_settled())
    }

    /// Returns whether the table has changed.
    pub(super) fn poll_structure_table(&mut self) -> bool {
        self.structure_table.as_mut().is_some_and(StructureTable::poll)
    }

    pub(super) fn record_frame(&mut self, frame_ms: f64) {
        if let Some(versus) = &mut self.versus {
            self.second_history.push(frame_ms, versus.second_mut());
        }
    }

    /// See [`History::poll_gpu_times`].
    pub(super) fn poll_second_gpu_times(&mut self) -> bool {
        self.versus.as_mut().is_some_and(|versus| self.second_history.poll_gpu_times(versus.second_mut()))
    }

    pub(super) fn wait_for_second_gpu_times(&mut self) -> Result<(), RenderError> {
        self.versus.as_mut().map_or(Ok(()), |versus| versus.second_mut().wait_for_gpu_times().map(drop))
    }

    pub(super) fn forget_scene(&mut self) {
        self.forget_device();
        self.second_history = History::default();
        self.costs = None;
        self.suggested_ranges.clear();
        self.brute_force_check = None;
        self.truth_check = None;
        self.structure_table = None;
    }

    pub(super) fn forget_device(&mut self) {
        self.versus = None;
        self.pixel = PixelTool::default();
        self.preview = PreviewTool::default();
        self.meter = MeterTool::default();
    }

    pub(super) fn second_settings(&self, first: Settings) -> Settings {
        let mut settings = first;
        for (key, value) in &self.second_changes {
            // A change that is refused leaves side B with side A's value.
            settings.set(key, value).ok();
        }
        settings
    }

    /// The second side of a comparison as the next frame will draw it, if it does.
    pub(super) fn synced_second_side(&mut self, first: &Renderer) -> Option<&mut Renderer> {
        let settings = self.second_settings(first.settings());
        let versus =
            self.versus.as_mut().filter(|versus| settings.compare != CompareMode::Off && versus.has_scene_of(first))?;
        versus.sync(first, settings).ok()?;
        Some(versus.second_mut())
    }

    /// For a capture, which has no time between its frames: makes the second side of any comparison, and settles it.
    pub(super) fn settle_second_side(
        &mut self,
        first: &Renderer,
        size: UVec2,
        on_progress: &dyn Fn(u32, u32),
    ) -> Result<(), RenderError> {
        self.prepare_second_side(first)?;
        let settings = self.second_settings(first.settings());
        if let Some(versus) = &mut self.versus {
            versus.sync(first, settings)?;
            let second = versus.second_mut();
            second.settle_with_progress(size, on_progress)?;
            // The first side has drawn a frame by now. Without one of its own, this side would be timed while it compiles.
            second.render(Offscreen::new(first.gpu(), size)?.texture())?;
            second.wait_for_gpu_times()?;
        }
        Ok(())
    }

    /// Draws the frame, with both of its sides if there is a comparison.
    pub(super) fn render(&mut self, renderer: &mut Renderer, target: &wgpu::Texture) -> Result<(), RenderError> {
        let second_settings = self.second_settings(renderer.settings());
        match &mut self.versus {
            Some(versus) if second_settings.compare != CompareMode::Off && versus.has_scene_of(renderer) => {
                versus.sync(renderer, second_settings)?;
                versus.render(renderer, target)?;
            }
            _ => {
                renderer.render(target)?;
            }
        }

        if renderer.settings().panel == Panel::Pixel {
            self.pixel.note_new_frame();
        } else {
            self.pixel = PixelTool::default();
        }
        Ok(())
    }

    /// Gives a comparison its copy of the scene, which may have to wait for uploads. Returns whether it did.
    pub(super) fn prepare_second_side(&mut self, first: &Renderer) -> Result<bool, RenderError> {
        if first.settings().compare == CompareMode::Off {
            self.versus = None;
            return Ok(false);
        }
        match &mut self.versus {
            Some(versus) if versus.has_scene_of(first) => return Ok(false),
            Some(versus) => versus.copy_scene(first)?,
            None => self.versus = Some(Versus::new(first)?),
        }
        Ok(true)
    }

    /// See [`truth::update`].
    pub(super) fn update_truth_check(&mut self, first: &Renderer) -> Result<bool, RenderError> {
        truth::update(&mut self.truth_check, first, self.versus.as_ref().map(Versus::second))
    }

    /// Returns whether the pixel inspector has something new to show. After an error it starts afresh.
    pub(super) fn poll_pixel(&mut self, renderer: &Renderer) -> Result<bool, PixelToolError> {
        let outcome = self.pixel.poll(renderer);
        if outcome.is_err() {
            self.pixel = PixelTool::default();
        }
        outcome
    }

    /// The shaders' texts, if their files have changed.
    pub(super) fn changed_shaders(&mut self) -> Option<ShaderEdits> {
        self.shader_folder.read_if_changed()
    }

    /// The renderer keeps the new shaders only if it can draw a trial frame with them.
    pub(super) fn try_shaders(
        &mut self,
        renderer: &mut Renderer,
        texts: ShaderEdits,
        size: UVec2,
    ) -> Result<(), Box<dyn Error>> {
        let trial_target = Offscreen::new(renderer.gpu(), size)?;
        renderer.set_shaders(texts, trial_target.texture())?;
        // The second side still has the pipelines of the old shaders.
        self.versus = None;
        Ok(())
    }
}
