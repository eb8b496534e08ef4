//! One open window: each frame it takes the user's requests, draws the scene, and paints the overlay.

use super::surface::Surface;
use super::{Launch, WindowError, navigate};
use crate::capture;
use crate::gpu::texture::size_of_texture;
use crate::overlay::{Gestures, Overlay, Requests};
use crate::render::Renderer;
use crate::scene::{Camera, Settings};
use glam::UVec2;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

/// A software adapter starts with about this many pixels, and loses more while frames take longer than this.
const SOFTWARE_PIXELS: f32 = 640.0 * 360.0;
const SOFTWARE_FRAME_MS: f64 = 200.0;
const SMALLEST_AUTOMATIC_SCALE: f32 = 0.25;

pub struct Viewer {
    pub surface: Surface,
    renderer: Renderer,
    overlay: Overlay,
    input: egui_winit::State,
    first_camera: Option<Camera>,
    /// When the last frame began, unless the window has been idle since.
    last_frame: Option<Instant>,
    /// While the render scale is still the viewer's to choose: the slow frames in a row.
    slow_frames: Option<u32>,
    pub next_frame: Option<Instant>,
    pub wants_to_quit: bool,
}

impl Viewer {
    pub fn open(event_loop: &ActiveEventLoop, mut launch: Launch) -> Result<Self, WindowError> {
        let size = launch.size.map_or(winit::dpi::LogicalSize::new(1280, 720).into(), |size| {
            winit::dpi::Size::from(winit::dpi::PhysicalSize::new(size.x, size.y))
        });
        let attributes =
            Window::default_attributes().with_title(format!("Froxel: {}", launch.title)).with_inner_size(size);
        let window = event_loop.create_window(attributes).map_err(WindowError::display)?;
        let surface = Surface::new(event_loop, window, launch.adapter.as_deref())?;

        let (is_software, settings) = (surface.gpu.is_software(), &mut launch.scene.settings);
        let is_open = |key: &str| !launch.stated_keys.iter().any(|stated| stated == key);
        if !is_software && is_open("msaa") {
            settings.msaa = 4;
        }
        if !is_software && is_open("anisotropy") {
            settings.anisotropy = 16;
        }
        let picks_scale = is_software && is_open("render_scale");
        // These two cost the same at any render scale, so they have to come down with it.
        if picks_scale && is_open("shadow.atlas_size") {
            settings.shadow_atlas_size = 1024;
        }
        if picks_scale && is_open("probe.resolution") {
            settings.probe_resolution = 32;
        }

        let mut renderer = Renderer::new(&surface.gpu, launch.scene)?;
        renderer.set_time(launch.seconds);
        renderer.set_camera(launch.camera);
        let overlay = Overlay::new(&surface.gpu, surface.format(), launch.title);
        let (window, max_side) = (&surface.window, surface.gpu.device().limits().max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(
            overlay.context.clone(),
            egui::ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            Some(max_side),
        );
        let (pixels, slow_frames) =
            (window.inner_size().width as f32 * window.inner_size().height as f32, picks_scale.then_some(0));
        let mut viewer = Self {
            surface,
            renderer,
            overlay,
            input,
            first_camera: launch.camera,
            last_frame: None,
            slow_frames,
            next_frame: Some(Instant::now()),
            wants_to_quit: false,
        };
        if picks_scale && pixels > SOFTWARE_PIXELS {
            viewer.lower_render_scale((SOFTWARE_PIXELS / pixels).sqrt())?;
        }
        Ok(viewer)
    }

    pub fn handle(&mut self, event: &WindowEvent) -> Result<(), WindowError> {
        match event {
            WindowEvent::RedrawRequested => return self.frame(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.wants_to_quit = true,
            _ if self.input.on_window_event(&self.surface.window, event).repaint => {
                self.surface.window.request_redraw()
            }
            _ => {}
        }
        Ok(())
    }

    fn frame(&mut self) -> Result<(), WindowError> {
        let (start, last_frame) = (Instant::now(), self.last_frame.take());
        self.next_frame = None;
        if self.surface.is_minimised() {
            return Ok(());
        }
        let seconds = last_frame.map_or(1.0 / 60.0, |last| (start - last).as_secs_f64().min(1.0));
        let mut laid = self.overlay.lay_out(self.input.take_egui_input(&self.surface.window), &self.renderer);
        self.input.handle_platform_output(&self.surface.window, std::mem::take(&mut laid.output.platform_output));
        let settings_before = self.renderer.settings();
        self.apply(&laid.requests, seconds);

        let target = self.surface.acquire(self.renderer.settings().vsync)?;
        if let Some(target) = &target {
            if laid.requests.screenshot {
                self.screenshot(size_of_texture(&target.texture));
            }
            // A setting that asks for more than the device can give is taken back, and does not end the program.
            if let Err(error) = self.renderer.render(&target.texture) {
                self.renderer.set_settings(settings_before)?;
                self.renderer.render(&target.texture)?;
                self.overlay.notify(error.to_string());
            }
        }
        self.overlay.paint(&self.surface.gpu, laid.output, target.as_ref().map(|target| &target.texture));
        let Some(target) = target else {
            self.next_frame = Some(start + Duration::from_millis(50));
            return Ok(());
        };
        self.surface.window.pre_present_notify();
        self.surface.gpu.queue().present(target);
        self.finish_frame(start, last_frame)?;

        let is_running = !self.renderer.settings().pause
            && (self.renderer.scene().tour.is_some() || self.renderer.live_scene().has_motion());
        if is_running
            || !self.renderer.is_settled()
            || laid.requests.gestures != Gestures::default()
            || laid.requests.screenshot
        {
            (self.last_frame, self.next_frame) = (Some(start), Some(start));
        } else {
            self.next_frame = start.checked_add(laid.repaint_after);
        }
        Ok(())
    }

    fn apply(&mut self, requests: &Requests, seconds: f64) {
        self.wants_to_quit |= requests.quit;
        if requests.settings.render_scale != self.renderer.settings().render_scale {
            self.slow_frames = None;
        }
        if let Err(error) = self.renderer.set_settings(requests.settings) {
            self.overlay.notify(error.to_string());
        }
        if requests.recapture_probes {
            self.renderer.recapture_probes();
        }
        if requests.reset_camera {
            self.renderer.set_camera(self.first_camera);
        } else if requests.go_inside {
            self.renderer.set_camera(Some(self.renderer.camera().moved_inside(self.renderer.live_scene().bounds())));
        } else if requests.gestures != Gestures::default() {
            let (camera, bounds) = (self.renderer.camera(), self.renderer.live_scene().bounds());
            let scene_metres =
                if bounds.is_valid() { bounds.size().length() } else { 10.0 }.min(camera.far - camera.near);
            self.renderer.set_camera(Some(navigate::moved(
                camera,
                &requests.gestures,
                requests.settings.orbit_camera,
                scene_metres,
                seconds as f32,
            )));
        }
        if !self.renderer.settings().pause {
            self.renderer.set_time(self.renderer.seconds() + seconds);
        }
    }

    fn finish_frame(&mut self, start: Instant, last_frame: Option<Instant>) -> Result<(), WindowError> {
        let is_software = self.surface.gpu.is_software();
        if is_software {
            // Frames queued on a software adapter would only make the input lag.
            self.surface.gpu.wait()?;
        }
        let frame_ms =
            1e3 * last_frame.filter(|_| !is_software).map_or(start.elapsed(), |last| start - last).as_secs_f64();
        self.overlay.record_frame(&mut self.renderer, frame_ms);
        for warning in self.renderer.take_warnings() {
            super::warn(&warning);
            self.overlay.notify(warning);
        }

        let scale = self.renderer.settings().render_scale;
        let is_slow = frame_ms > SOFTWARE_FRAME_MS && scale > SMALLEST_AUTOMATIC_SCALE;
        self.slow_frames = self.slow_frames.map(|count| if is_slow { count + 1 } else { 0 });
        if self.slow_frames == Some(3) {
            self.lower_render_scale(scale * (0.8 * SOFTWARE_FRAME_MS / frame_ms).sqrt() as f32)?;
        }
        Ok(())
    }

    fn lower_render_scale(&mut self, scale: f32) -> Result<(), WindowError> {
        let render_scale = ((20.0 * scale).floor() / 20.0).max(SMALLEST_AUTOMATIC_SCALE);
        self.renderer.set_settings(Settings { render_scale, ..self.renderer.settings() })?;
        self.slow_frames = Some(0);
        let note = format!("Software adapter: render scale lowered to {render_scale}");
        super::say(format_args!("{note} (--set render_scale=1 keeps it full)"));
        self.overlay.notify(note);
        Ok(())
    }

    /// Saves the picture at full scale and without the overlay, under a name that is not taken.
    fn screenshot(&mut self, size: UVec2) {
        let path = (1..)
            .map(|number| PathBuf::from(format!("froxel-{number:03}.png")))
            .find(|path| !path.exists())
            .unwrap_or_default();
        let settings = self.renderer.settings();
        let full_scale = Settings { render_scale: settings.render_scale.max(1.0), ..settings };
        let image = self.renderer.set_settings(full_scale).and_then(|()| capture::frame(&mut self.renderer, size));
        let image = self.renderer.set_settings(settings).and(image).map_err(|error| error.to_string());
        let saved = image.and_then(|image| capture::save_png(&path, &image).map_err(|error| error.to_string()));
        let outcome = saved.map_or_else(|why| why, |()| format!("Saved {}", path.display()));
        super::say(format_args!("{outcome}"));
        self.overlay.notify(outcome);
    }
}
