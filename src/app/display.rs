//! What the desktop is told of the window, and what it tells of the display.

use glam::UVec2;
use std::time::{Duration, Instant};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::window::{Window, WindowAttributes};

/// For a display that does not tell its rate.
const USUAL_HERTZ: f64 = 60.0;
/// The window may be moved to another display, but asking is too slow for every frame.
const ASKING_INTERVAL: Duration = Duration::from_secs(1);

/// `size` is in pixels.
pub fn window_attributes(title: &str, size: Option<UVec2>) -> WindowAttributes {
    let size: Size = match size {
        Some(size) => PhysicalSize::new(size.x, size.y).into(),
        None => LogicalSize::new(1280, 720).into(),
    };
    let attributes = Window::default_attributes().with_title(title).with_inner_size(size);
    // Desktops name and group windows by this: the application id on Wayland, and the class on X11.
    #[cfg(all(unix, not(target_vendor = "apple")))]
    let attributes = winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "froxel", "froxel");
    attributes
}

/// The refresh rate of the display that the window is on.
#[derive(Default)]
pub struct RefreshRate {
    millihertz: Option<u32>,
    asked_at: Option<Instant>,
}

impl RefreshRate {
    /// The time between two refreshes.
    pub fn interval_ms(&mut self, window: &Window) -> f64 {
        if self.asked_at.is_none_or(|moment| moment.elapsed() > ASKING_INTERVAL) {
            self.asked_at = Some(Instant::now());
            self.millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        }
        match self.millihertz {
            Some(millihertz) if millihertz > 0 => 1e6 / f64::from(millihertz),
            _ => 1e3 / USUAL_HERTZ,
        }
    }
}
