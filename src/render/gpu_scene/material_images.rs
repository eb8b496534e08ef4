//! The textures that materials read.

use super::material_records::extension_images;
use super::material_uploads::{Channels, Source, Uploader};
use super::mips::Encoding;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::import::is_ktx2;
use crate::scene::{ImageId, Material, MaterialTextures, Scene, Settings};
use glam::UVec2;
use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use wgpu::TextureFormat;

/// What the materials' textures of one format take on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureMemory {
    /// Their format. The sRGB textures are counted with the linear ones, under the linear format.
    pub format: TextureFormat,
    /// How many there are. An array counts as one.
    pub count: usize,
    /// With their mip levels, and without the padding that drivers add.
    pub bytes: u64,
}

impl TextureMemory {
    /// The format's usual name, such as `BC7`.
    pub fn format_name(&self) -> &'static str {
        match self.format {
            TextureFormat::R8Unorm => "R8",
            TextureFormat::Rg8Unorm => "RG8",
            TextureFormat::Bc5RgUnorm => "BC5",
            TextureFormat::Bc7RgbaUnorm => "BC7",
            TextureFormat::Astc { .. } => "ASTC 4x4",
            TextureFormat::Etc2Rgb8Unorm => "ETC2 RGB",
            TextureFormat::Etc2Rgba8Unorm => "ETC2 RGBA",
            TextureFormat::EacRg11Unorm => "EAC RG11",
            _ => "RGBA8",
        }
    }
}

/// An image as one kind of slot reads it. The same image may serve as a colour and as data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ImageUse {
    image: ImageId,
    encoding: Encoding,
    channels: Channels,
}

/// What has to be known of an image to say which texture holds it.
#[derive(Clone, Copy, Debug)]
struct ImageFacts {
    /// The first image that has the same file, which may be this one.
    original: ImageId,
    /// Compressed formats have their channels in fixed places.
    is_ktx2: bool,
}

/// A scene's images never change, and are only added to, so each is uploaded once.
#[derive(Debug)]
pub struct MaterialImages {
    /// The `textures.compressed` setting.
    may_compress: bool,
    /// The `textures.compact` setting.
    is_compact: bool,
    /// For each image of the scene.
    facts: Vec<ImageFacts>,
    core: HashMap<ImageUse, Texture>,
    /// For the extensions' slots, by the image of each layer. Materials with no such image share an empty array.
    arrays: HashMap<Vec<ImageId>, Texture>,
    white: Texture,
}

/// What one material binds. A core slot with no image is white.
pub struct BoundImages<'a> {
    pub base_color: &'a Texture,
    pub metallic_roughness: &'a Texture,
    pub normal: &'a Texture,
    pub occlusion: &'a Texture,
    pub emissive: &'a Texture,
    pub extensions: &'a Texture,
}

impl MaterialImages {
    pub fn new(gpu: &Gpu, settings: &Settings) -> Result<Self, GpuError> {
        let white = TextureSpec::uploaded("white texture", UVec2::ONE, Encoding::Linear.format()).create(gpu)?;
        white.upload(gpu, 0, 0, &[[255u8; 4]]);
        Ok(Self {
            may_compress: settings.textures_compressed,
            is_compact: settings.textures_compact,
            facts: Vec::new(),
            core: HashMap::new(),
            arrays: HashMap::new(),
            white,
        })
    }

    /// Whether its textures are stored as these settings want them.
    pub fn suits(&self, settings: &Settings) -> bool {
        self.may_compress == settings.textures_compressed && self.is_compact == settings.textures_compact
    }

    /// Uploads what these materials need and is not there yet. If that is anything, it waits for the GPU to take it.
    pub fn upload_missing(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        materials: &[Material],
        warnings: &mut Vec<String>,
    ) -> Result<(), GpuError> {
        if self.facts.len() != scene.images().len() {
            self.facts = facts_of_images(scene);
        }
        let mut uploader = Uploader::new(gpu, self.may_compress, warnings);
        let uses = materials.iter().flat_map(|material| self.core_uses(material)).flatten();
        let mut missing: Vec<_> = uses.filter(|used| !self.core.contains_key(used)).collect();
        missing.sort_unstable_by_key(|used| (used.image.index(), used.encoding, used.channels));
        missing.dedup();
        let sources: Vec<_> = missing.iter().map(|used| used.source(scene)).collect();
        self.core.extend(missing.into_iter().zip(uploader.textures(&sources)?));

        // The terrain binds the default material's images, even in a scene that has no material.
        for material in materials.iter().chain([&Material::default()]) {
            if let Entry::Vacant(entry) = self.arrays.entry(extension_images(material)) {
                let sources: Vec<_> = entry.key().iter().map(|&id| layer_use(material, id).source(scene)).collect();
                entry.insert(uploader.array(&sources)?);
            }
        }
        uploader.flush()
    }

    /// The material's images must have been uploaded.
    pub fn of(&self, material: &Material) -> BoundImages<'_> {
        let [base_color, metallic_roughness, normal, occlusion, emissive] =
            self.core_uses(material).map(|used| used.map_or(&self.white, |used| &self.core[&used]));
        let extensions = &self.arrays[&extension_images(material)];
        BoundImages { base_color, metallic_roughness, normal, occlusion, emissive, extensions }
    }

    /// Whether the material's metalness has moved to the red channel of its texture.
    pub fn has_metallic_in_red(&self, material: &Material) -> bool {
        let [_, metallic_roughness, ..] = self.core_uses(material);
        metallic_roughness.is_some_and(|used| used.channels == Channels::BlueAndGreen)
    }

    /// For each format in use, the largest first.
    pub fn memory(&self) -> Vec<TextureMemory> {
        let filled_arrays = self.arrays.iter().filter(|(images, _)| !images.is_empty()).map(|(_, array)| array);
        let mut by_format = HashMap::new();
        for texture in self.core.values().chain(filled_arrays) {
            let format = texture.format().remove_srgb_suffix();
            let memory = by_format.entry(format).or_insert(TextureMemory { format, count: 0, bytes: 0 });
            memory.count += 1;
            memory.bytes += texture.bytes();
        }
        let mut list: Vec<_> = by_format.into_values().collect();
        list.sort_by_key(|memory| (Reverse(memory.bytes), memory.format_name()));
        list
    }

    pub fn bytes(&self) -> u64 {
        self.core.values().chain(self.arrays.values()).map(Texture::bytes).sum()
    }

    /// In the order of the core slots. glTF stores the two that hold colours as sRGB.
    fn core_uses(&self, material: &Material) -> [Option<ImageUse>; MaterialTextures::CORE_SLOT_COUNT] {
        let textures = &material.textures;
        let base_color_encoding = if material.is_masked() { Encoding::SrgbCutout } else { Encoding::Srgb };
        // One image often has occlusion, roughness and metalness together. Both slots then read one texture.
        let is_shared =
            textures.occlusion.map(|texture| texture.image) == textures.metallic_roughness.map(|texture| texture.image);
        let unless_shared = |channels| if is_shared { Channels::All } else { channels };
        let slots = [
            (textures.base_color, base_color_encoding, Channels::All),
            (textures.metallic_roughness, Encoding::Linear, unless_shared(Channels::BlueAndGreen)),
            (textures.normal, Encoding::Linear, Channels::All),
            (textures.occlusion, Encoding::Linear, unless_shared(Channels::Red)),
            (textures.emissive, Encoding::Srgb, Channels::All),
        ];
        slots.map(|(texture, encoding, channels)| {
            Some(self.stored(ImageUse { image: texture?.image, encoding, channels }))
        })
    }

    /// How what a slot reads is stored.
    fn stored(&self, read: ImageUse) -> ImageUse {
        if !self.is_compact {
            return ImageUse { channels: Channels::All, ..read };
        }
        let facts = self.facts[read.image.index()];
        let channels = if facts.is_ktx2 { Channels::All } else { read.channels };
        ImageUse { image: facts.original, channels, ..read }
    }
}

impl ImageUse {
    fn source(self, scene: &Scene) -> Source<'_> {
        Source { image: &scene.images()[self.image.index()], encoding: self.encoding, channels: self.channels }
    }
}

/// An image as a layer of the material's array.
fn layer_use(material: &Material, image: ImageId) -> ImageUse {
    let color_slots = [material.textures.specular_color, material.textures.sheen_color];
    let is_color = color_slots.iter().flatten().any(|texture| texture.image == image);
    ImageUse { image, encoding: if is_color { Encoding::Srgb } else { Encoding::Linear }, channels: Channels::All }
}

fn facts_of_images(scene: &Scene) -> Vec<ImageFacts> {
    // With the length first in the key, files are compared only where their lengths are equal.
    let mut first_with_file = BTreeMap::new();
    let mut facts = Vec::new();
    for (id, image) in (0..).map(ImageId).zip(scene.images()) {
        facts.push(match image.file() {
            Some(file) => {
                let original = *first_with_file.entry((file.len(), file)).or_insert(id);
                ImageFacts { original, is_ktx2: is_ktx2(file) }
            }
            None => ImageFacts { original: id, is_ktx2: false },
        });
    }
    facts
}
