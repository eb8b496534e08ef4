//! The textures of the effects on the screen: ambient occlusion, reflections and cones.

use crate::gpu::texture::{CachedTexture, Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::Features;
use crate::render::interface::constants::{CONE_LAYER, MIRROR_LAYER};
use crate::render::interface::formats::{DEPTH_FORMAT, HDR_FORMAT, SURFACES_FORMAT};
use crate::render::plan::{ViewPlan, cone_cells};
use wgpu::TextureUsages;

/// As shaders/lib/screen/cells.wgsl lays them out.
const CELL_LAYERS: u32 = 4;

#[derive(Clone, Debug)]
pub struct ScreenTargets {
    /// The shape of each pixel's surface, and the depth buffer that it is drawn with. Both have one sample.
    pub surfaces: Texture,
    pub depth: Texture,
    /// What the effects have found, for the forward pass to read.
    pub light: Texture,
    /// Ambient occlusion before it is blurred.
    pub horizons: Option<Texture>,
    pub cones: Option<ConeTargets>,
}

/// What each cell of the picture has gathered.
#[derive(Clone, Debug)]
pub struct ConeTargets {
    /// The last frame's. The blur then writes over it, so that `gathered` reaches the next frame unblurred.
    pub history: Texture,
    pub gathered: Texture,
    pub scratch: Texture,
}

#[derive(Debug, Default)]
pub struct ScreenTargetCache {
    surfaces: CachedTexture,
    depth: CachedTexture,
    light: CachedTexture,
    horizons: CachedTexture,
    cones: [CachedTexture; 3],
}

impl ScreenTargetCache {
    /// None if all the effects are off, and it then holds nothing.
    pub fn targets_for(&mut self, gpu: &Gpu, plan: &ViewPlan) -> Result<Option<ScreenTargets>, GpuError> {
        if !plan.has(Features::SCREEN_LIGHT) {
            *self = Self::default();
            return Ok(None);
        }
        let size = plan.request.size;
        let layers = |label, size, count| TextureSpec {
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING,
            ..TextureSpec::target(label, size, HDR_FORMAT).array(count)
        };
        let last_layer = if plan.has(Features::INDIRECT) { CONE_LAYER } else { MIRROR_LAYER };

        let mut cones = None;
        if plan.has(Features::INDIRECT) {
            self.cones.swap(0, 1);
            let spec = layers("light of cones", cone_cells(&plan.request), CELL_LAYERS);
            let [history, gathered, scratch] = self.cones.each_mut().map(|texture| texture.get(gpu, spec));
            cones = Some(ConeTargets { history: history?, gathered: gathered?, scratch: scratch? });
        } else {
            self.cones = Default::default();
        }
        Ok(Some(ScreenTargets {
            surfaces: self.surfaces.get(gpu, TextureSpec::target("shapes of surfaces", size, SURFACES_FORMAT))?,
            depth: self.depth.get(gpu, TextureSpec::target("depth of surfaces", size, DEPTH_FORMAT))?,
            light: self.light.get(gpu, layers("light on the screen", size, last_layer + 1))?,
            horizons: self.horizons.get_if(plan.has(Features::AO), gpu, layers("ambient occlusion", size, 1))?,
            cones,
        }))
    }

    pub fn bytes(&self) -> u64 {
        [&self.surfaces, &self.depth, &self.light, &self.horizons]
            .into_iter()
            .chain(&self.cones)
            .map(CachedTexture::bytes)
            .sum()
    }
}
