//! Froxel beside Bevy, in one run: `cargo bench --bench versus [-- clusters | -- gpu-clusters | -- frames [MODEL]]`.
//!
//! A model is measured from inside, with 1,024 scattered lights. Bevy runs from the package in benches/bevy, which takes a quarter
//! of an hour to build the first time.

use froxel::capture::{self, Measurement, Offscreen, Summary};
use froxel::geometry::{OrientedBox, Projection};
use froxel::glam::{Mat4, UVec2};
use froxel::gpu::Gpu;
use froxel::render::{GpuStage, Renderer};
use froxel::scene::{
    AlphaMode, Environment, Light, LightKind, ListBuilder, Material, Mesh, Scene, Texture, Tonemap, Vertex,
};
use froxel::visibility::{ClusterBuilder, LiveScene, VolumeKind};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const SIZE: UVec2 = UVec2::new(1920, 1080);
const ROUNDS: usize = 3;
const CLUSTER_FRAMES: u32 = 600;
const WHOLE_FRAMES: u32 = 9;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if arguments.first().is_none_or(|part| part == "clusters") {
        println!(
            "| Cluster build | Bevy ms | 1 thread ms | Bevy / Froxel | p99 / median | 2 threads ms | 1 / 2 threads |"
        );
        ["hotspot", "swarm-4k", "swarm-64k", "city-256k"].into_iter().for_each(clusters);
    }
    if arguments.first().is_none_or(|part| part == "gpu-clusters") {
        let gpu = Gpu::new(None).unwrap();
        println!("\n| Lists of lights on {} | Bevy ms | Froxel ms | Bevy / Froxel |", gpu.info().name);
        ["hotspot", "swarm-4k", "swarm-64k"].into_iter().for_each(|name| gpu_clusters(&gpu, name));
    }
    if arguments.first().is_some_and(|part| part != "frames") {
        return;
    }
    let gpu = Gpu::new(None).unwrap();
    println!("\n| Whole frame on {} | Bevy ms | Froxel ms | Bevy / Froxel | Mean difference |", gpu.info().name);
    frames(&gpu, "swarm-4k", froxel::catalog::scene("swarm-4k").unwrap());
    if let Some(model) = arguments.get(1) {
        let mut scene = froxel::import::load(Path::new(model), Default::default()).unwrap().scene;
        (scene.environment, scene.settings.scatter_lights) = (Environment::default(), 1024);
        scene.camera = scene.camera.moved_inside(scene.bounds());
        frames(&gpu, model, scene);
    }
}

/// Each figure is the median over the rounds, since a shared machine's speed drifts within a run.
fn clusters(name: &str) {
    let rounds: [[f64; 6]; ROUNDS] = std::array::from_fn(|_| cluster_round(name));
    let [bevy, one, speedup, tail, two, scaling] = std::array::from_fn(|column| {
        let mut figures = rounds.map(|round| round[column]);
        *figures.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    });
    println!("| `{name}` | {bevy:.2} | {one:.3} | {speedup:.1} | {tail:.2} | {two:.3} | {scaling:.2} |");
}

fn cluster_round(name: &str) -> [f64; 6] {
    let scene = froxel::catalog::scene(name).unwrap();
    let (view, mut builder) = (scene.camera.view(SIZE), ClusterBuilder::default());
    let (bevy, _) = run_bevy("clusters", &scene, 60);
    let [one, two] = [1, 2].map(|threads| {
        let (mut live, mut settings) = (LiveScene::new(scene.clone(), 0.0).unwrap(), scene.settings);
        settings.threads = threads;
        // Time runs down to 0, so that the last lists are of the moment that Bevy was given.
        let times = (0..=CLUSTER_FRAMES).rev().map(|frame| {
            live.set_time(-f64::from(frame) / 60.0);
            let start = Instant::now();
            live.build_clusters(&mut builder, &view, &settings).unwrap();
            start.elapsed().as_secs_f64() * 1e3
        });
        Summary::of(times.skip(1)).unwrap()
    });

    // Bevy's lists are looser and miss a few overlaps, so they should hold nearly all of Froxel's entries.
    let (mut listed, mut shared) = (0, 0);
    for (cluster, theirs) in bevy["lights"].as_array().unwrap().iter().enumerate() {
        let theirs: std::collections::HashSet<_> =
            theirs.as_array().unwrap().iter().filter_map(Value::as_u64).collect();
        let ours = builder.lists().list(cluster, VolumeKind::Light);
        listed += ours.len();
        shared += ours.iter().filter(|&&light| theirs.contains(&light.into())).count();
    }
    assert!(shared as f64 > 0.97 * listed as f64, "the two did not solve the same problem: {shared} of {listed}");
    let (bevy, tail, one, two) =
        (bevy["median_ms"].as_f64().unwrap(), one.p99_ms / one.median_ms, one.median_ms, two.median_ms);
    [bevy, one, bevy / one, tail, two, one / two]
}

/// The GPU builders' passes alone, each by its own timestamps. Neither has anything to shade.
fn gpu_clusters(gpu: &Gpu, name: &str) {
    let mut scene = froxel::catalog::scene(name).unwrap();
    scene.decals.clear();
    scene.probes.clear();
    scene.objects.clear();
    scene.settings.cluster_builder = ListBuilder::Gpu;
    let mut renderer = Renderer::new(gpu, scene).unwrap();
    let target = Offscreen::new(gpu, SIZE).unwrap();
    // The first round lets the lists find their size.
    let [_, measurement] = [(); 2].map(|()| {
        let mut measurement = Measurement::default();
        (0..WHOLE_FRAMES).for_each(|_| measurement.render(&mut renderer, &target, 0.0).unwrap());
        measurement
    });
    let ours = measurement.gpu_time(GpuStage::Clusters).expect("the adapter has no timestamps").median_ms;

    let (bevy, _) = run_bevy("gpu-clusters", renderer.scene(), WHOLE_FRAMES);
    assert!(bevy["adapter"] == gpu.info().name, "the two did not use the same adapter");
    let bevy = bevy["median_ms"].as_f64().unwrap();
    println!("| `{name}` | {bevy:.2} | {ours:.2} | {:.2} |", bevy / ours);
}

/// Both draw the same still moment in HDR after a depth pre-pass, with no shadows, MSAA, bloom or tone mapping.
fn frames(gpu: &Gpu, name: &str, mut scene: Scene) {
    let settings = &mut scene.settings;
    (settings.bloom, settings.dither, settings.specular_aa, settings.shadows, settings.tonemap) =
        (false, false, false, false, Tonemap::None);
    let (mut renderer, target) = (Renderer::new(gpu, scene).unwrap(), Offscreen::new(gpu, SIZE).unwrap());
    let (ours, mut measurement) = (capture::frame(&mut renderer, SIZE).unwrap(), Measurement::default());
    (0..WHOLE_FRAMES).for_each(|_| measurement.render(&mut renderer, &target, 0.0).unwrap());

    let (bevy, folder) = run_bevy("frames", renderer.scene(), WHOLE_FRAMES);
    let theirs = std::fs::read(folder.path().join("picture.rgba")).unwrap();
    let steps: u64 = ours.pixels().as_flattened().iter().zip(&theirs).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
    // The BRDFs and range windows differ, so the pictures are alike and not equal.
    let difference = steps as f64 / f64::from(3 * SIZE.element_product());
    assert!(
        difference < 20.0 && bevy["adapter"] == gpu.info().name,
        "the two did not draw the same picture: {difference}"
    );
    let (bevy, ours) = (bevy["median_ms"].as_f64().unwrap(), measurement.frame_time().unwrap().median_ms);
    println!("| `{name}` | {bevy:.1} | {ours:.1} | {:.1} | {difference:.1} / 255 |", bevy / ours);
}

fn run_bevy(mode: &str, scene: &Scene, count: u32) -> (Value, tempfile::TempDir) {
    let (folder, root) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")));
    std::fs::write(folder.path().join("scene.json"), exported(scene).to_string()).unwrap();
    for (index, image) in scene.images().iter().enumerate() {
        std::fs::write(folder.path().join(format!("{index}.rgba")), image.pixels().as_flattened()).unwrap();
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(
        "run --quiet --release --locked --manifest-path benches/bevy/Cargo.toml --target-dir target/bevy".split(' '),
    );
    assert!(
        cargo
            .arg(mode)
            .arg(folder.path())
            .arg(count.to_string())
            .env("RUST_LOG", "error")
            .current_dir(root)
            .status()
            .unwrap()
            .success()
    );
    (serde_json::from_slice(&std::fs::read(folder.path().join("result.json")).unwrap()).unwrap(), folder)
}

fn exported(scene: &Scene) -> Value {
    let camera = scene.camera;
    let Projection::Perspective { fov_y_degrees } = camera.projection else {
        panic!("the camera must be in perspective")
    };
    let volume = |volume: OrientedBox| json!({ "center": volume.center.to_array(), "size": volume.size.to_array() });
    let objects = scene.objects.iter().map(|object| {
        let transform = Mat4::from(object.world_from_mesh_at(0.0)).to_cols_array();
        json!({ "mesh": object.mesh.index(), "material": object.material.index(), "transform": transform })
    });
    let first_slice = scene
        .settings
        .entries()
        .find(|(key, _)| *key == "clusters.first_slice")
        .and_then(|(_, v)| v.to_string().parse::<f32>().ok());
    json!({
        "size": SIZE.to_array(),
        "camera": { "position": camera.position.to_array(), "look_at": camera.look_at.to_array(), "fov_y": fov_y_degrees, "near": camera.near, "far": camera.far },
        "first_slice": first_slice,
        "lights": scene.lights.iter().map(|light| exported_light(light, scene)).collect::<Value>(),
        "decals": scene.decals.iter().map(|decal| volume(decal.volume)).collect::<Value>(),
        "probes": scene.probes.iter().map(|probe| volume(probe.volume)).collect::<Value>(),
        "images": scene.images().iter().map(|image| json!(image.size().to_array())).collect::<Value>(),
        "meshes": scene.meshes().iter().map(exported_mesh).collect::<Value>(),
        "materials": scene.materials().iter().map(exported_material).collect::<Value>(),
        "objects": objects.collect::<Value>(),
    })
}

fn exported_light(light: &Light, scene: &Scene) -> Value {
    json!({
        "position": light.position_at(0.0).to_array(),
        "direction": light.direction_at(0.0).to_array(),
        "color": light.color.to_array(),
        "candela": light.intensity,
        "range": light.range_or_cutoff(scene.settings.light_cutoff),
        "cone": if let LightKind::Spot { inner_degrees, outer_degrees } = light.kind { Some([inner_degrees, outer_degrees]) } else { None },
    })
}

fn exported_mesh(mesh: &Mesh) -> Value {
    let column = |value: fn(&Vertex) -> Value| mesh.vertices().iter().map(value).collect::<Value>();
    json!({
        "positions": column(|vertex| json!(vertex.position.to_array())),
        "normals": column(|vertex| json!(vertex.normal.to_array())),
        "tangents": column(|vertex| json!(vertex.tangent)),
        "uvs": column(|vertex| json!(vertex.uv[0].to_array())),
        "indices": mesh.indices(),
    })
}

fn exported_material(material: &Material) -> Value {
    let image = |texture: Option<Texture>| texture.map(|texture| texture.image.index());
    json!({
        "base_color": material.base_color.to_array(),
        "metallic": material.metallic,
        "roughness": material.roughness,
        "double_sided": material.double_sided,
        "cutoff": if let AlphaMode::Mask(cutoff) = material.alpha_mode { Some(cutoff) } else { None },
        "base_color_image": image(material.textures.base_color),
        "metallic_roughness_image": image(material.textures.metallic_roughness),
        "normal_image": image(material.textures.normal),
    })
}
