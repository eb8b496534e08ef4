//! One scene as a person works on it: drawn, walked through, edited, compared and saved. No window and no panels.
//!
//! A frame calls [`Workbench::render`], which touches no file. Anything that touches files or waits for the GPU is
//! queued with [`Workbench::request`], and [`Workbench::poll`] carries it out between frames.

mod adapter;
mod between_frames;
mod browsing;
mod check_results;
mod checks;
mod command;
mod compiling;
#[cfg(test)]
mod compiling_tests;
mod costs;
mod files;
mod guides;
mod guiding;
mod history;
mod loader;
mod message;
mod meter_tool;
mod navigate;
mod open;
mod opening;
mod pacing;
mod pixel_tool;
mod preview_tool;
mod requests;
mod rescue;
mod rescue_file;
mod saving;
mod scale;
mod selftest_run;
mod shader_folder;
mod tool_steps;
mod tools;
mod truth;
mod watch;

pub use costs::scattered_lights_stay;
pub use guides::{GUIDES, GuideStep};
pub use history::{History, Sample};
pub use message::{Message, Severity};
pub use navigate::Gestures;
pub use open::{COMPILING_THE_LEVEL, OpenError, OpenRequest, Opened, SCENE_ENDINGS};
pub use pacing::FramePace;
pub use requests::{Browse, Choice, Departure, Edit, Reply, Request};
pub use rescue_file::Rescue;
pub use selftest_run::SelftestRun;

use crate::editor::{Editor, Selection};
use crate::gpu::texture::size_of_texture;
use crate::gpu::{Gpu, GpuError};
use crate::render::{PictureNumber, RenderError, Renderer};
use crate::scene::{Camera, CompareMode, Settings, ViewMode};
use crate::visibility::queries::Walker;
use adapter::AdapterChoices;
use glam::UVec2;

pub struct Workbench {
    pub renderer: Renderer,
    pub editor: Editor,
    pub history: History,
    pub tools: tools::Tools,
    /// Set once the user has asked to quit, and any unsaved edits are dealt with.
    pub wants_to_quit: bool,
    /// The size of the picture on screen, in pixels.
    pub size: UVec2,
    /// How many scenes have been opened.
    pub scene_count: u64,
    /// The step of a lesson that is being shown.
    pub guide_step: Option<GuideStep>,
    /// Waiting for [`Workbench::poll`].
    requests: Vec<Request>,
    /// The replies and the messages wait for the overlay to take them.
    replies: Vec<Reply>,
    messages: Vec<Message>,
    files: files::Files,
    compiling: compiling::Compiling,
    /// None in a capture, whose settings are the same on every adapter.
    adapter: Option<AdapterChoices>,
    /// The view that the command line asked for.
    home_camera: Option<Camera>,
    /// Where the camera was when the view was frozen.
    way_back: Option<navigate::WayBack>,
    walker: Walker,
    /// The last settings that a frame could be drawn with.
    sound_settings: Settings,
    browsing: requests::Browsing,
    /// What the window's last frame showed.
    last_picture: Option<PictureNumber>,
    /// Whether the user has been told that the render scale comes down.
    has_told_of_scale: bool,
}

impl Workbench {
    /// With a window's size, it fits the settings that nobody stated to the adapter.
    pub fn new(gpu: &Gpu, opened: Opened, window_size: Option<UVec2>) -> Result<Self, RenderError> {
        let Opened { mut live, source, record, camera } = opened;
        let adapter = window_size.map(|size| AdapterChoices::new(gpu, size, &record.stated_keys));
        if let Some(adapter) = &adapter {
            live.set_settings(adapter.applied_to(live.scene().settings))?;
        }
        let mut renderer = Renderer::with_live_scene(gpu, live)?;
        renderer.set_camera(camera);
        renderer.forgo_outputs();
        Ok(Self {
            editor: Editor::new(source),
            history: History::default(),
            tools: tools::Tools::new(),
            wants_to_quit: false,
            size: window_size.unwrap_or(UVec2::ONE),
            scene_count: 1,
            guide_step: None,
            requests: Vec::new(),
            replies: Vec::new(),
            messages: Vec::new(),
            files: files::Files::new(record),
            compiling: compiling::Compiling::new(window_size.is_some()),
            adapter,
            home_camera: camera,
            way_back: None,
            walker: Walker::default(),
            sound_settings: renderer.settings(),
            browsing: Default::default(),
            last_picture: None,
            has_told_of_scale: false,
            renderer,
        })
    }

    /// Queues work for the next [`Workbench::poll`].
    pub fn request(&mut self, request: Request) {
        self.requests.push(request);
    }

    /// Queues an edit for the next [`Workbench::poll`].
    pub fn edit(&mut self, edit: Edit) {
        self.request(Request::Edit(edit));
    }

    /// If requests are waiting, they still see the old selection.
    pub fn select(&mut self, selection: impl Into<Selection>) {
        let selection = selection.into();
        if self.requests.is_empty() {
            self.editor.selection = selection;
        } else {
            self.edit(Edit::Select(selection));
        }
    }

    /// Makes the next edit an undo step of its own. Edits that are waiting still belong to the old step.
    pub fn end_gesture(&mut self) {
        if self.requests.is_empty() {
            self.editor.end_gesture();
        } else {
            self.edit(Edit::EndGesture);
        }
    }

    pub fn take_replies(&mut self) -> Vec<Reply> {
        std::mem::take(&mut self.replies)
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.messages)
    }

    pub fn say(&mut self, severity: Severity, text: impl ToString) {
        self.messages.push(Message { severity, text: text.to_string() });
    }

    /// Shows the error, if there is one.
    pub fn report<T>(&mut self, outcome: Result<T, impl ToString>) -> Option<T> {
        outcome.map_err(|error| self.say(Severity::Error, error)).ok()
    }

    pub fn settings(&self) -> Settings {
        self.renderer.settings()
    }

    /// The settings that the scene brings, with the adapter's choices and the values of the present preset.
    pub fn usual_settings(&self) -> Settings {
        let own = self.record().own_settings;
        let usual = self.adapter.as_ref().map_or(own, |adapter| adapter.applied_to(own));
        Settings { quality: usual.quality, ..usual.with_quality(self.settings().quality) }
    }

    /// A change by the user, which the adapter's choices then leave alone.
    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.settings();
        change(&mut settings);
        if settings.freeze != self.settings().freeze {
            self.way_back = settings.freeze.then(|| navigate::WayBack(self.renderer.own_camera()));
        }
        if let Some(adapter) = &mut self.adapter {
            adapter.yield_to(&settings, &self.renderer.settings());
        }
        let outcome = self.renderer.set_settings(settings);
        self.report(outcome);
    }

    /// Whether the picture, or the second side of a comparison, is the path tracer's.
    fn traces_paths(&self) -> bool {
        let is_compared = self.settings().compare != CompareMode::Off;
        self.settings().view == ViewMode::PathTraced
            || is_compared && self.second_settings().view == ViewMode::PathTraced
    }

    /// Whether the clock stands still. The path tracer stops it, or a scene that moves would never get past its first wave.
    fn is_paused(&self) -> bool {
        self.settings().pause || self.traces_paths()
    }

    /// Lets the clock run, unless the picture is waiting for pipelines.
    pub fn advance(&mut self, seconds: f64) {
        if !self.is_paused() && !self.compiling.is_under_way() {
            self.renderer.set_time(self.renderer.seconds() + seconds);
        }
    }

    /// Whether the next frame will differ even if nobody does anything.
    pub fn is_changing(&self) -> bool {
        if self.compiling.is_under_way() {
            return false;
        }
        let is_falling = self.settings().walk && self.walker.is_falling();
        self.is_in_motion()
            || is_falling
            || !self.messages.is_empty()
            || !self.renderer.is_settled()
            || self.tools.is_changing()
            || self.tools.meter.is_owed_a_frame()
            || self.wants_frame_for_scale()
    }

    /// Draws the scene with whatever tools are on. Only a failed device is an error: a setting that asks too much is
    /// taken back, and any other refusal is shown.
    pub fn render(&mut self, target: &wgpu::Texture) -> Result<(), GpuError> {
        self.size = size_of_texture(target);
        if self.compiling.is_on() {
            let second_side = self.tools.synced_second_side(&self.renderer);
            self.compiling.sync(&mut self.renderer, second_side, target.format());
        }
        if self.compiling.is_under_way() {
            return self.renderer.repeat_frame(target);
        }
        self.renderer.set_dynamic_scale(self.dynamic_scale());
        let may_be_last = !self.is_in_motion();
        self.tools.meter.prepare_frame(&mut self.renderer, may_be_last);
        let mut outcome = self.render_with_tools(target);
        if let Err(error) = outcome.clone()
            && self.settings() != self.sound_settings
            && self.renderer.gpu().check().is_ok()
        {
            self.say(Severity::Error, error);
            outcome = self.renderer.set_settings(self.sound_settings).and_then(|()| self.render_with_tools(target));
        }
        self.renderer.gpu().check()?;
        if self.report(outcome).is_some() {
            self.sound_settings = self.settings();
        }
        for warning in self.renderer.take_warnings() {
            self.say(Severity::Warning, warning);
        }
        Ok(())
    }

    fn is_in_motion(&self) -> bool {
        let has_motion = self.renderer.is_on_tour() || self.renderer.live_scene().has_motion();
        has_motion && !self.is_paused()
    }

    /// Notes how long the last frame took in all.
    pub fn record_frame(&mut self, frame_ms: f64) {
        if self.compiling.is_under_way() {
            // The frame only repeated a picture.
            return;
        }
        self.history.push(frame_ms, &mut self.renderer);
        self.tools.record_frame(frame_ms);
    }

    /// Makes the choices that a window would make on this kind of adapter, from the next scene on.
    #[cfg(test)]
    pub fn pretend_adapter(&mut self, kind: wgpu::DeviceType) {
        self.adapter = Some(AdapterChoices::for_kind(kind, self.size, &[]));
    }

    /// Goes on with the same scene, view and unsaved edits on another device, after the old one has failed.
    pub fn move_to(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        let mut live = self.renderer.live_scene().clone();
        live.set_settings(self.sound_settings)?;
        let mut renderer = Renderer::with_live_scene(gpu, live)?;
        renderer.set_camera(self.renderer.own_camera());
        renderer.forgo_outputs();
        self.renderer = renderer;
        self.tools.forget_device();
        self.compiling.start_afresh();
        self.restart_staged_loading();
        Ok(())
    }
}
