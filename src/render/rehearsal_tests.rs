//! Real frames ask for no pipeline that the rehearsal did not find. They are recorded and never drawn, so nothing is
//! compiled, and hundreds of them take a few seconds.

use super::frame::{CameraView, draw_frame};
use super::interface::{Context, Override, PipelineState, Recorder, RenderState, Shader, ShaderFiles};
use super::plan::{Purpose, ViewRequest};
use super::rehearsal::needed_pipelines;
use super::stats::CpuClock;
use super::world::World;
use crate::geometry::OrientedBox;
use crate::gpu::Gpu;
use crate::gpu::texture::TextureSpec;
use crate::scene::*;
use crate::visibility::LiveScene;
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3, Vec4};
use serde_json::json;
use std::collections::HashSet;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;
const SIZE: UVec2 = UVec2::new(96, 54);

fn context() -> Context {
    Context::new(&Gpu::new(None).unwrap(), ShaderFiles::default()).unwrap()
}

/// Fails if any of the frames, each a moment and a camera, asks for a pipeline that was not foreseen. Returns the
/// shaders that they used.
#[track_caller]
fn assert_foreseen(context: &Context, name: &str, scene: Scene, frames: &[(f64, Camera)]) -> HashSet<Shader> {
    let mut world = World::new(context, LiveScene::new(scene, 0.0).unwrap()).unwrap();
    let foreseen = needed_pipelines(context, &world, FORMAT).unwrap();
    let target = TextureSpec::target("picture", SIZE, FORMAT).create(&context.gpu).unwrap();
    let mut camera_view = CameraView::new(&context.gpu);
    let mut shaders = HashSet::new();
    for (number, (seconds, camera)) in frames.iter().enumerate() {
        world.live.set_time(*seconds);
        if world.probes_pending() == 0 {
            world.probes.restart();
        }
        let request = ViewRequest {
            view: world.live.view_from(camera, SIZE),
            usual_near: camera.usual_near(),
            frozen_view: None,
            // As when the window changes its render scale.
            size: if number % 8 < 4 { SIZE } else { SIZE / 2 },
            settings: *world.settings(),
            exposure_stops: 0.0,
            purpose: Purpose::Picture,
            history: Default::default(),
        };
        let asked = context.pipelines.rehearse(|| {
            let recorder = &mut Recorder::untimed(context);
            draw_frame(recorder, &mut world, &mut camera_view, &request, Some(&target), &mut CpuClock::new())
        });
        for state in asked.unwrap() {
            assert!(foreseen.contains(&state), "{name}, at {seconds} s: {state:#?}");
            shaders.insert(match state {
                PipelineState::Render(state) => state.shader,
                PipelineState::Compute(state) => state.shader,
            });
        }
    }
    context.gpu.queue().submit([]);
    context.gpu.wait().unwrap();
    shaders
}

/// Two triangles. Within two seconds, a clip morphs the first and gives it a clear coat, transmission and a turning normal map, and
/// mirrors the second.
fn animated_model() -> Scene {
    let floats: &[f32] = &[
        0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, // Positions.
        0.0, 0.0, 1.0, 0.0, 0.0, 1.0, // Texture coordinates.
        0.0, 1.0, 2.0, // The moments of the keys.
        0.0, 0.0, 1.0, // A factor that is off until the second key.
        1.0, 1.0, 1.0, 1.0, 1.0, 1.0, -3.0, 1.0, 1.0, // Scales.
    ];
    let accessor = |first: u32, kind: &str| json!({ "bufferView": 0, "byteOffset": 4 * first, "componentType": 5126, "count": 3, "type": kind });
    let pointed = |pointer: &str| json!({ "sampler": 0, "target": { "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } } });
    let mesh = |material: u32| json!({ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "targets": [{ "POSITION": 0 }], "material": material }] });
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{ "mesh": 0, "translation": [0, 1, -3] }, { "mesh": 1, "translation": [1, 1, -3] }],
        "meshes": [mesh(0), mesh(1)],
        "materials": [{ "normalTexture": { "index": 0 } }, { "occlusionTexture": { "index": 0 } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "image.png" }],
        "buffers": [{ "uri": "data.bin", "byteLength": size_of_val(floats) }],
        "bufferViews": [{ "buffer": 0, "byteLength": size_of_val(floats) }],
        "accessors": [
            accessor(0, "VEC3"), accessor(9, "VEC2"), accessor(15, "SCALAR"), accessor(18, "SCALAR"), accessor(21, "VEC3"),
        ],
        "animations": [{
            "samplers": [{ "input": 2, "output": 3 }, { "input": 2, "output": 4 }],
            "channels": [
                pointed("/materials/0/extensions/KHR_materials_clearcoat/clearcoatFactor"),
                pointed("/materials/0/extensions/KHR_materials_transmission/transmissionFactor"),
                pointed("/materials/0/normalTexture/extensions/KHR_texture_transform/rotation"),
                { "sampler": 0, "target": { "node": 0, "path": "weights" } },
                { "sampler": 1, "target": { "node": 1, "path": "scale" } },
            ],
        }],
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("model.gltf"), document.to_string()).unwrap();
    std::fs::write(folder.path().join("data.bin"), bytemuck::cast_slice(floats)).unwrap();
    crate::capture::save_png(&folder.path().join("image.png"), &flat_image()).unwrap();
    let loaded = crate::import::load(&folder.path().join("model.gltf"), Default::default()).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    loaded.scene
}

fn flat_image() -> Image {
    Image::new(UVec2::splat(2), vec![[128, 128, 255, 200]; 4]).unwrap()
}

fn every_material(image: ImageId) -> Vec<Material> {
    let plain = Material::new(Vec3::ONE, 0.0, 0.5);
    let texture = Texture { image, sampler: Sampler::default(), second_uv: false, transform: UvTransform::default() };
    let shifted = Texture { transform: UvTransform { offset: Vec2::ONE, ..texture.transform }, ..texture };
    let colored = |texture| MaterialTextures { base_color: Some(texture), ..plain.textures };
    vec![
        plain,
        Material { textures: colored(texture), ..plain },
        Material { alpha_mode: AlphaMode::Mask(0.5), textures: colored(texture), ..plain },
        Material { alpha_mode: AlphaMode::Mask(0.5), textures: colored(shifted), double_sided: true, ..plain },
        Material { alpha_mode: AlphaMode::Blend, ..plain },
        Material { alpha_mode: AlphaMode::Blend, double_sided: true, ..plain },
        Material { transmission: 1.0, thickness: 0.1, dispersion: 1.0, ..plain },
        Material { transmission: 1.0, alpha_mode: AlphaMode::Mask(0.5), ..plain },
        Material { unlit: true, ..plain },
        Material { emissive: Vec3::ONE, ior: 2.0, ..plain },
        Material { clearcoat: 1.0, textures: MaterialTextures { clearcoat: Some(texture), ..plain.textures }, ..plain },
        Material { sheen_color: Vec3::ONE, ..plain },
        Material { anisotropy: 1.0, iridescence: 1.0, ..plain },
    ]
}

/// A ring of objects around the origin, with every kind of material, mesh and light.
fn scene_of_everything() -> Scene {
    let mut scene = animated_model();
    let image = scene.add_image(flat_image());
    let cube = Shape::Box.mesh();
    let meshes = [Topology::Triangles, Topology::Lines, Topology::Points]
        .map(|topology| Mesh::with_topology(cube.vertices().to_vec(), cube.indices().to_vec(), topology).unwrap())
        .map(|mesh| scene.add_mesh(mesh));
    let materials = every_material(image);
    for (number, &material) in materials.iter().enumerate() {
        let material = scene.add_material(material);
        let turn = Affine3A::from_rotation_y(std::f32::consts::TAU * number as f32 / materials.len() as f32);
        let place = turn * Affine3A::from_translation(Vec3::new(0.0, 0.0, -6.0));
        let mirrored = place * Affine3A::from_translation(2.0 * Vec3::Y) * Affine3A::from_scale(Vec3::NEG_ONE);
        scene.objects.extend(meshes.map(|mesh| Object::new(mesh, material, place)));
        scene
            .objects
            .push(Object { motion: Some(Motion::orbit(0.5, 3.0, 0.0)), ..Object::new(meshes[0], material, mirrored) });
    }

    let lamp = |kind, position| Light { shadow: true, range: Some(4.0), ..Light::new(kind, position, 10.0) };
    let spot = LightKind::Spot { inner_degrees: 20.0, outer_degrees: 40.0 };
    scene.lights = vec![
        // It passes through the objects, so that each is within its bulb at some time.
        Light { motion: Some(Motion::orbit(6.0, 5.0, 0.0)), ..lamp(LightKind::Point, Vec3::ZERO) },
        Light { texture: Some(image), ..lamp(spot, Vec3::new(0.0, 4.0, -6.0)) },
        Light { range: None, angle_degrees: 1.0, visible: true, ..lamp(LightKind::Directional, Vec3::ZERO) },
    ];
    let volume = OrientedBox { center: -5.0 * Vec3::Z, rotation: Quat::IDENTITY, size: Vec3::splat(2.0) };
    scene.decals.push(Decal { texture: Some(image), ..Decal::new(volume, Vec4::ONE) });
    scene.probes.push(Probe::new(volume));
    scene.smoke.push(Smoke::new(volume, 0.5));
    scene.settings.shadow_atlas_size = 1024;
    scene.settings.probe_resolution = 32;
    scene
}

/// The camera stands at the origin and turns all round, three times in all, with time running on.
fn turning_around() -> Vec<(f64, Camera)> {
    let frame = |step: u8| {
        let direction = Quat::from_rotation_y(0.5 * f32::from(step)) * Vec3::new(0.0, 0.1, -1.0);
        (0.23 * f64::from(step), Camera::looking(Vec3::ZERO, direction))
    };
    (0..38).map(frame).collect()
}

#[test]
fn no_view_of_a_scene_with_everything_needs_another_pipeline_under_any_setting() {
    let context = context();
    let scene = scene_of_everything();
    let mut shaders = HashSet::new();
    for assignments in [
        "",
        "msaa=4 fog.density=0.1 exposure=auto",
        "prepass=false exact_glass=false shadow.cache=false",
        "specialize=false transparency=false animation.play=false",
        "view=overdraw probes=false",
        "shadow.method=traced fog.density=0.1 shadow.hardware=false",
        "shadow.method=traced shadow.rays=2 msaa=4 taa=true",
        "indirect=voxels ao=true ssr=true msaa=4",
        "view=voxels",
        "clusters.builder=gpu culling=gpu animation.compute=false",
        "occlusion_culling=true draw.pyramid=true draw.occluded=true msaa=4 ao=true",
        "view=path-traced path.bounces=0 probes=false",
        "view=traversal shadows=false environment=false",
        "lighting=brute-force scatter.lights=17000 probes=false shadows=false",
    ] {
        let mut scene = scene.clone();
        for (key, value) in assignments.split_whitespace().filter_map(|assignment| assignment.split_once('=')) {
            scene.settings.set(key, &Value::parse(value)).unwrap();
        }
        shaders.extend(assert_foreseen(&context, assignments, scene, &turning_around()));
    }

    // So a new pass cannot escape this test.
    let mut outside_draw_frame =
        vec![Shader::Lines, Shader::Inspector, Shader::Audit, Shader::LightMeter, Shader::Preview, Shader::Versus];
    if !context.gpu.has_ray_queries() {
        outside_draw_frame.push(Shader::TraceShadowsInHardware);
    }
    for shader in Shader::ALL.iter().filter(|shader| !outside_draw_frame.contains(shader)) {
        assert!(shaders.contains(shader), "no frame ran {shader:?}; switch it on among the settings above");
    }
}

#[test]
fn looking_away_from_the_lights_keeps_the_pipelines() {
    let mut scene = Scene::default();
    let mesh = scene.add_mesh(Shape::Box.mesh());
    let material = scene.add_material(Material::new(Vec3::ONE, 0.0, 0.5));
    scene.objects = [-5.0, 5.0].map(|z| Object::new(mesh, material, Affine3A::from_translation(z * Vec3::Z))).into();
    scene.lights.push(Light { range: Some(2.0), ..Light::new(LightKind::Point, -4.0 * Vec3::Z, 10.0) });
    assert_foreseen(&context(), "one light", scene, &turning_around());
}

#[test]
fn looking_away_from_the_terrain_keeps_the_pipelines() {
    let map = crate::spatial::HeightMap::new(UVec2::splat(2), vec![0, 9, 9, 0]).unwrap();
    let terrain = crate::scene::Terrain {
        position: Vec3::new(0.0, -1.0, 9.0),
        ..crate::scene::Terrain::new(map, glam::Vec2::ONE, [0.0, 1.0])
    };
    let mut scene = Scene::default();
    scene.terrain = Some(terrain);
    scene.lights.push(Light { shadow: true, range: Some(2.0), ..Light::new(LightKind::Point, 9.0 * Vec3::Z, 10.0) });
    assert_foreseen(&context(), "terrain", scene, &turning_around());
}

#[test]
fn no_tour_needs_another_pipeline() {
    let context = context();
    for name in ["foundry", "dungeon", "lab"] {
        let scene = crate::catalog::scene(name).unwrap();
        let tour = scene.tour.as_ref().unwrap();
        let tour_seconds = f64::from(tour.seconds_per_stop) * tour.stops.len() as f64;
        let moments = (0..40).map(|step| tour_seconds * f64::from(step) / 40.0);
        let frames: Vec<_> = moments.map(|seconds| (seconds, scene.camera_at(seconds))).collect();
        assert_foreseen(&context, name, scene, &frames);
    }
}

#[test]
fn a_pipeline_that_is_refused_ahead_fails_neither_the_device_nor_the_others() {
    let mut context = context();
    let sound = RenderState::screen(Shader::Bloom, "downsample", FORMAT);
    let refused = sound.clone().with_override(Override::new("NO_SUCH_CONSTANT", true));
    let states = HashSet::from([sound.into(), refused.into()]);

    let mut compilation = context.pipelines.start_compiling(states.clone());
    while !compilation.poll() {
        std::thread::yield_now();
    }
    assert_eq!((compilation.done(), compilation.total()), (2, 2));
    assert!(compilation.wait().unwrap_err().to_string().contains("NO_SUCH_CONSTANT"));
    context.gpu.check().unwrap();
    assert_eq!(context.pipelines.start_compiling(states).total(), 1);
}
