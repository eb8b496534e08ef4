//! One open window: each frame it lays out the overlay, draws the scene, and paints the overlay over it.

use super::surface::Surface;
use super::{Launch, WindowError, say, warn};
use crate::gpu::GpuError;
use crate::overlay::{Departure, Overlay, Painter};
use crate::render::RenderError;
use crate::workbench::{Gestures, Severity, Workbench};
use glam::UVec2;
use std::sync::Arc;
use std::time::{Duration, Instant};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

/// A device that fails again sooner than this after a recovery is given up.
const RECOVERY_INTERVAL: Duration = Duration::from_secs(10);

pub struct Viewer {
    pub bench: Workbench,
    overlay: Overlay,
    window: Arc<Window>,
    /// Gone only while it is replaced: a window can have just one swap chain.
    output: Option<Output>,
    adapter_name: Option<String>,
    title: String,
    /// When the last frame began, unless the window has been idle since.
    last_frame: Option<Instant>,
    next_frame: Option<Instant>,
    recovered_at: Option<Instant>,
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
        let (scale, max_side) = (window.scale_factor() as f32, surface.gpu.device().limits().max_texture_dimension_2d);
        let input = egui_winit::State::new(
            painter.context.clone(),
            egui::ViewportId::ROOT,
            window,
            Some(scale),
            None,
            Some(max_side as usize),
        );
        Ok(Self { surface, painter, input })
    }
}

impl Viewer {
    pub fn open(event_loop: &ActiveEventLoop, launch: Launch) -> Result<Self, WindowError> {
        let size = launch.size.map_or(winit::dpi::LogicalSize::new(1280, 720).into(), |size| {
            winit::dpi::Size::from(winit::dpi::PhysicalSize::new(size.x, size.y))
        });
        let attributes = Window::default_attributes().with_title("Froxel").with_inner_size(size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(WindowError::display)?);
        let output = Output::new(event_loop, &window, launch.adapter.as_deref())?;
        let size = UVec2::new(window.inner_size().width, window.inner_size().height).max(UVec2::ONE);
        let mut bench = Workbench::new(&output.surface.gpu, launch.opened, Some(size))?;
        bench.tools.second_changes = launch.second_changes;
        Ok(Self {
            bench,
            overlay: Overlay::default(),
            window,
            output: Some(output),
            adapter_name: launch.adapter,
            title: String::new(),
            last_frame: None,
            next_frame: Some(Instant::now()),
            recovered_at: None,
        })
    }

    pub fn wants_to_quit(&self) -> bool {
        self.overlay.wants_to_quit
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<(), WindowError> {
        let Some(output) = &mut self.output else { return Ok(()) };
        match event {
            WindowEvent::RedrawRequested => match self.frame() {
                Err(WindowError::Render(RenderError::Gpu(failure))) => return self.recover(event_loop, failure),
                outcome => return outcome,
            },
            WindowEvent::CloseRequested => {
                self.overlay.depart(&mut self.bench, Departure::Quit);
                self.window.request_redraw();
            }
            _ if output.input.on_window_event(&self.window, event).repaint => self.window.request_redraw(),
            _ => {}
        }
        Ok(())
    }

    /// Asks for a frame if one is due, and returns when it next wants to be asked.
    pub fn wake(&mut self) -> Instant {
        let now = Instant::now();
        if self.bench.poll() {
            // Progress is worth a few frames a second, and no more: loading needs the processor.
            let soon = if self.bench.progress().is_some() { now + self.bench.poll_interval() } else { now };
            self.next_frame = Some(self.next_frame.map_or(soon, |moment| moment.min(soon)));
        }
        if self.next_frame.is_some_and(|moment| moment <= now) {
            self.window.request_redraw();
        }
        self.next_frame.into_iter().filter(|&moment| moment > now).fold(now + self.bench.poll_interval(), Instant::min)
    }

    fn frame(&mut self) -> Result<(), WindowError> {
        let (start, last_frame) = (Instant::now(), self.last_frame.take());
        self.next_frame = None;
        let Some(Output { surface, painter, input }) =
            self.output.as_mut().filter(|output| !output.surface.is_minimised())
        else {
            return Ok(());
        };
        let seconds = last_frame.map_or(1.0 / 60.0, |last| (start - last).as_secs_f64().min(1.0));
        // The clock goes first, so that the overlay's marks are where this frame has their items.
        self.bench.advance(seconds);
        let mut laid = painter.lay_out(input.take_egui_input(&self.window), &mut self.overlay, &mut self.bench);
        input.handle_platform_output(&self.window, std::mem::take(&mut laid.platform_output));
        let repaint_after =
            laid.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |viewport| viewport.repaint_delay);
        self.bench.steer(&self.overlay.gestures, seconds as f32);

        let target = surface.acquire(self.bench.settings().vsync)?;
        target.iter().try_for_each(|target| self.bench.render(&target.texture))?;
        painter.paint(&surface.gpu, laid, target.as_ref().map(|target| &target.texture));
        let Some(target) = target else {
            self.next_frame = Some(start + Duration::from_millis(50));
            return Ok(());
        };
        self.window.pre_present_notify();
        surface.gpu.queue().present(target);
        let is_software = surface.gpu.is_software();
        if is_software {
            // Frames queued on a software adapter would only make the input lag.
            surface.gpu.wait()?;
        }
        self.bench.record_frame(
            1e3 * last_frame.filter(|_| !is_software).map_or(start.elapsed(), |last| start - last).as_secs_f64(),
        );
        self.tell();

        if self.bench.is_changing() || self.overlay.gestures != Gestures::default() {
            (self.last_frame, self.next_frame) = (Some(start), Some(start));
        } else {
            self.next_frame = start.checked_add(repaint_after);
        }
        Ok(())
    }

    /// Keeps the terminal and the title bar up to date.
    fn tell(&mut self) {
        for (severity, text) in self.overlay.take_messages() {
            match severity {
                Severity::Note => say(format_args!("{text}")),
                Severity::Warning => warn(&text),
                Severity::Error => say(format_args!("error: {text}")),
            }
        }
        let mark = if self.bench.editor.has_unsaved_changes() { " (edited)" } else { "" };
        let title = format!("Froxel: {}{mark}", self.bench.record().request.title());
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    /// Opens the device again after it was lost, ran out of memory or refused a command.
    fn recover(&mut self, event_loop: &ActiveEventLoop, failure: GpuError) -> Result<(), WindowError> {
        if self.recovered_at.replace(Instant::now()).is_some_and(|last| last.elapsed() < RECOVERY_INTERVAL) {
            return Err(failure.into());
        }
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
