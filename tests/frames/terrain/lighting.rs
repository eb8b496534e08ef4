use super::{height_png, hills, scene_over};
use crate::support::*;
use froxel::capture;
use froxel::geometry::Projection;
use froxel::glam::{UVec2, Vec2, Vec3};
use froxel::scene::{Camera, Scene, TerrainLayer};

const SIZE: UVec2 = UVec2::new(160, 96);
const LOW_SUN: &str = "camera = { position = [-60, 260, 420], look_at = [0, 40, 0] }
    settings = { shadow.atlas_size = 2048, shadow.hardware = false }
    [[light]]\nkind = 'directional'\ndirection = [1, -0.3, 0.2]\nintensity = 3\nshadow = true\n";

fn sunlit_hills(more: &str, assignments: &str) -> Scene {
    let png = height_png(UVec2::new(203, 140), hills);
    let mut scene =
        scene_over(&png, &format!("{LOW_SUN}{more}"), "size = [1000, 700]\nheight = [0, 160]\nmaterial.roughness = 1");
    scene.settings = with(scene.settings, assignments);
    scene
}

#[test]
fn lights_decals_and_shadows_on_the_ground_are_the_same_under_every_cost_setting() {
    let lamp = "[[light]]\nposition = [0, 170, 100]\nintensity = 9000\nrange = 400\nshadow = true
        [[object]]\nshape = 'box'\nscale = [30, 300, 30]\norbit = { radius = 50, period = 9 }\n";
    let mut renderer = renderer_of(sunlit_hills(lamp, "scatter.lights=150 scatter.decals=40"));
    // The box moves on, so that the next frame's shadows start from the cache of what stands still.
    for seconds in [0.0, 0.5] {
        renderer.set_time(seconds);
        picture_with(&mut renderer, SIZE, "");
    }
    renderer.set_time(1.0);
    let from_cache = picture_with(&mut renderer, SIZE, "");
    let reference =
        picture_with(&mut renderer, SIZE, "lighting=brute-force prepass=false culling=none shadow.cache=false");
    assert_same("terrain from the shadow cache", &reference, &from_cache);
    for effect in ["decals=false", "shadows=false", "scatter.lights=0"] {
        let changed =
            capture::compare(&reference, &picture_with(&mut renderer, SIZE, effect), 4.0).unwrap().pixels_over;
        assert!(changed > 200, "{effect} changes {changed} pixels");
    }
    for cost in ["specialize=false", "clusters.builder=gpu culling=gpu occlusion_culling=true"] {
        assert_same(&format!("terrain {cost}"), &reference, &picture_with(&mut renderer, SIZE, cost));
    }
}

#[test]
fn both_kinds_of_shadow_agree_with_the_path_tracer_however_coarse_the_ground() {
    let truth = path_traced(sunlit_hills("", ""), SIZE, "path.samples=8 path.bounces=0").averaged(4);
    let error = |assignments: &str| Radiance::of(sunlit_hills("", assignments), SIZE).averaged(4).error_against(&truth);
    let [unshadowed, mapped, traced] = ["shadows=false", "", "shadow.method=traced"].map(error);
    let in_hardware = error("shadow.method=traced shadow.hardware=true");
    println!("{unshadowed} with none, {mapped} with maps, {traced} traced, {in_hardware} in hardware");
    assert!(mapped.max(traced).max(in_hardware) < 0.25 * unshadowed);

    // Under a high sun nothing lies in shadow, so whatever darkens is the ground's fault.
    for method in ["maps", "traced"] {
        let mut scene = sunlit_hills("", &format!("terrain.error=12 shadow.method={method}"));
        scene.lights[0].direction = Vec3::new(0.1, -1.0, 0.1);
        let mut renderer = renderer_of(scene);
        assert_same(
            method,
            &picture_with(&mut renderer, SIZE, "shadows=false"),
            &picture_with(&mut renderer, SIZE, ""),
        );

        // Nor does ground darken that is frozen at the detail for a distant view, or for a wide one.
        let near = renderer.camera();
        let distant = Camera::looking(20.0 * near.position, near.look_at).with_automatic_planes();
        let mut zoomed = near;
        zoomed.projection = Projection::Perspective { fov_y_degrees: 5.0 };
        for (name, frozen_camera, camera) in [("distant", distant, near), ("zoomed", near, zoomed)] {
            renderer.set_camera(Some(frozen_camera));
            for assignment in ["freeze=false", "freeze=true"] {
                let settings = with(renderer.settings(), assignment);
                renderer.set_settings(settings).unwrap();
                picture_with(&mut renderer, SIZE, "");
            }
            renderer.set_camera(Some(camera));
            let [unshadowed, shadowed] =
                ["shadows=false", ""].map(|assignments| picture_with(&mut renderer, SIZE, assignments));
            assert_same(&format!("{method}, frozen and {name}"), &unshadowed, &shadowed);
        }
    }
}

#[test]
fn the_error_that_is_allowed_takes_no_shadow_from_ground_that_is_exact() {
    let text = "camera = { position = [0, 14, 22], look_at = [0, 0, 0] }\nsettings.shadow.atlas_size = 1024
        [[light]]\nkind = 'directional'\ndirection = [1, -0.1, 0]\nshadow = true
        [[object]]\nshape = 'box'\nposition = [-6, 0.5, 0]\nscale = [1, 1, 6]";
    let mut renderer =
        renderer_of(scene_over(&height_png(UVec2::splat(40), |_| 0.0), text, "size = 40\nheight = [0, 1]"));
    let [exact, coarse, unshadowed] = ["terrain.error=0", "terrain.error=12", "shadows=false"]
        .map(|assignments| picture_with(&mut renderer, SIZE, assignments));
    assert!(capture::compare(&exact, &unshadowed, 4.0).unwrap().pixels_over > 200);
    assert_same("level ground", &exact, &coarse);
}

#[test]
fn another_terrain_takes_the_place_of_the_last_under_every_effect() {
    let effects = "shadow.method=traced ao=true ssr=true fog.density=0.0005 scatter.probes=1";
    let level = scene_over(&height_png(UVec2::splat(9), |_| 0.5), LOW_SUN, "size = 900\nheight = [0, 200]");
    let expected = picture_with(&mut renderer_of(sunlit_hills("", effects)), SIZE, "");
    let mut renderer = renderer_of(level);
    picture_with(&mut renderer, SIZE, effects);
    renderer.set_scene(sunlit_hills("", effects)).unwrap();
    assert_same("second terrain", &expected, &picture_with(&mut renderer, SIZE, ""));
}

#[test]
fn a_cascade_fades_into_the_next() {
    // The shadow of a long wall runs straight away from the camera, and each cascade blurs its edge more than the last.
    let text = "camera = { position = [0, 6, 0], look_at = [0, 0, -14], fov_y = 40 }\nsettings.shadow.atlas_size = 1024
        [[light]]\nkind = 'directional'\ndirection = [1, -1, 0]\nshadow = true
        [[object]]\nshape = 'box'\nposition = [-4.5, 2, -200]\nscale = [1, 4, 500]";
    let greatest_step = |assignments: &str| {
        let mut scene = scene_over(&height_png(UVec2::splat(2), |_| 0.0), text, "size = 1000\nheight = [0, 1]");
        scene.settings = with(scene.settings, assignments);
        let picture = Radiance::of(scene, UVec2::new(64, 512));
        let row = |y: u32| (0..64).map(|x| picture.at(x, y).y).collect::<Vec<_>>();
        let step = |y: u32| row(y).iter().zip(row(y + 1)).map(|(above, below)| (above - below).abs()).sum::<f32>();
        (70..511).map(step).fold(0.0, f32::max)
    };
    let [blended, abrupt] = ["", "shadow.blend=0"].map(greatest_step);
    assert!(3.0 * blended < abrupt, "{blended} against {abrupt}");
}

#[test]
fn layers_cover_their_heights_and_slopes_in_the_picture_and_for_paths() {
    // From west to east: level and low, a slope of 45 degrees, and level and high.
    let step = |uv: Vec2| (4.0 * uv.x - 1.5).clamp(0.0, 1.0);
    let keys = "size = 8\nheight = [0, 2]\nmaterial = { base_color = [0, 0, 0], emissive = [1, 0, 0] }
        [[terrain.layer]]\nheight = [1, 9]\nheight_blend = 0.1\nmaterial = { base_color = [0, 0, 0], emissive = [0, 1, 0] }
        [[terrain.layer]]\nslope = [40, 50]\nmaterial = { base_color = [0, 0, 0], emissive = [0, 0, 1] }";
    let scene = scene_over(&height_png(UVec2::new(65, 9), step), FROM_ABOVE, keys);
    assert_eq!(scene.terrain.as_ref().unwrap().layers[1].heights, TerrainLayer::new(Default::default()).heights);
    let size = UVec2::splat(32);
    for picture in [Radiance::of(scene.clone(), size), path_traced(scene, size, "path.samples=1 path.bounces=0")] {
        for (x, expected) in [(-2.5, Vec3::X), (-0.4, Vec3::Z), (0.4, Vec3::Z), (2.5, Vec3::Y)] {
            assert_near(picture.over(x, 1.0), expected, 0.01);
        }
    }
}

#[test]
fn the_ground_bounces_its_colour_onto_an_object() {
    let text = "camera = { position = [0, 1, 0.1], look_at = [0, 3, 0] }\n[[light]]\nkind = 'directional'\nintensity = 3\nshadow = true
        [[object]]\nshape = 'box'\nposition = [0, 3, 0]\nscale = [3, 0.2, 3]\nmaterial.roughness = 1";
    let keys = "size = 14\nheight = [0, 0.5]\nmaterial = { base_color = [0.8, 0.1, 0.1], roughness = 1 }";
    let mut scene = scene_over(&height_png(UVec2::splat(20), hills), text, keys);
    let size = UVec2::splat(16);
    let truth = path_traced(scene.clone(), size, "path.samples=32 path.bounces=2").mean();
    scene.settings = with(scene.settings, "indirect=voxels voxels.size=1");
    assert!(truth.x > 0.2 && truth.x > 3.0 * truth.y, "{truth}");
    assert_near(Radiance::of(scene, size).mean(), truth, 0.2);
}

#[test]
fn the_sky_of_an_atmosphere_follows_its_sun() {
    let text = "camera = { position = [0, 0, 0], look_at = [1, 0.1, 0], fov_y = 10 }\nenvironment.map = 'atmosphere'
        [[light]]\nkind = 'directional'\ndirection = [0, -1, 0.5]\nintensity = 10";
    let mut renderer = renderer_of(scene(text));
    let by_day = Radiance::from_frame(&mut renderer, UVec2::splat(8)).mean();
    let mut sun = renderer.scene().lights[0];
    sun.direction = Vec3::new(-1.0, -0.02, 0.0);
    renderer.set_light(0, sun).unwrap();
    let at_sunset = Radiance::from_frame(&mut renderer, UVec2::splat(8)).mean();
    assert!(by_day.z > by_day.x && at_sunset.x > 1.5 * at_sunset.z, "{by_day}, then {at_sunset}");
}
