use crate::gpu::Gpu;
use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::pipeline::{DEPTH_FORMAT, Program, RenderState};
use crate::gpu::texture::Texture;
use crate::render::shaders::Shader;

/// Prepares a tile of the shadow atlas for its casters.
#[derive(Debug)]
pub struct ShadowTileReset {
    cache_layout: Layout,
    restore: Program,
    clear: Program,
}

impl ShadowTileReset {
    pub fn new(gpu: &Gpu) -> Self {
        let cache_layout = Layout::new(gpu, "shadow cache", wgpu::ShaderStages::FRAGMENT, &[Slot::Unfiltered(1)]);
        Self {
            restore: Program::new(gpu, "restore shadow tile", Shader::ShadowTile.source(gpu), &[Some(&cache_layout)]),
            clear: Program::new(gpu, "clear shadow tile", Shader::ShadowTile.source(gpu), &[]),
            cache_layout,
        }
    }

    pub fn bind_cache(&self, gpu: &Gpu, cache: &Texture) -> wgpu::BindGroup {
        self.cache_layout.bind(gpu, [cache.binding()])
    }

    /// Fills the viewport from the cache of still casters, or with none, clears it.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, cache: Option<&wgpu::BindGroup>) {
        let restore = RenderState {
            color: None,
            depth: Some((wgpu::CompareFunction::Always, true)),
            ..RenderState::screen("restore", DEPTH_FORMAT, None)
        };
        if let Some(cache) = cache {
            pass.set_pipeline(&self.restore.render(restore));
            pass.set_bind_group(0, cache, &[]);
        } else {
            pass.set_pipeline(&self.clear.render(RenderState { fragment: None, ..restore }));
        }
        pass.draw(0..3, 0..1);
    }
}
