use super::{height_png, hills, scene_over};
use crate::support::*;
use froxel::geometry::Ray;
use froxel::glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use froxel::scene::{Camera, Image, Scene};
use froxel::spatial::TwoLevelBvh;
use froxel::visibility::LiveScene;
use froxel::visibility::queries::{Pick, Surfaces, Walker};

const SIZE: UVec2 = UVec2::new(240, 135);

fn hill_country(before: &str) -> Scene {
    scene_over(&height_png(UVec2::new(203, 140), hills), before, "size = [1000, 700]\nheight = [-20, 180]")
}

fn is_ground(picture: &Image, pixel: IVec2) -> bool {
    picture.pixel(pixel.clamp(IVec2::ZERO, SIZE.as_ivec2() - 1).as_uvec2())[3] > 0
}

/// From seeded views, each pixel shows ground or sky as one within the error does when the map is drawn whole. A crack
/// would be sky amid the ground.
fn assert_skylines_hold(scene: Scene, view_count: u32) {
    let terrain = scene.terrain.clone().unwrap();
    let mut renderer = renderer_of(scene);
    let mut moved_pixels = 0;
    for number in 0..view_count {
        let share = |salt: f32| (salt * (number + 1) as f32).fract();
        let place = (Vec2::new(share(0.7549), share(0.5698)) - 0.5) * terrain.size;
        let eye =
            place.extend(terrain.height_at(place).unwrap() + 0.003 * terrain.size.x * 60_f32.powf(share(0.618))).xzy();
        renderer.set_camera(Some(Camera::looking(eye, terrain.bounds().center()).with_automatic_planes()));
        let error = [1, 3, 8][number as usize % 3];
        let [whole, drawn] =
            [0, error].map(|error| picture_with(&mut renderer, SIZE, &format!("terrain.error={error}")));
        // Near the picture's border, what a pixel stands for may lie outside it.
        let inner = |side: u32| error + 1..side as i32 - error - 1;
        for pixel in inner(SIZE.y).flat_map(|y| inner(SIZE.x).map(move |x| IVec2::new(x, y))) {
            let shown = is_ground(&drawn, pixel);
            let mut around = (-error..=error).flat_map(|y| (-error..=error).map(move |x| pixel + IVec2::new(x, y)));
            let has_moved = is_ground(&whole, pixel) != shown;
            assert!(!has_moved || around.any(|near| is_ground(&whole, near) == shown), "view {number}, at {pixel}");
            moved_pixels += u32::from(has_moved);
        }
    }
    assert!(moved_pixels > view_count, "the level of detail changed nothing");
}

const OUTLINES: &str = "environment.background = false\nsettings = { view = 'normals', bloom = false }";

#[test]
fn the_skyline_is_within_its_error_and_no_sky_shows_through_the_ground() {
    assert_skylines_hold(hill_country(OUTLINES), 100);
    // A real elevation model, where one lies beside the glTF samples.
    let samples = std::env::var_os("FROXEL_SAMPLES").map(std::path::PathBuf::from);
    if let Some(png) = samples.and_then(|samples| std::fs::read(samples.with_file_name("terrain/jacksboro.png")).ok()) {
        assert_skylines_hold(scene_over(&png, OUTLINES, "size = [30000, 31500]\nheight = [0, 65535]"), 100);
    }
}

#[test]
fn a_frozen_selection_stays_and_is_coloured_and_outlined() {
    let mut renderer = renderer_of(hill_country("camera = { position = [0, 190, 300], look_at = [0, 60, 0] }"));
    let coarser = with(renderer.settings(), "terrain.error=4");
    renderer.set_settings(coarser).unwrap();
    let levels = picture_with(&mut renderer, SIZE, "view=terrain-lod");
    let triangles = renderer.stats().terrain_triangles;
    assert!((2000..2 * 202 * 139).contains(&triangles), "{triangles}");
    let strongest_channel = |pixel: &[u8; 4]| (0..3).max_by_key(|&channel| pixel[channel]);
    let hues: std::collections::HashSet<_> =
        levels.pixels().iter().filter(|pixel| pixel[0] != pixel[2]).map(strongest_channel).collect();
    assert!(hues.len() > 1, "all levels have one colour");

    let frozen = with(renderer.settings(), "view=terrain-lod freeze=true");
    renderer.set_settings(frozen).unwrap();
    renderer.set_camera(Some(Camera::looking(Vec3::new(0.0, 1500.0, 900.0), Vec3::ZERO).with_automatic_planes()));
    let plain = picture_with(&mut renderer, SIZE, "");
    assert_eq!(renderer.stats().terrain_triangles, triangles);
    let outlined = picture_with(&mut renderer, SIZE, "draw.terrain=true");
    assert!(froxel::capture::compare(&plain, &outlined, 8.0).unwrap().pixels_over > 200);
    picture_with(&mut renderer, SIZE, "freeze=false");
    assert_ne!(renderer.stats().terrain_triangles, triangles);
}

#[test]
fn a_pick_finds_the_nearer_of_the_ground_and_an_object() {
    let mut scene = hill_country(
        "[[object]]\nshape = 'box'\nposition = [0, 300, 0]\n[[object]]\nshape = 'box'\nposition = [9, -50, 0]",
    );
    scene.settings = with(scene.settings, "scatter.lights=50");
    let mut strewn = scene.clone();
    strewn.settings = with(strewn.settings, "scatter.objects=80 scatter.probes=6");
    let strewn = LiveScene::new(strewn, 0.0).unwrap();
    let live = LiveScene::new(scene, 0.0).unwrap();
    let terrain = live.scene().terrain.as_ref().unwrap();
    let pick = |x: f32| Surfaces::default().pick(&live, &Ray::new(Vec3::new(x, 400.0, 0.0), Vec3::NEG_Y));
    assert_eq!(pick(0.0).unwrap().object, 0);
    let on_ground = pick(9.0).unwrap();
    assert!(on_ground.object == Pick::TERRAIN && on_ground.normal.y > 0.0);
    assert!((on_ground.point.y - terrain.height_at(Vec2::new(9.0, 0.0)).unwrap()).abs() < 1e-3);
    assert_eq!(pick(501.0), None);

    let objects = strewn.scene().objects[2..].iter().map(|object| Vec3::from(object.world_from_mesh.translation));
    let mut centers = objects.chain(strewn.scene().probes.iter().map(|probe| probe.volume.center));
    assert!(centers.all(|center| terrain.height_at(center.xz()).is_none_or(|ground| center.y > ground)));

    let hovers = |light: &&froxel::scene::Light| {
        terrain
            .height_at(light.position.xz())
            .is_some_and(|ground| (0.0..light.range.unwrap()).contains(&(light.position.y - ground)))
    };
    assert!(live.scene().lights.iter().filter(hovers).count() >= 40);
}

#[test]
fn a_walker_lands_climbs_a_slope_and_is_stopped_by_a_cliff() {
    let slope_then_cliff = |uv: Vec2| if uv.x < 0.75 { 0.2 * uv.x } else { 1.0 };
    let scene = scene_over(&height_png(UVec2::splat(41), slope_then_cliff), "", "size = 40\nheight = [0, 30]");
    let terrain = scene.terrain.as_ref();
    let mut walker = Walker::default();
    let from_beneath = walker.step_with_terrain(&TwoLevelBvh::default(), terrain, Vec3::ZERO, Vec3::ZERO, 0.05);
    assert!((from_beneath.y - 3.0 - Walker::EYE_HEIGHT).abs() < 0.01, "{from_beneath}");
    let mut eye = Vec3::new(-15.0, 6.0, 0.3);
    for _ in 0..300 {
        eye = walker.step_with_terrain(&TwoLevelBvh::default(), terrain, eye, 0.2 * Vec3::X, 0.05);
    }
    let above_ground = eye.y - terrain.unwrap().height_at(eye.xz()).unwrap();
    assert!((8.0..9.1).contains(&eye.x) && (above_ground - Walker::EYE_HEIGHT).abs() < 0.1, "{eye}");
}
