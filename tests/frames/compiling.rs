//! Pipelines that are compiled ahead of their frames, and the file that keeps them between runs.
//!
//! Each test has renderers of its own, since the shared one has the pipelines of other tests.

use crate::support::*;
use froxel::capture::{self, Offscreen};
use froxel::glam::{UVec2, Vec3};
use froxel::gpu::Gpu;
use froxel::render::{RenderError, Renderer};
use froxel::scene::{Camera, Image, Scene};
use froxel::wgpu;

const SIZE: UVec2 = UVec2::new(64, 48);
/// The camera faces a lit box. Behind it are a glowing ball of glass and a glowing box, and no lights.
const TWO_SIDES: &str = "camera = { position = [0, 0, 0], look_at = [0, 0, -1] }
object = [
    { shape = 'box', position = [0, 0, -3], rotation = [20, 30, 0] },
    { shape = 'box', position = [0, 0, 4], material = { emissive = [0, 1, 0] } },
    { shape = 'sphere', position = [0.5, 0, 3], material = { alpha = 0.5, emissive = [1, 0, 0] } },
]
light = [{ position = [1, 1, -2], intensity = 4, range = 2, shadow = true, orbit = { radius = 0.2, period = 3 } }]
settings.shadow.atlas_size = 1024";

fn compiled_ahead(gpu: &Gpu, scene: Scene) -> Renderer {
    let mut renderer = Renderer::new(gpu, scene).unwrap();
    renderer.compile_pipelines(Offscreen::FORMAT).unwrap().wait().unwrap();
    renderer
}

#[test]
fn the_default_scenes_tour_compiles_nothing() {
    let gpu = Gpu::new(None).unwrap();
    let target = Offscreen::new(&gpu, SIZE).unwrap();
    let mut scene = froxel::catalog::scene("foundry").unwrap();
    scene.settings = with(scene.settings, "shadow.atlas_size=1024 probe.resolution=32");
    let tour = scene.tour.as_ref().unwrap();
    let tour_seconds = f64::from(tour.seconds_per_stop) * tour.stops.len() as f64;
    let mut renderer = compiled_ahead(&gpu, scene);
    for step in 0..8 {
        renderer.set_time(tour_seconds * f64::from(step) / 8.0);
        assert_eq!(renderer.render(target.texture()).unwrap().pipelines_compiled, 0, "step {step}");
        gpu.wait().unwrap();
    }
}

#[test]
fn turning_round_compiles_nothing_and_shows_what_compiling_late_shows() {
    let gpu = Gpu::new(None).unwrap();
    let mut ahead = compiled_ahead(&gpu, scene(TWO_SIDES));
    let mut late = Renderer::new(&gpu, scene(TWO_SIDES)).unwrap();
    assert_eq!(ahead.compile_pipelines(Offscreen::FORMAT).unwrap().total(), 0);

    let look = |renderer: &mut Renderer, direction: Vec3| -> (Image, usize) {
        renderer.set_camera(Some(Camera::looking(Vec3::ZERO, direction)));
        (capture::frame(renderer, SIZE).unwrap(), renderer.stats().pipelines_compiled)
    };
    let (front, compiled_for_front) = look(&mut late, Vec3::NEG_Z);
    let (back, compiled_for_back) = look(&mut late, Vec3::Z);
    assert_not_blank(&front);
    assert_not_blank(&back);
    assert!(compiled_for_front > 5);
    assert_eq!(compiled_for_back, 1, "the glass is new, and having no lights in view changes nothing");
    assert!(look(&mut ahead, Vec3::NEG_Z) == (front, 0));
    assert!(look(&mut ahead, Vec3::Z) == (back.clone(), 0));

    // The refined lists of the front are still in their buffer, and must not be read.
    assert_same("no lights in view", &picture_with(&mut late, SIZE, "clusters.refine=false"), &back);
}

#[test]
fn a_compilation_can_be_dropped_or_outlive_its_renderer_and_a_wrong_format_is_refused() {
    let gpu = Gpu::new(None).unwrap();
    let mut renderer = Renderer::new(&gpu, scene(TWO_SIDES)).unwrap();
    for format in [wgpu::TextureFormat::Depth32Float, wgpu::TextureFormat::Bc1RgbaUnorm] {
        assert!(matches!(renderer.compile_pipelines(format), Err(RenderError::Target(_))));
    }
    drop(renderer.compile_pipelines(Offscreen::FORMAT).unwrap());
    let compilation = renderer.compile_pipelines(wgpu::TextureFormat::Bgra8UnormSrgb).unwrap();
    assert_not_blank(&capture::frame(&mut renderer, SIZE).unwrap());
    drop(renderer);
    compilation.wait().unwrap();
}

#[test]
fn a_cache_file_that_is_missing_damaged_or_unwritable_changes_no_pixel() {
    let gpu = Gpu::new(None).unwrap();
    let folder = Folder::new();
    let cache_folder = folder.path().join("cache");
    let picture_from = |gpu: Gpu| capture::frame(&mut Renderer::new(&gpu, scene(TWO_SIDES)).unwrap(), SIZE).unwrap();
    let expected = picture_from(gpu.clone());
    assert!(picture_from(gpu.clone().with_pipeline_cache(&cache_folder)) == expected);

    let Some(key) = wgpu::util::pipeline_cache_key(&gpu.info()) else {
        return assert!(!cache_folder.exists(), "only Vulkan has a cache");
    };
    let path = cache_folder.join(key);
    let whole = std::fs::read(&path).unwrap();
    assert!(picture_from(gpu.clone().with_pipeline_cache(&cache_folder)) == expected);

    std::fs::write(&path, &whole[..whole.len() - 1]).unwrap();
    assert!(picture_from(gpu.clone().with_pipeline_cache(&cache_folder)) == expected);
    assert_eq!(std::fs::read(&path).unwrap().len(), whole.len(), "the damaged file is replaced");
    assert_eq!(cache_folder.read_dir().unwrap().count(), 1);

    // No folder can be made inside a file.
    assert!(picture_from(gpu.with_pipeline_cache(&path.join("cache"))) == expected);
}
