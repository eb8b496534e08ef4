//! What textures cost, in memory and on the device, and that costing less leaves the picture as it was.

mod compact;
mod compressed;
mod ktx2_files;
#[cfg(target_os = "linux")]
mod peak_memory;

use crate::support::*;
use froxel::render::Renderer;
use froxel::scene::{Image, Material, Scene, Texture};

/// The image that an image file loads as.
fn load_image(file: &[u8]) -> Image {
    let folder = Folder::new();
    folder.write("image", file);
    folder.scene("[[decal]]\ntexture = 'image'\n").images()[0].clone()
}

fn png_of(image: &Image) -> Vec<u8> {
    let folder = Folder::new();
    folder.write_png("image.png", image);
    std::fs::read(folder.path().join("image.png")).unwrap()
}

/// A floor that just fills the picture, under a slanting sun. `dress` gets its material and a texture of each image.
fn floor_with(images: &[Image], dress: impl FnOnce(&mut Material, &[Texture])) -> Scene {
    let mut scene = scene(&format!(
        "{FROM_ABOVE}settings = {{ tonemap = 'none', bloom = false, dither = false }}
        environment.color = [0.2, 0.2, 0.2]
        [[object]]\nshape = 'plane'\nscale = [8, 1, 8]\nmaterial = {{ base_color = [1, 1, 1], roughness = 1 }}
        [[light]]\nkind = 'directional'\ndirection = [1, -2, 1]\nintensity = 2\n"
    ));
    let textures: Vec<_> = images.iter().map(|image| Texture::from(scene.add_image(image.clone()))).collect();
    let mut material = scene.materials()[0];
    dress(&mut material, &textures);
    scene.objects[0].material = scene.add_material(material);
    scene
}

/// Each format's name, with the number of its textures.
fn formats_of(renderer: &Renderer) -> Vec<(&'static str, usize)> {
    renderer.texture_memory().iter().map(|memory| (memory.format_name(), memory.count)).collect()
}

fn texture_bytes(renderer: &Renderer) -> u64 {
    renderer.texture_memory().iter().map(|memory| memory.bytes).sum()
}
