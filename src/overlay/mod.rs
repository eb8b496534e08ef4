//! The panels over the picture. They take egui's input and give back requests, and know nothing of windows.

mod controls;
mod legend;
mod readout;

use crate::gpu::Gpu;
use crate::render::Renderer;
use crate::scene::Settings;
use egui::{Align2, Color32, Key, RichText};
use readout::History;
use std::time::Duration;

const MARGIN: f32 = 10.0;
const NOTICE_SECONDS: f64 = 8.0;
const KEYS: [(&str, &str); 11] = [
    ("Drag", "look around, or orbit"),
    ("Right or Shift drag", "slide"),
    ("Scroll or pinch", "move in and out"),
    ("W A S D, Q E", "fly; Shift is faster"),
    ("O", "switch between fly and orbit"),
    ("I", "jump inside the scene"),
    ("R", "back to the scene's camera"),
    ("Space", "pause"),
    ("P or F12", "save a screenshot"),
    ("H", "hide the overlay"),
    ("Ctrl+Q", "quit"),
];

/// What the user asked for during one frame.
#[derive(Clone, Debug, Default)]
pub struct Requests {
    pub settings: Settings,
    pub recapture_probes: bool,
    pub reset_camera: bool,
    pub go_inside: bool,
    pub screenshot: bool,
    pub quit: bool,
    pub gestures: Gestures,
}

/// Input that no panel took, for the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gestures {
    /// In heights of the picture, rightward and downward.
    pub turn: glam::Vec2,
    pub slide: glam::Vec2,
    /// The natural logarithm of the magnification.
    pub zoom: f32,
    /// Right, up and forward, each 1 at walking pace.
    pub fly: glam::Vec3,
}

pub struct Overlay {
    pub context: egui::Context,
    painter: egui_wgpu::Renderer,
    title: String,
    is_shown: bool,
    history: History,
    /// With the time at which it first showed.
    notice: Option<(String, Option<f64>)>,
}

/// One frame of the overlay, laid out and ready to paint.
pub struct Laid {
    pub requests: Requests,
    /// When the overlay next needs a frame, even if nothing happens.
    pub repaint_after: Duration,
    pub output: egui::FullOutput,
}

impl Overlay {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, title: String) -> Self {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        // A press and its release may fall in two frames, which on a software adapter can be seconds apart.
        context.options_mut(|options| options.input_options.max_click_duration = 30.0);
        context.all_styles_mut(|style| {
            style.animation_time = 0.0;
            style.spacing.slider_width = 72.0;
            style.spacing.combo_width = 120.0;
            style.visuals.window_fill = Color32::from_rgba_unmultiplied(17, 19, 23, 235);
            style.visuals.window_shadow = egui::Shadow::NONE;
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
            style.visuals.selection.bg_fill = Color32::from_rgb(170, 98, 24);
            style.visuals.slider_trailing_fill = true;
        });
        let painter = egui_wgpu::Renderer::new(gpu.device(), format, egui_wgpu::RendererOptions::default());
        Self { context, painter, title, is_shown: true, history: History::default(), notice: None }
    }

    /// Shows a line of text for a few seconds.
    pub fn notify(&mut self, text: String) {
        self.notice = Some((text, None));
    }

    /// Adds the renderer's last frame, which took this long in all, to the timings.
    pub fn record_frame(&mut self, renderer: &mut Renderer, frame_ms: f64) {
        self.history.push(frame_ms, renderer.stats(), renderer.gpu_times());
    }

    pub fn lay_out(&mut self, input: egui::RawInput, renderer: &Renderer) -> Laid {
        let mut requests = Requests { settings: renderer.settings(), ..Default::default() };
        let output = self.context.clone().run_ui(input, |ui| {
            // egui may lay a frame out twice; only the first pass has the input.
            if ui.ctx().current_pass_index() == 0 {
                requests.gestures = gestures(ui);
                self.shortcuts(ui.ctx(), &mut requests);
            }
            if self.is_shown {
                self.panels(ui.ctx(), renderer, &mut requests);
            }
            self.show_notice(ui.ctx());
        });
        let repaint_after = output
            .viewport_output
            .get(&egui::ViewportId::ROOT)
            .map_or(Duration::MAX, |viewport| viewport.repaint_delay);
        Laid { requests, repaint_after, output }
    }

    /// With no target, it only keeps egui's textures up to date.
    pub fn paint(&mut self, gpu: &Gpu, mut output: egui::FullOutput, target: Option<&wgpu::Texture>) {
        let (device, queue) = (gpu.device(), gpu.queue());
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_texture(device, queue, id, delta));
        }
        if let Some(target) = target.filter(|_| !output.shapes.is_empty()) {
            let primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: [target.width(), target.height()],
                pixels_per_point: output.pixels_per_point,
            };
            let mut encoder = device.create_command_encoder(&Default::default());
            let uploads = self.painter.update_buffers(device, queue, &mut encoder, &primitives, &screen);
            let view = target.create_view(&Default::default());
            let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
            let color = wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(color)],
                ..Default::default()
            });
            self.painter.render(&mut pass.forget_lifetime(), &primitives, &screen);
            queue.submit(uploads.into_iter().chain([encoder.finish()]));
        }
        output.textures_delta.free.drain().for_each(|id| self.painter.free_texture(&id));
    }

    /// For captures. egui needs a few frames to find the sizes of its panels, and only the last is painted.
    pub fn paint_without_input(&mut self, renderer: &Renderer, target: &wgpu::Texture) {
        let screen =
            egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(target.width() as f32, target.height() as f32));
        for target in [None, None, None, Some(target)] {
            let laid = self.lay_out(egui::RawInput { screen_rect: Some(screen), ..Default::default() }, renderer);
            self.paint(renderer.gpu(), laid.output, target);
        }
    }

    fn panels(&self, context: &egui::Context, renderer: &Renderer, requests: &mut Requests) {
        side_panel(context, "controls", Align2::LEFT_TOP, 250.0, |ui| {
            ui.add(egui::Label::new(RichText::new(&self.title).heading().color(Color32::WHITE)).truncate());
            controls::show(ui, requests);
            ui.collapsing("Keys", |ui| readout::pairs(ui, KEYS.map(|(key, effect)| (key, effect.to_owned()))));
        });
        // In a narrow window the two panels would overlap, and the controls matter more.
        if context.content_rect().width() >= 560.0 {
            side_panel(context, "readout", Align2::RIGHT_TOP, 232.0, |ui| readout::show(ui, renderer, &self.history));
        }
        if requests.settings.view.is_heat_map() {
            panel(context, "legend", Align2::CENTER_BOTTOM, |ui| legend::show(ui, &requests.settings));
        }
    }

    fn show_notice(&mut self, context: &egui::Context) {
        let Some((text, since)) = &mut self.notice else { return };
        let now = context.input(|input| input.time);
        let seconds_left = *since.get_or_insert(now) + NOTICE_SECONDS - now;
        if seconds_left > 0.0 {
            panel(context, "notice", Align2::CENTER_TOP, |ui| {
                _ = ui.label(RichText::new(text.as_str()).color(Color32::WHITE))
            });
            context.request_repaint_after(Duration::from_secs_f64(seconds_left));
        } else {
            self.notice = None;
        }
    }

    fn shortcuts(&mut self, context: &egui::Context, requests: &mut Requests) {
        requests.quit = context.input(|input| input.modifiers.command && input.key_pressed(Key::Q));
        if context.egui_wants_keyboard_input() {
            return;
        }
        context.input(|input| {
            self.is_shown ^= input.key_pressed(Key::H);
            requests.settings.pause ^= input.key_pressed(Key::Space);
            requests.settings.orbit_camera ^= input.key_pressed(Key::O);
            requests.reset_camera = input.key_pressed(Key::R);
            requests.go_inside = input.key_pressed(Key::I);
            requests.screenshot = input.key_pressed(Key::P) || input.key_pressed(Key::F12);
        });
    }
}

fn panel(context: &egui::Context, name: &'static str, corner: Align2, contents: impl FnOnce(&mut egui::Ui)) {
    egui::Area::new(egui::Id::unique(name)).anchor(corner, -MARGIN * corner.to_sign()).fade_in(false).show(
        context,
        |ui| {
            egui::Frame::window(ui.style()).inner_margin(8.0).show(ui, contents);
        },
    );
}

/// A panel that scrolls once it is as tall as the picture.
fn side_panel(
    context: &egui::Context,
    name: &'static str,
    corner: Align2,
    width: f32,
    contents: impl FnOnce(&mut egui::Ui),
) {
    let height = context.content_rect().height() - 2.0 * MARGIN - 16.0;
    panel(context, name, corner, |ui| {
        ui.set_width(width);
        egui::ScrollArea::vertical()
            .auto_shrink([false, true])
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, contents);
    });
}

/// The root `ui` lies under every panel, so it gets only what they leave.
fn gestures(ui: &mut egui::Ui) -> Gestures {
    let scene = ui.allocate_rect(ui.max_rect(), egui::Sense::DRAG);
    let (is_typing, drag) = (ui.ctx().egui_wants_keyboard_input(), scene.drag_delta() / scene.rect.height().max(1.0));
    let (drag, is_primary) = (glam::Vec2::new(drag.x, drag.y), scene.dragged_by(egui::PointerButton::Primary));
    let is_hovered = scene.hovered();
    ui.input(|input| {
        let axis = |more, less| f32::from(input.key_down(more)) - f32::from(input.key_down(less));
        let fly = glam::Vec3::new(axis(Key::D, Key::A), axis(Key::E, Key::Q), axis(Key::W, Key::S));
        let is_turning = is_primary && (!input.modifiers.shift || fly != glam::Vec3::ZERO);
        Gestures {
            turn: if is_turning { drag } else { glam::Vec2::ZERO },
            slide: if is_turning { glam::Vec2::ZERO } else { drag },
            zoom: if is_hovered { 0.003 * input.smooth_scroll_delta.y + input.zoom_delta().ln() } else { 0.0 },
            fly: fly
                * if is_typing || input.modifiers.command {
                    0.0
                } else if input.modifiers.shift {
                    4.0
                } else {
                    1.0
                },
        }
    })
}
