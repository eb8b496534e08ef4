//! One open window: each frame it lays out the overlay, draws the scene, and paints the overlay over it.
//!
//! [`Viewer::frame`] touches no file and leaves waiting for the GPU to [`Viewer::between_frames`].

use super::chooser::Chooser;
use super::display::{RefreshRate, window_attributes};
use super::error::WindowError;
use super::folders::state_folder;
use super::stderr::{say, warn};
use super::surface::Surface;
use crate::editor::EditError;
use crate::gpu::GpuError;
use crate::overlay::{Overlay, Painter};
use crate::render::RenderError;
use crate::scene::Value;
use crate::workbench::{
    Departure, FramePace, Gestures, Message, OpenRequest, Opened, Request, Rescue, Severity, Workbench,
};
use glam::UVec2;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

/// A device that fails again sooner than this after a recovery is given up.
const RECOVERY_INTERVAL: Duration = Duration::from_secs(10);
/// How soon a frame is tried again when the swap chain had no texture for it.
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// What the window starts with.
pub struct Launch {
    pub opened: Opened,
    /// The second side of a comparison.
    pub second_changes: Vec<(String, Value)>,
    pub size: Option<UVec2>,
    pub adapter: Option<String>,
}

pub struct Viewer {
    bench: Workbench,
    overlay: Overlay,
    window: Arc<Window>,
    /// None only while it is being replaced: a window can have just one swap chain.
    output: Option<Output>,
    adapter_name: Option<String>,
    title: String,
    /// When the last frame began, unless the window has been idle since.
    last_frame: Option<Instant>,
    /// When the next frame is due. None while the window waits for input.
    next_frame: Option<Instant>,
    /// The last frame, until [`Viewer::between_frames`] has timed it.
    presented: Option<Presented>,
    recovered_at: Option<Instant>,
    refresh_rate: RefreshRate,
    chooser: Option<Chooser>,
    has_warned_of_vsync: bool,
}

/// A frame that has been handed to the display.
struct Presented {
    start: Instant,
    /// From the start of the frame before, unless the window was idle in between.
    interval: Option<Duration>,
    /// The CPU's work, without its waits for the swap chain.
    cpu_time: Duration,
    /// How soon egui wants another frame.
    repaint_delay: Duration,
}

/// Everything of the window's that belongs to one device.
struct Output {
    surface: Surface,
    painter: Painter,
    input: egui_winit::State,
}

impl Output {
    fn new(
        event_loop: &ActiveEventLoop,
        window: &Arc<Window>,
        adapter_name: Option<&str>,
    ) -> Result<Self, WindowError> {
        let surface = Surface::new(event_loop, window.clone(), adapter_name)?;
        let painter = Painter::new(&surface.gpu, surface.format());
        let max_side = surface.gpu.device().limits().max_texture_dimension_2d;
        let input = egui_winit::State::new(
            painter.context.clone(),
            egui::ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            Some(max_side as usize),
        );
        Ok(Self { surface, painter, input })
    }
}

impl Viewer {
    pub fn open(event_loop: &ActiveEventLoop, launch: Launch) -> Result<Self, WindowError> {
        let title = title_of(&launch.opened.record.request, false);
        let attributes = window_attributes(&title, launch.size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(WindowError::display)?);
        let output = Output::new(event_loop, &window, launch.adapter.as_deref())?;
        let size = UVec2::new(window.inner_size().width, window.inner_size().height).max(UVec2::ONE);
        let mut bench = Workbench::new(&output.surface.gpu, launch.opened, Some(size))?;
        bench.set_second_changes(launch.second_changes);
        let mut overlay = Overlay::default();
        overlay.offer(Rescue::all_in(&state_folder()));
        Ok(Self {
            bench,
            overlay,
            window,
            output: Some(output),
            adapter_name: launch.adapter,
            title,
            last_frame: None,
            next_frame: Some(Instant::now()),
            presented: None,
            recovered_at: None,
            refresh_rate: RefreshRate::default(),
            chooser: None,
            has_warned_of_vsync: false,
        })
    }

    pub fn wants_to_quit(&self) -> bool {
        self.bench.wants_to_quit
    }

    /// See [`Workbench::rescue_edits`].
    pub fn rescue_edits(&mut self) -> Result<Option<PathBuf>, EditError> {
        self.bench.rescue_edits(&state_folder()).or_else(|_| self.bench.rescue_edits(&std::env::temp_dir()))
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<(), WindowError> {
        let Some(output) = &mut self.output else { return Ok(()) };
        match event {
            WindowEvent::RedrawRequested if output.surface.is_minimised() => {
                self.last_frame = None;
                self.next_frame = None;
            }
            WindowEvent::RedrawRequested => {
                output.surface.sync(self.bench.settings().vsync);
                return match self.frame() {
                    Err(WindowError::Render(RenderError::Gpu(failure))) => self.recover(event_loop, failure),
                    outcome => outcome,
                };
            }
            WindowEvent::CloseRequested => self.bench.request(Request::Depart(Departure::Quit)),
            _ => {
                if output.input.on_window_event(&self.window, event).repaint {
                    self.bench.note_input();
                    self.window.request_redraw();
                }
            }
        }
        Ok(())
    }

    /// Lays out, renders, paints and presents.
    fn frame(&mut self) -> Result<(), WindowError> {
        let Some(Output { surface, painter, input }) = &mut self.output else { return Ok(()) };
        let start = Instant::now();
        let interval = self.last_frame.take().map(|last| start - last);
        let seconds = interval.map_or(1.0 / 60.0, |interval| interval.as_secs_f64().min(1.0));
        self.next_frame = None;

        // The size and the clock go first, so that the overlay's marks are where this frame has their items.
        self.bench.size = surface.size();
        self.bench.advance(seconds);
        let mut layout = painter.lay_out(input.take_egui_input(&self.window), &mut self.overlay, &mut self.bench);
        input.handle_platform_output(&self.window, std::mem::take(&mut layout.platform_output));
        let viewport = layout.viewport_output.get(&egui::ViewportId::ROOT);
        let repaint_delay = viewport.map_or(Duration::MAX, |viewport| viewport.repaint_delay);
        self.bench.steer(&self.overlay.gestures, seconds as f32);

        let layout_time = start.elapsed();
        let Some(target) = surface.acquire()? else {
            painter.paint(&surface.gpu, layout, None);
            self.next_frame = Some(start + RETRY_INTERVAL);
            return Ok(());
        };
        let acquired_at = Instant::now();
        self.bench.render(&target.texture)?;
        painter.paint(&surface.gpu, layout, Some(&target.texture));
        let cpu_time = layout_time + acquired_at.elapsed();
        surface.present(target);
        self.presented = Some(Presented { start, interval, cpu_time, repaint_delay });
        Ok(())
    }

    /// Does what a frame may not: it waits for the GPU, carries out the overlay's requests and looks at files.
    pub fn between_frames(&mut self, event_loop: &ActiveEventLoop) -> Result<(), WindowError> {
        if let Some(presented) = self.presented.take()
            && let Err(failure) = self.finish_frame(presented)
        {
            self.recover(event_loop, failure)?;
        }
        let has_news = self.bench.poll();
        let has_choice = self.poll_chooser();
        let has_warning = self.warn_if_vsync_stays_on();
        if has_news || has_choice || has_warning {
            // Progress is worth a few frames a second, and no more: loading needs the processor.
            let delay = if self.bench.progress().is_some() { self.bench.poll_interval() } else { Duration::ZERO };
            let soon = Instant::now() + delay;
            self.next_frame = Some(self.next_frame.map_or(soon, |moment| moment.min(soon)));
        }
        self.print_messages();
        self.update_title();
        Ok(())
    }

    /// Asks for a frame if one is due, and returns when the event loop should wake again.
    pub fn schedule(&self) -> Instant {
        let now = Instant::now();
        let next_poll = now + self.bench.poll_interval();
        match self.next_frame {
            Some(moment) if moment > now => moment.min(next_poll),
            Some(_) => {
                self.window.request_redraw();
                next_poll
            }
            None => next_poll,
        }
    }

    /// Records how long the frame took, and decides when the next one is due.
    fn finish_frame(&mut self, presented: Presented) -> Result<(), GpuError> {
        let Presented { start, mut interval, cpu_time, repaint_delay } = presented;
        let gpu = self.bench.renderer.gpu();
        if gpu.is_software() {
            // Frames queued on a software adapter would only make the input lag.
            gpu.wait()?;
            interval = Some(start.elapsed());
        }
        let ms = |duration: Duration| 1e3 * duration.as_secs_f64();
        self.bench.record_frame(ms(interval.unwrap_or_else(|| start.elapsed())));
        self.bench.adjust_scale(FramePace {
            interval_ms: interval.map(ms),
            cpu_ms: ms(cpu_time),
            refresh_ms: self.refresh_rate.interval_ms(&self.window),
        });

        if self.bench.is_changing() || self.overlay.gestures != Gestures::default() {
            self.last_frame = Some(start);
            self.next_frame = Some(start);
        } else {
            self.next_frame = start.checked_add(repaint_delay);
        }
        Ok(())
    }

    /// Shows the file chooser if one is wanted. Returns whether it has closed.
    fn poll_chooser(&mut self) -> bool {
        if let Some(browse) = self.bench.start_browsing() {
            self.chooser = Some(Chooser::open(&self.window, &browse, self.bench.editor.source().path()));
        }
        let Some(choice) = self.chooser.as_ref().and_then(Chooser::poll) else { return false };
        self.chooser = None;
        self.bench.finish_browsing(choice);
        true
    }

    /// Warns once, and returns whether it has just done so.
    fn warn_if_vsync_stays_on(&mut self) -> bool {
        let is_stuck = self.output.as_ref().is_some_and(|output| !output.surface.can_skip_vsync);
        let must_warn = is_stuck && !self.bench.settings().vsync && !self.has_warned_of_vsync;
        if must_warn {
            self.has_warned_of_vsync = true;
            let text = "This driver offers no way to switch vsync off. `froxel bench` times frames without a display.";
            self.bench.say(Severity::Warning, text);
        }
        must_warn
    }

    fn print_messages(&mut self) {
        let mut messages = self.overlay.take_messages();
        if self.bench.wants_to_quit {
            // No frame will come to show the last ones.
            messages.extend(self.bench.take_messages());
        }
        for Message { severity, text } in messages {
            match severity {
                Severity::Note => say(format_args!("{text}")),
                Severity::Warning => warn(&text),
                Severity::Error => say(format_args!("error: {text}")),
            }
        }
    }

    fn update_title(&mut self) {
        let title = title_of(&self.bench.record().request, self.bench.has_unsaved_changes());
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    /// Opens the device again after it was lost, ran out of memory or refused a command.
    fn recover(&mut self, event_loop: &ActiveEventLoop, failure: GpuError) -> Result<(), WindowError> {
        if self.recovered_at.is_some_and(|last| last.elapsed() < RECOVERY_INTERVAL) {
            return Err(failure.into());
        }
        self.recovered_at = Some(Instant::now());
        self.output = None;
        let output = self.output.insert(Output::new(event_loop, &self.window, self.adapter_name.as_deref())?);
        self.bench.move_to(&output.surface.gpu)?;
        self.bench.say(
            Severity::Error,
            format!("{failure}. It was opened again, with the last scene and settings that worked."),
        );
        self.overlay.forget_textures();
        self.next_frame = Some(Instant::now());
        Ok(())
    }
}

fn title_of(request: &OpenRequest, is_edited: bool) -> String {
    let mark = if is_edited { " (edited)" } else { "" };
    format!("Froxel: {}{mark}", request.title())
}
