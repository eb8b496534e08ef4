//! What the effects on the screen share: one bind group, whose source and destination differ from step to step.

use crate::gpu::bindings::BindGroup;
use crate::gpu::texture::Texture;
use crate::render::interface::Context;
use crate::render::interface::bindings::ScreenBindings;
use crate::render::view::ViewInputs;

/// One step of an effect. It reads the shapes of the surfaces, and what the step before it has made, if anything.
#[derive(Clone, Copy)]
pub struct ScreenStep<'a> {
    pub surfaces: &'a Texture,
    pub source: Option<&'a Texture>,
    pub destination: &'a Texture,
}

impl ScreenStep<'_> {
    pub fn bind(self, context: &Context, view: &ViewInputs) -> BindGroup {
        context.bind(ScreenBindings {
            screen: view.buffers.screen.binding(),
            surfaces: self.surfaces.binding(),
            // These steps come before the opaque pass, which is the first to draw over the last frame.
            last_picture: view.targets.hdr_color.binding(),
            linear_sampler: context.linear_sampler(),
            source: self.source.unwrap_or(context.placeholder_array()).binding(),
            destination: self.destination.binding(),
        })
    }
}
