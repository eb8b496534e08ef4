use super::error::WindowError;
use super::folders::with_pipeline_cache;
use crate::gpu::backends::with_fewest_backends;
use crate::gpu::{Gpu, adapters};
use glam::UVec2;
use std::sync::Arc;
use wgpu::{CurrentSurfaceTexture, PresentMode, TextureFormat};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

/// The window's swap chain, kept in step with its size.
pub struct Surface {
    window: Arc<Window>,
    pub gpu: Gpu,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// Whether the driver has a way to present that does not wait for the display.
    pub can_skip_vsync: bool,
}

impl Surface {
    pub fn new(
        event_loop: &ActiveEventLoop,
        window: Arc<Window>,
        adapter_name: Option<&str>,
    ) -> Result<Self, WindowError> {
        let display = || Box::new(event_loop.owned_display_handle());
        let descriptor = || wgpu::InstanceDescriptor::new_with_display_handle_from_env(display());
        with_fewest_backends(descriptor, |instance| Self::with_instance(instance, window.clone(), adapter_name))
    }

    fn with_instance(
        instance: wgpu::Instance,
        window: Arc<Window>,
        adapter_name: Option<&str>,
    ) -> Result<Self, WindowError> {
        let surface = instance.create_surface(window.clone()).map_err(WindowError::display)?;
        let presenting = adapters(&instance).into_iter().filter(|adapter| adapter.is_surface_supported(&surface));
        let gpu = with_pipeline_cache(Gpu::from_adapters(presenting.collect(), adapter_name)?);

        let mut config = surface
            .get_default_config(gpu.adapter(), 1, 1)
            .ok_or_else(|| WindowError::display("the adapter cannot draw to it"))?;
        // The shaders encode sRGB themselves, and egui blends best in a target that does not.
        let wgpu::SurfaceCapabilities { formats, present_modes, .. } = surface.get_capabilities(gpu.adapter());
        let plain =
            formats.into_iter().find(|format| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm));
        config.format = plain.unwrap_or(config.format);
        let can_skip_vsync =
            present_modes.iter().any(|mode| matches!(mode, PresentMode::Immediate | PresentMode::Mailbox));
        Ok(Self { window, gpu, instance, surface, config, is_configured: false, can_skip_vsync })
    }

    pub fn format(&self) -> TextureFormat {
        self.config.format
    }

    pub fn is_minimised(&self) -> bool {
        let size = self.window.inner_size();
        size.width == 0 || size.height == 0 || self.window.is_minimized() == Some(true)
    }

    /// The size of the textures that [`Surface::acquire`] returns.
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.config.width, self.config.height)
    }

    /// Makes a new swap chain if the window's size or `vsync` has changed. That waits for the GPU.
    pub fn sync(&mut self, vsync: bool) {
        let size = self.window.inner_size();
        let max_side = self.gpu.device().limits().max_texture_dimension_2d;
        let wanted = wgpu::SurfaceConfiguration {
            width: size.width.clamp(1, max_side),
            height: size.height.clamp(1, max_side),
            present_mode: if vsync { PresentMode::AutoVsync } else { PresentMode::AutoNoVsync },
            ..self.config.clone()
        };
        if !self.is_configured || wanted != self.config {
            self.surface.configure(self.gpu.device(), &wanted);
            self.config = wanted;
            self.is_configured = true;
        }
    }

    /// Hands a finished frame to the display.
    pub fn present(&self, texture: wgpu::SurfaceTexture) {
        // On Wayland this makes winit hold the next frame back until the compositor asks for one. That keeps a hidden
        // window from blocking in the driver, but caps the rate at the display's, whatever the present mode.
        if self.config.present_mode == PresentMode::AutoVsync || !self.can_skip_vsync {
            self.window.pre_present_notify();
        }
        self.gpu.queue().present(texture);
    }

    /// The next texture to draw to, or None if this frame has to be skipped. Call [`Surface::sync`] first.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>, WindowError> {
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => return Ok(Some(texture)),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.is_configured = false;
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Lost => {
                self.is_configured = false;
                self.gpu.check()?;
                self.surface = self.instance.create_surface(self.window.clone()).map_err(WindowError::display)?;
            }
            _ => self.is_configured = false,
        }
        self.gpu.check()?;
        Ok(None)
    }
}
