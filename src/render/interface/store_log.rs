//! For tests: what the render passes of this thread told wgpu to do with their attachments.

use crate::render::stats::GpuStage;
use std::cell::RefCell;
use wgpu::{RenderPassColorAttachment, RenderPassDepthStencilAttachment, StoreOp, TextureUsages};

#[derive(Clone, Copy, Debug)]
pub struct PassStores {
    pub stage: GpuStage,
    pub color: Option<StoreOp>,
    pub is_color_transient: bool,
    pub depth: Option<StoreOp>,
}

thread_local! {
    static LOG: RefCell<Vec<PassStores>> = const { RefCell::new(Vec::new()) };
}

pub fn note(
    stage: GpuStage,
    color: Option<&RenderPassColorAttachment>,
    depth: Option<&RenderPassDepthStencilAttachment>,
) {
    let color_usage = color.map_or(TextureUsages::empty(), |color| color.view.texture().usage());
    let stores = PassStores {
        stage,
        color: color.map(|color| color.ops.store),
        is_color_transient: color_usage.contains(TextureUsages::TRANSIENT_ATTACHMENT),
        depth: depth.and_then(|depth| depth.depth_ops).map(|ops| ops.store),
    };
    LOG.with_borrow_mut(|log| log.push(stores));
}

/// The passes since the last call.
pub fn take() -> Vec<PassStores> {
    LOG.take()
}
