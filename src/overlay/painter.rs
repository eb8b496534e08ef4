//! Runs the overlay for a frame, and paints it over a texture.

use super::{Overlay, widgets};
use crate::gpu::{Gpu, GpuError};
use crate::workbench::Workbench;
use egui_system_font_provider::SystemFontProvider;
use std::sync::Arc;

/// Belongs to one device, as the textures of its egui context do.
pub struct Painter {
    pub context: egui::Context,
    renderer: egui_wgpu::Renderer,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let context = egui::Context::default();
        widgets::set_style(&context);
        // Names may be in any script, and the built-in font has few.
        context.add_font_provider(Arc::new(SystemFontProvider::new()));
        Self {
            context,
            renderer: egui_wgpu::Renderer::new(gpu.device(), format, egui_wgpu::RendererOptions::default()),
        }
    }

    pub fn lay_out(&self, input: egui::RawInput, overlay: &mut Overlay, bench: &mut Workbench) -> egui::FullOutput {
        self.context.run_ui(input, |ui| overlay.show(ui, bench))
    }

    /// With no target, it only keeps egui's textures up to date.
    pub fn paint(&mut self, gpu: &Gpu, mut output: egui::FullOutput, target: Option<&wgpu::Texture>) {
        let device = gpu.device();
        let queue = gpu.queue();
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in &deltas {
                self.renderer.update_texture(device, queue, id, delta);
            }
        }
        if let Some(target) = target
            && !output.shapes.is_empty()
        {
            let primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: [target.width(), target.height()],
                pixels_per_point: output.pixels_per_point,
            };
            let mut encoder = device.create_command_encoder(&Default::default());
            let uploads = self.renderer.update_buffers(device, queue, &mut encoder, &primitives, &screen);
            let view = target.create_view(&Default::default());
            let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
            let color = wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(color)],
                ..Default::default()
            });
            self.renderer.render(&mut pass.forget_lifetime(), &primitives, &screen);
            queue.submit(uploads.into_iter().chain([encoder.finish()]));
        }
        for id in output.textures_delta.free.drain() {
            self.renderer.free_texture(&id);
        }
    }

    /// For captures. egui needs a few frames to find the sizes of its panels, and only the last is painted.
    pub fn paint_without_input(
        &mut self,
        overlay: &mut Overlay,
        bench: &mut Workbench,
        target: &wgpu::Texture,
    ) -> Result<(), GpuError> {
        let screen =
            egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(target.width() as f32, target.height() as f32));
        for target in [None, None, None, Some(target)] {
            bench.finish_read_backs()?;
            let output =
                self.lay_out(egui::RawInput { screen_rect: Some(screen), ..Default::default() }, overlay, bench);
            self.paint(bench.renderer.gpu(), output, target);
        }
        Ok(())
    }
}
