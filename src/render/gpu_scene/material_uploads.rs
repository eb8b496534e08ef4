//! Turns a scene's images into the textures that materials read, a few at a time.
//!
//! An image is decoded, sent to the device and let go again, so that the scene's pixels are never all in memory.

use super::block_formats::{BasisLayer, BlockFormat};
use super::block_levels::block_levels;
use super::mips::Encoding;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::import::BasisFile;
use crate::scene::Image;
use glam::UVec2;
use rayon::prelude::*;
use wgpu::TextureFormat;

/// No more images than this are decoded side by side, however many cores there are.
const MAX_IMAGES_AT_ONCE: usize = 8;
/// wgpu keeps a copy of what was written until the GPU has taken it. Past this much, the upload waits for that.
const MAX_STAGED_BYTES: usize = 4 << 20;

/// The channels of an image that its texture holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Channels {
    All,
    /// For occlusion.
    Red,
    /// For metalness and roughness. Blue moves to the texture's red channel.
    BlueAndGreen,
}

/// An image, and how a texture holds it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub image: &'a Image,
    pub encoding: Encoding,
    pub channels: Channels,
}

/// The bytes of each mip level of one layer.
type Levels = Vec<Vec<u8>>;

/// A texture that is ready to be sent.
struct Prepared {
    /// As the GPU would read it with no sRGB decoding.
    linear_format: TextureFormat,
    layers: Vec<Levels>,
}

/// One run of uploads, which ends with [`Uploader::flush`].
pub struct Uploader<'a> {
    gpu: &'a Gpu,
    /// Which compressed formats may be used.
    features: wgpu::Features,
    warnings: &'a mut Vec<String>,
    staged_bytes: usize,
}

impl<'a> Uploader<'a> {
    pub fn new(gpu: &'a Gpu, may_compress: bool, warnings: &'a mut Vec<String>) -> Self {
        let features = if may_compress { gpu.device().features() } else { wgpu::Features::empty() };
        Self { gpu, features, warnings, staged_bytes: 0 }
    }

    /// A texture for each source.
    pub fn textures(&mut self, sources: &[Source]) -> Result<Vec<Texture>, GpuError> {
        let features = self.features;
        let mut textures = Vec::new();
        for sources in sources.chunks(rayon::current_num_threads().min(MAX_IMAGES_AT_ONCE)) {
            let sizes: Vec<_> = sources.iter().map(|source| self.fitting_size(source.image)).collect();
            let prepare = |(source, &size): (&Source, &UVec2)| match compressed(features, &[*source], size) {
                Ok(Some(blocks)) => (blocks, None),
                other => (plain(source, size), other.err()),
            };
            let outcomes: Vec<_> = sources.par_iter().zip(&sizes).map(prepare).collect();

            for (index, (prepared, warning)) in outcomes.into_iter().enumerate() {
                self.warnings.extend(warning);
                let format = match sources[index].encoding {
                    Encoding::Srgb | Encoding::SrgbCutout => prepared.linear_format.add_srgb_suffix(),
                    Encoding::Linear => prepared.linear_format,
                };
                let spec = TextureSpec::uploaded("material texture", sizes[index], format);
                let texture = spec.mipmapped().create(self.gpu)?;
                self.send(&texture, 0, prepared.layers)?;
                textures.push(texture);
            }
        }
        Ok(textures)
    }

    /// An array with a layer for each source, as large as the largest image. Its shader decodes sRGB itself.
    pub fn array(&mut self, sources: &[Source]) -> Result<Texture, GpuError> {
        let size = sources.iter().map(|source| self.fitting_size(source.image)).fold(UVec2::ONE, UVec2::max);
        let blocks = compressed(self.features, sources, size).unwrap_or_else(|warning| {
            self.warnings.push(warning);
            None
        });
        let format = blocks.as_ref().map_or(TextureFormat::Rgba8Unorm, |blocks| blocks.linear_format);
        let spec = TextureSpec::uploaded("array of material textures", size, format);
        let array = spec.mipmapped().array(sources.len() as u32).create(self.gpu)?;
        if let Some(blocks) = blocks {
            self.send(&array, 0, blocks.layers)?;
            return Ok(array);
        }
        for (layer, source) in (0..).zip(sources) {
            self.send(&array, layer, plain(source, size).layers)?;
        }
        Ok(array)
    }

    /// Waits for the GPU to take what has been sent, if that is anything.
    pub fn flush(&mut self) -> Result<(), GpuError> {
        if std::mem::take(&mut self.staged_bytes) == 0 {
            return Ok(());
        }
        self.gpu.queue().submit([]);
        self.gpu.wait()
    }

    fn send(&mut self, texture: &Texture, first_layer: u32, layers: Vec<Levels>) -> Result<(), GpuError> {
        for (layer, levels) in (first_layer..).zip(layers) {
            for (level, bytes) in (0..).zip(levels) {
                texture.upload(self.gpu, layer, level, &bytes);
                self.staged_bytes += bytes.len();
            }
            if self.staged_bytes > MAX_STAGED_BYTES {
                self.flush()?;
            }
        }
        Ok(())
    }

    /// The image's size, halved until the device takes it.
    fn fitting_size(&mut self, image: &Image) -> UVec2 {
        let max_side = self.gpu.device().limits().max_texture_dimension_2d;
        let given = image.size();
        let mut size = given;
        while size.max_element() > max_side {
            size = (size / 2).max(UVec2::ONE);
        }
        if size != given {
            self.warnings.push(format!(
                "an image of {}x{} pixels is too large for this device, and is scaled down to {}x{}",
                given.x, given.y, size.x, size.y
            ));
        }
        size
    }
}

/// None unless all the images are KTX2 files of one size, and some format suits them. The error is a warning.
fn compressed(features: wgpu::Features, sources: &[Source], size: UVec2) -> Result<Option<Prepared>, String> {
    let Some(first) = sources.first() else { return Ok(None) };
    let given = first.image.size();
    let mut layers = Vec::new();
    for source in sources {
        match source.image.file().map(BasisFile::open) {
            Some(Ok(file)) if source.image.size() == given => {
                layers.push(BasisLayer { file, encoding: source.encoding });
            }
            _ => return Ok(None),
        }
    }
    let Some(format) = BlockFormat::choose(features, size, &layers) else { return Ok(None) };

    // An image that is too large for the device starts at a later level.
    let first_level = given.max_element().ilog2() - size.max_element().ilog2();
    match layers.par_iter().map(|layer| block_levels(layer, format, first_level)).collect() {
        Ok(layers) => Ok(Some(Prepared { linear_format: format.linear_format(), layers })),
        // Loading has shown that the first level is sound.
        Err::<_, String>(_) => Err(format!(
            "a KTX2 image of {}x{} pixels has a damaged mip level; it is drawn uncompressed, from its first level",
            given.x, given.y
        )),
    }
}

/// One layer, with a byte for each channel.
fn plain(source: &Source, size: UVec2) -> Prepared {
    let image = source.image.decoded();
    let bytes_of = |pixels: &[[u8; 4]]| match source.channels {
        Channels::All => pixels.as_flattened().to_vec(),
        Channels::Red => pixels.iter().map(|&[red, ..]| red).collect(),
        Channels::BlueAndGreen => pixels.iter().flat_map(|&[_, green, blue, _]| [blue, green]).collect(),
    };
    let levels = source.encoding.mip_chain(&image, size).into_iter().map(|mip| bytes_of(mip.pixels())).collect();
    let linear_format = match source.channels {
        Channels::All => TextureFormat::Rgba8Unorm,
        Channels::Red => TextureFormat::R8Unorm,
        Channels::BlueAndGreen => TextureFormat::Rg8Unorm,
    };
    Prepared { linear_format, layers: vec![levels] }
}
