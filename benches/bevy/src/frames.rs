//! Times whole frames of Bevy with no window, its default clustering, and a depth pre-pass.

use crate::export::{Export, number, numbers};
use bevy::app::Plugins;
use bevy::asset::RenderAssetUsages;
use bevy::camera::{Exposure, Hdr, RenderTarget};
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, Face, PollType, TextureDimension, TextureFormat};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::render::{RenderPlugin, pipelined_rendering::PipelinedRenderingPlugin};
use serde_json::{Value, json};

/// Bevy takes some frames to compile its pipelines, and to grow its cluster buffers.
pub const WARM_UP_FRAMES: usize = 12;

pub fn measure(export: &Export, count: usize) -> Value {
    let mut app = headless_app(());
    let world = app.world_mut();
    let (_, target) = spawn_camera(export, world, export.size());
    export.spawn_lights(world);
    spawn_objects(export, world);

    (0..WARM_UP_FRAMES).for_each(|_| frame(&mut app));
    let median_ms = crate::median_ms(count, || frame(&mut app));

    let picture = export.folder.join("picture.rgba");
    let destination = picture.clone();
    let save =
        move |shot: On<ScreenshotCaptured>| std::fs::write(&destination, shot.image.data.as_ref().unwrap()).unwrap();
    app.world_mut().spawn(Screenshot::image(target)).observe(save);
    (0..10).take_while(|_| !picture.exists()).for_each(|_| frame(&mut app));
    json!({ "median_ms": median_ms, "adapter": app.world().resource::<RenderAdapterInfo>().name })
}

pub fn headless_app<Marker>(extra_plugins: impl Plugins<Marker>) -> App {
    let window =
        WindowPlugin { primary_window: None, exit_condition: bevy::window::ExitCondition::DontExit, ..default() };
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(window).set(render).disable::<PipelinedRenderingPlugin>(), extra_plugins));
    app.insert_resource(GlobalAmbientLight::NONE).insert_resource(ClearColor(Color::BLACK));
    while app.plugins_state() == bevy::app::PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    app
}

/// Returns the camera, and the image that it draws into.
pub fn spawn_camera(export: &Export, world: &mut World, size: UVec2) -> (Entity, Handle<Image>) {
    let (lens, place) = export.camera();
    let target = world.add_asset(Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None));
    let plain = (Hdr, Msaa::Off, Tonemapping::None, DebandDither::Disabled, Exposure { ev100: -1.2f32.log2() });
    let camera = world.spawn((
        Camera3d::default(),
        Projection::Perspective(lens),
        place,
        RenderTarget::Image(target.clone().into()),
        DepthPrepass,
        plain,
    ));
    (camera.id(), target)
}

/// Draws a frame, and waits for it.
pub fn frame(app: &mut App) {
    app.update();
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).unwrap();
}

fn spawn_objects(export: &Export, world: &mut World) {
    let meshes: Vec<_> = export.list("meshes").iter().map(|mesh| world.add_asset(convert_mesh(mesh))).collect();
    let materials: Vec<_> =
        export.list("materials").iter().map(|material| add_material(export, material, world)).collect();
    for object in export.list("objects") {
        let index = |name: &str| number(&object[name]) as usize;
        let place = Transform::from_matrix(Mat4::from_cols_array(&numbers(&object["transform"])));
        world.spawn((
            Mesh3d(meshes[index("mesh")].clone()),
            MeshMaterial3d(materials[index("material")].clone()),
            place,
        ));
    }
}

fn convert_mesh(mesh: &Value) -> Mesh {
    fn column<const N: usize>(mesh: &Value, name: &str) -> Vec<[f32; N]> {
        mesh[name].as_array().unwrap().iter().map(numbers).collect()
    }
    let indices = mesh["indices"].as_array().unwrap().iter().map(|index| index.as_u64().unwrap() as u32);
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, column::<3>(mesh, "positions"))
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, column::<3>(mesh, "normals"))
        .with_inserted_attribute(Mesh::ATTRIBUTE_TANGENT, column::<4>(mesh, "tangents"))
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, column::<2>(mesh, "uvs"))
        .with_inserted_indices(Indices::U32(indices.collect()))
}

fn add_material(export: &Export, material: &Value, world: &mut World) -> Handle<StandardMaterial> {
    let mut texture =
        |name: &str, format| Some(world.add_asset(mipmapped(export, material[name].as_u64()? as usize, format)));
    let double_sided = material["double_sided"] == true;
    let converted = StandardMaterial {
        base_color: LinearRgba::from_f32_array(numbers(&material["base_color"])).into(),
        metallic: number(&material["metallic"]),
        perceptual_roughness: number(&material["roughness"]),
        base_color_texture: texture("base_color_image", TextureFormat::Rgba8UnormSrgb),
        metallic_roughness_texture: texture("metallic_roughness_image", TextureFormat::Rgba8Unorm),
        normal_map_texture: texture("normal_image", TextureFormat::Rgba8Unorm),
        alpha_mode: material["cutoff"].as_f64().map_or(AlphaMode::Opaque, |cutoff| AlphaMode::Mask(cutoff as f32)),
        cull_mode: (!double_sided).then_some(Face::Back),
        double_sided,
        ..default()
    };
    world.add_asset(converted)
}

/// Bevy makes no mip levels itself, and without them it would read more memory than Froxel does.
fn mipmapped(export: &Export, index: usize, format: TextureFormat) -> Image {
    let size = Vec2::from(numbers(&export.json["images"][index])).as_uvec2();
    let mut image = Image::new_uninit(
        Extent3d { width: size.x, height: size.y, ..default() },
        TextureDimension::D2,
        format,
        RenderAssetUsages::default(),
    );
    let (mut data, mut start) = (export.bytes(&format!("{index}.rgba")), 0);
    image.texture_descriptor.mip_level_count = size.min_element().ilog2() + 1;
    for level in 1..image.texture_descriptor.mip_level_count {
        let (above, here, end) = (size >> (level - 1), size >> level, data.len());
        for (y, x, channel) in (0..4 * here.x * here.y).map(|byte| (byte / 4 / here.x, byte / 4 % here.x, byte % 4)) {
            let at = |corner: u32| {
                u32::from(data[start + (4 * ((2 * y + corner / 2) * above.x + 2 * x + corner % 2) + channel) as usize])
            };
            data.push(((0..4).map(at).sum::<u32>() / 4) as u8);
        }
        start = end;
    }
    let repeat = ImageAddressMode::Repeat;
    image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
        address_mode_u: repeat,
        address_mode_v: repeat,
        ..ImageSamplerDescriptor::linear()
    });
    image.data = Some(data);
    image
}
