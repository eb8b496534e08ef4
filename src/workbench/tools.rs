//! The tools that add work to a frame: the comparison, the pixel inspector and the reloading of shaders.

use super::checks::{BruteForceCheck, StructureTable};
use super::watch::Watch;
use super::{History, Severity, Workbench};
use crate::gpu::readback::read_texture;
use crate::render::RenderError;
use crate::render::instruments::{Inspection, Inspector, Preview, Previews, Versus};
use crate::scene::{CompareMode, Image, Panel, QueryShape, Settings, Value};
use glam::Vec2;
use std::path::{Path, PathBuf};

pub struct Tools {
    /// How the second side of a comparison differs from the first.
    pub second_changes: Vec<(String, Value)>,
    pub second_history: History,
    pub inspection: Option<Inspection>,
    pub brute_force_check: Option<BruteForceCheck>,
    pub structure_table: Option<StructureTable>,
    /// Stays until the shaders are sound again.
    pub shader_error: Option<String>,
    versus: Option<Versus>,
    inspector: Option<Inspector>,
    previews: Option<Previews>,
    shader_files: Watch,
    has_new_shaders: bool,
    /// Whether the last frame found something that the panels, laid out before it, do not show yet.
    has_news: bool,
}

/// The shader files of the checkout that the program was built in, if it is still there, or of `FROXEL_SHADERS`.
fn shader_paths() -> Vec<PathBuf> {
    let folder = std::env::var_os("FROXEL_SHADERS")
        .map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders"), PathBuf::from);
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "wgsl")).collect()
}

impl Tools {
    pub fn new() -> Self {
        Self {
            second_changes: Vec::new(),
            second_history: History::default(),
            inspection: None,
            brute_force_check: None,
            structure_table: None,
            shader_error: None,
            versus: None,
            inspector: None,
            previews: None,
            shader_files: Watch::new(shader_paths()),
            has_new_shaders: false,
            has_news: false,
        }
    }

    pub fn second_side(&self) -> Option<&crate::render::Renderer> {
        self.versus.as_ref().map(|versus| &versus.second)
    }

    pub(super) fn is_changing(&self) -> bool {
        self.has_news || self.second_side().is_some_and(|second| !second.is_settled())
    }

    pub(super) fn is_measuring(&mut self) -> bool {
        self.structure_table.as_mut().is_some_and(StructureTable::poll)
    }

    pub(super) fn record_frame(&mut self, frame_ms: f64) {
        self.versus.iter_mut().for_each(|versus| self.second_history.push(frame_ms, &mut versus.second));
    }

    pub(super) fn look_at_shader_files(&mut self) -> bool {
        self.has_new_shaders |= self.shader_files.has_changed();
        self.has_new_shaders
    }

    pub(super) fn forget_scene(&mut self) {
        (self.versus, self.inspection, self.brute_force_check, self.structure_table) = (None, None, None, None);
    }

    pub(super) fn forget_device(&mut self) {
        (self.versus, self.inspector, self.previews) = (None, None, None);
    }
}

impl Workbench {
    pub fn second_settings(&self) -> Settings {
        let mut settings = Settings { query: QueryShape::None, ..self.settings() };
        self.tools.second_changes.iter().for_each(|(key, value)| _ = settings.set(key, value));
        settings
    }

    pub fn preview(&mut self, preview: Preview) -> Result<Image, RenderError> {
        let previews = self.tools.previews.take().map_or_else(|| Previews::new(&self.renderer), Ok)?;
        let previews = self.tools.previews.insert(previews);
        previews.draw(&mut self.renderer, preview);
        Ok(Image::new(previews.picture.size(), read_texture(self.renderer.gpu(), &previews.picture.texture)?)?)
    }

    pub fn render_with_tools(&mut self, target: &wgpu::Texture) -> Result<(), RenderError> {
        let (settings, steps_before) =
            (self.settings(), self.renderer.drawings.query.as_ref().map(|query| query.fingerprint()));
        if settings.compare == CompareMode::Off {
            self.tools.versus = None;
            self.renderer.render(target)?;
        } else {
            self.render_both_sides(target)?;
        }
        let inspection = if settings.panel == Panel::Pixel { self.inspect()? } else { None };
        let steps = self.renderer.drawings.query.as_ref().map(|query| query.fingerprint());
        self.tools.has_news = inspection != self.tools.inspection || steps != steps_before;
        self.tools.inspection = inspection;
        Ok(())
    }

    fn render_both_sides(&mut self, target: &wgpu::Texture) -> Result<(), RenderError> {
        let (settings, is_capture) = (self.second_settings(), self.adapter.is_none());
        let versus = self.tools.versus.take().map_or_else(|| Versus::new(&self.renderer), Ok)?;
        let versus = self.tools.versus.insert(versus);
        versus.follow(&self.renderer, settings)?;
        if is_capture {
            versus.second.settle(crate::gpu::texture::size_of_texture(target))?;
        }
        versus.render(&mut self.renderer, target)
    }

    fn inspect(&mut self) -> Result<Option<Inspection>, RenderError> {
        self.tools.inspector = self.tools.inspector.take().or_else(|| Inspector::new(&self.renderer));
        let (settings, Some(inspector)) = (self.settings(), &mut self.tools.inspector) else {
            self.say(
                Severity::Error,
                "This device's fragment shaders cannot write to buffers, which the inspector needs",
            );
            self.change_settings(|settings| settings.panel = Panel::Settings);
            return Ok(None);
        };
        let pixel = Vec2::new(settings.pixel_x, settings.pixel_y) * self.renderer.stats().size.as_vec2();
        Ok(inspector.inspect(&mut self.renderer, pixel.as_uvec2())?)
    }

    pub(super) fn reload_shaders(&mut self, trial_target: &wgpu::Texture) {
        if !std::mem::take(&mut self.tools.has_new_shaders) {
            return;
        }
        let read = |path: &PathBuf| Some((path.file_stem()?.to_str()?.to_owned(), std::fs::read_to_string(path).ok()?));
        let texts = self.tools.shader_files.paths().iter().filter_map(read).collect();
        self.tools.shader_error = self.renderer.set_shaders(texts, trial_target).err().map(|error| error.to_string());
        match self.tools.shader_error.clone() {
            Some(error) => self.say(Severity::Error, error),
            None => {
                self.tools.forget_device();
                self.say(Severity::Note, "Shaders reloaded");
            }
        }
    }
}
