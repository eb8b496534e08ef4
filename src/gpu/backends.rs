//! Decides which graphics APIs to start.
//!
//! Starting OpenGL loads its driver for good. Mesa's software one takes 90 MB, even if nothing is ever drawn with it.

use wgpu::{Backends, Instance, InstanceDescriptor};

/// On Linux, a driver reaches a graphics card through one of these. `/dev/dxg` is WSL's, and the last three are for
/// the makers' own drivers on ARM boards.
const CARD_DEVICE_FILES: [&str; 6] =
    ["/dev/dri", "/dev/dxg", "/dev/nvidiactl", "/dev/mali0", "/dev/kgsl-3d0", "/dev/galcore"];

/// Calls `open` with an instance of the backends that `descriptor` names.
///
/// With no graphics card, OpenGL cannot have a faster adapter than Vulkan has. It is then left out at first, and
/// started only if `open` fails without it.
pub fn with_fewest_backends<T, E>(
    descriptor: impl Fn() -> InstanceDescriptor,
    open: impl Fn(Instance) -> Result<T, E>,
) -> Result<T, E> {
    let has_both = descriptor().backends.contains(Backends::VULKAN | Backends::GL);
    if has_both && !may_have_graphics_card() {
        let mut without_opengl = descriptor();
        without_opengl.backends.remove(Backends::GL);
        if let Ok(opened) = open(Instance::new(without_opengl)) {
            return Ok(opened);
        }
    }
    open(Instance::new(descriptor()))
}

/// False only where it is certain that every adapter is a software one.
pub fn may_have_graphics_card() -> bool {
    !cfg!(target_os = "linux") || CARD_DEVICE_FILES.iter().any(|file| std::path::Path::new(file).exists())
}
