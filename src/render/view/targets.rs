//! The textures that a view draws to.

use super::screen_targets::{ScreenTargetCache, ScreenTargets};
use crate::gpu::texture::{CachedTexture, Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::Features;
use crate::render::interface::constants::{FOG_SLICES, SHADOW_PIXEL_LAYERS};
use crate::render::interface::formats::{DEPTH_FORMAT, HDR_FORMAT, PIXEL_SHADOWS_FORMAT};
use crate::render::plan::ViewPlan;
use wgpu::{TextureFormat, TextureUsages};

/// The textures that one frame of a view needs. An effect that is off has none.
#[derive(Clone, Debug)]
pub struct Targets {
    /// The picture: exposed radiance, with one sample.
    pub hdr_color: Texture,
    /// With MSAA, what surfaces are drawn to. It is resolved into `hdr_color`.
    pub multisampled_color: Option<Texture>,
    /// What surfaces are tested against.
    pub depth: Texture,
    /// Whether anything reads `depth` once the surfaces have been drawn.
    pub is_depth_read_later: bool,
    /// On OpenGL, wgpu cannot make a multisampled texture that shaders can read. So with MSAA the depth is drawn a
    /// second time there, into this.
    pub single_sample_depth: Option<Texture>,
    pub pixel_shadows: Option<PixelShadows>,
    pub screen: Option<ScreenTargets>,
    /// The light that each cell of the fog scatters, and the sums of that from the eye outward. With smoke, both have as
    /// many layers again, for the light in that.
    pub fog_cells: Option<Texture>,
    pub fog_sums: Option<Texture>,
    /// A copy of the picture of the opaque surfaces, with mip levels, for glass to show.
    pub backdrop: Option<Texture>,
    /// The two textures between which the sum of several light batches passes.
    pub batch_sums: Option<[Texture; 2]>,
}

/// What shadow rays have found at each pixel.
///
/// With noise, two textures take turns. A frame adds its rays to what the last one left in `history`. The filter then
/// writes over that, so that `traced` reaches the next frame unblurred.
#[derive(Clone, Debug)]
pub struct PixelShadows {
    pub traced: Texture,
    pub history: Option<Texture>,
}

impl PixelShadows {
    /// The one that surfaces are shaded with.
    pub fn finished(&self) -> &Texture {
        self.history.as_ref().unwrap_or(&self.traced)
    }
}

impl Targets {
    /// The depth as shaders read it.
    pub fn readable_depth(&self) -> &Texture {
        self.single_sample_depth.as_ref().unwrap_or(&self.depth)
    }
}

/// Keeps the textures, with their content, from frame to frame for as long as their size and format stay.
#[derive(Debug, Default)]
pub struct TargetCache {
    hdr_color: CachedTexture,
    multisampled_color: CachedTexture,
    depth: CachedTexture,
    single_sample_depth: CachedTexture,
    pixel_shadows: [CachedTexture; 2],
    screen: ScreenTargetCache,
    fog_cells: CachedTexture,
    fog_sums: CachedTexture,
    backdrop: CachedTexture,
    batch_sums: [CachedTexture; 2],
    /// Set once a frame has had to store its colour samples. It stays set, so that the texture is not made anew each
    /// time that a pane of glass comes into view.
    has_stored_samples: bool,
}

/// What a frame needs of its targets beyond the pass that first draws to them.
#[derive(Clone, Copy, Debug)]
pub struct LaterUses {
    pub has_transparent_pass: bool,
    /// Whether the depth is wanted after the view has been drawn.
    pub keeps_depth: bool,
}

impl TargetCache {
    pub fn targets_for(&mut self, gpu: &Gpu, plan: &ViewPlan, later: LaterUses) -> Result<Targets, GpuError> {
        let size = plan.request.size;
        let samples = plan.request.settings.msaa;
        let color = TextureSpec::target("picture", size, HDR_FORMAT);
        let depth = TextureSpec::target("depth buffer", size, DEPTH_FORMAT);
        let is_depth_unreadable = samples > 1 && gpu.is_opengl();
        let tested_depth =
            if is_depth_unreadable { depth.multisampled(samples) } else { TextureSpec { samples, ..depth } };

        // The next batch of lights is tested against the same depth.
        let is_depth_wanted = later.keeps_depth || plan.request.has_taa();
        let is_depth_read_later = plan.light_batches > 1 || is_depth_wanted && !is_depth_unreadable;

        self.has_stored_samples |= samples > 1 && (later.has_transparent_pass || !plan.request.settings.discard);
        let mut multisampled_color = color.multisampled(samples);
        if !self.has_stored_samples {
            // The samples live for one pass, so a tiled GPU keeps them on its chip and gives them no memory.
            multisampled_color = multisampled_color.with_usage(TextureUsages::TRANSIENT_ATTACHMENT);
        }

        // An array and not a 3D texture, since on OpenGL wgpu lets a shader write only the first slice of those.
        let fog_layers = if plan.has(Features::SMOKE) { 2 * FOG_SLICES } else { FOG_SLICES };
        let fog = TextureSpec::uploaded("fog volume", plan.request.fog_columns(), HDR_FORMAT).array(fog_layers);
        let fog = fog.readable().with_usage(TextureUsages::STORAGE_BINDING);
        let has_haze = plan.has(Features::FOG | Features::SMOKE);
        let backdrop =
            TextureSpec::target("backdrop", size, HDR_FORMAT).mipmapped().with_usage(TextureUsages::COPY_DST);
        let sum = TextureSpec::target("sum of light batches", size, TextureFormat::Rgba32Uint).readable();
        let even_sum = self.batch_sums[0].get_if(plan.light_batches > 1, gpu, sum)?;
        let odd_sum = self.batch_sums[1].get_if(plan.light_batches > 1, gpu, sum)?;

        Ok(Targets {
            depth: self.depth.get(gpu, tested_depth)?,
            is_depth_read_later,
            single_sample_depth: self.single_sample_depth.get_if(is_depth_unreadable, gpu, depth)?,
            hdr_color: self.hdr_color.get(gpu, color.readable().with_usage(TextureUsages::COPY_DST))?,
            multisampled_color: self.multisampled_color.get_if(samples > 1, gpu, multisampled_color)?,
            pixel_shadows: self.pixel_shadows_for(gpu, plan)?,
            screen: self.screen.targets_for(gpu, plan)?,
            fog_cells: self.fog_cells.get_if(has_haze, gpu, fog)?,
            fog_sums: self.fog_sums.get_if(has_haze, gpu, fog)?,
            backdrop: self.backdrop.get_if(plan.has_glass, gpu, backdrop)?,
            batch_sums: even_sum.zip(odd_sum).map(<[Texture; 2]>::from),
        })
    }

    fn pixel_shadows_for(&mut self, gpu: &Gpu, plan: &ViewPlan) -> Result<Option<PixelShadows>, GpuError> {
        let [first, second] = &mut self.pixel_shadows;
        if !plan.has_shadow_noise {
            *second = CachedTexture::default();
        }
        if !plan.has(Features::PIXEL_SHADOWS) {
            *first = CachedTexture::default();
            return Ok(None);
        }
        let spec = TextureSpec {
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
            ..TextureSpec::target("traced shadows", plan.request.size, PIXEL_SHADOWS_FORMAT).array(SHADOW_PIXEL_LAYERS)
        };
        if plan.has_shadow_noise {
            std::mem::swap(first, second);
        }
        Ok(Some(PixelShadows {
            traced: first.get(gpu, spec)?,
            history: second.get_if(plan.has_shadow_noise, gpu, spec)?,
        }))
    }

    pub fn shadow_bytes(&self) -> u64 {
        self.pixel_shadows.iter().map(CachedTexture::bytes).sum()
    }

    /// Of all but the shadows.
    pub fn bytes(&self) -> u64 {
        let surfaces = [&self.hdr_color, &self.multisampled_color, &self.depth, &self.single_sample_depth];
        let effects = [&self.fog_cells, &self.fog_sums, &self.backdrop];
        let textures = surfaces.into_iter().chain(effects).chain(&self.batch_sums);
        textures.map(CachedTexture::bytes).sum::<u64>() + self.screen.bytes()
    }
}
