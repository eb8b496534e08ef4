//! No setting that is about cost may change the picture.

use crate::support::*;
use froxel::capture::{self, Offscreen};
use froxel::geometry::Projection;
use froxel::glam::{Affine3A, Quat, UVec2, Vec3, vec3};
use froxel::scene::{AlphaMode, Camera, Material, Object, Scene, Shape};
use froxel::visibility::VolumeKind;
use std::fmt::Write;

const SIZE: UVec2 = UVec2::new(320, 180);
const ALL_ON_GPU: &str = "clusters.builder=gpu culling=gpu occlusion_culling=true";

/// A bit of everything: depth edges, a mask, glass, a mirrored object, shadows, fog, and scattered volumes.
pub fn courtyard() -> Scene {
    let mut text = "camera = { position = [1, 2.2, 9], look_at = [0, 1, 0], far = 60 }
        environment = { map = 'sky', intensity = 0.15 }
        settings = { scatter = { lights = 120, decals = 80, probes = 2 }, probe.resolution = 32, shadow.atlas_size = 1024, fog.density = 0.01 }
        [[light]]\nkind = 'directional'\ndirection = [1, -1.5, -0.6]\nintensity = 0.5\nshadow = true
        [[light]]\nkind = 'spot'\nposition = [-3, 5, 4]\ndirection = [0.5, -1, -0.4]\nintensity = 30\nrange = 14\nshadow = true
        [[object]]\nshape = 'plane'\nscale = [24, 1, 40]\nposition = [0, 0, -8]\nmaterial = { roughness = 0.3, base_color = [0.4, 0.4, 0.4] }
        [[object]]\nshape = 'sphere'\nposition = [2, 1, 4]\nscale = [-2, 2, 2]\nmaterial = { metallic = 1, roughness = 0.2 }
        [[object]]\nshape = 'box'\nposition = [0, 1.1, 2]\nscale = [3, 2, 0.1]\nmaterial = { alpha = 0.4, base_color = [0.2, 0.5, 1] }
        [[object]]\nshape = 'cylinder'\nposition = [0, 0.7, -2]\norbit = { radius = 2, period = 5 }\n"
        .to_owned();
    for i in 0..30 {
        let position = [7.0 * (i % 3 - 1) as f32 - 1.5, 1.9, 14.0 - 4.1 * (i / 3) as f32];
        writeln!(
            text,
            "[[object]]\nshape = 'box'\nposition = {position:?}\nscale = [0.6, 4, 0.6]\nrotation = [0, {}, 0]",
            17 * i
        )
        .unwrap();
    }
    let mut scene = scene(&text);
    let mut fence = Material::new(vec3(0.9, 0.6, 0.2), 0.0, 0.5);
    let holes = image_of(32, 32, |x, y| [255, 255, 255, if x % 8 < 3 || y % 8 < 3 { 255 } else { 0 }]);
    (fence.alpha_mode, fence.double_sided, fence.textures.base_color) =
        (AlphaMode::Mask(0.5), true, Some(scene.add_image(holes).into()));
    let upright =
        Affine3A::from_scale_rotation_translation(Vec3::splat(2.5), Quat::from_rotation_x(1.4), vec3(-2.8, 1.3, 4.0));
    let (mesh, fence) = (scene.add_mesh(Shape::Plane.mesh()), scene.add_material(fence));
    scene.objects.push(Object::new(mesh, fence, upright));
    scene
}

#[test]
fn clustered_equals_brute_force_under_every_cost_setting() {
    let mut renderer = renderer_of(courtyard());
    renderer.set_time(1.3);
    let reference =
        picture_with(&mut renderer, SIZE, "lighting=brute-force culling=none prepass=false instancing=false");
    assert_not_blank(&reference);
    for assignments in [
        "",
        "lighting=brute-force",
        "prepass=false",
        "culling=none",
        "culling=flat",
        "culling=gpu",
        "culling=gpu instancing=false prepass=false",
        "occlusion_culling=true",
        "occlusion_culling=true prepass=false",
        "instancing=false",
        "specialize=false",
        "clusters.refine=false",
        "clusters.refine_tile=8",
        "clusters.source=flat",
        "clusters.method=plain",
        "clusters.simd=false",
        "clusters.grid=1,1,1",
        "clusters.grid=37,23,100",
        "clusters.first_slice=0.01 clusters.far=4",
        "clusters.first_slice=30 clusters.far=1000",
        "clusters.builder=gpu",
        "clusters.builder=gpu clusters.refine=false clusters.grid=19,7,33",
        "clusters.builder=gpu clusters.first_slice=0.01 clusters.far=4",
    ] {
        assert_same(&format!("courtyard {assignments}"), &reference, &picture_with(&mut renderer, SIZE, assignments));
    }
}

#[test]
fn several_threads_draw_what_one_does() {
    // Small builds stay on one thread, whatever the setting.
    let mut renderer = renderer_of(froxel::catalog::swarm(40_000));
    let [alone, shared] = [1, 3].map(|threads| {
        let picture = picture_with(&mut renderer, UVec2::new(96, 54), &format!("threads={threads}"));
        assert_eq!(renderer.stats().cluster_threads, threads);
        picture
    });
    assert_not_blank(&alone);
    assert_within("threads", &alone, &shared, 0.0, 0);
}

#[test]
fn msaa_agrees_with_the_equal_test_refined_lists_and_masks() {
    let mut renderer = renderer_of(courtyard());
    let reference = picture_with(&mut renderer, SIZE, "msaa=4 lighting=brute-force prepass=false");
    assert_same("msaa", &reference, &picture_with(&mut renderer, SIZE, "msaa=4"));
    assert_same("msaa on the GPU", &reference, &picture_with(&mut renderer, SIZE, &format!("msaa=4 {ALL_ON_GPU}")));
    assert!(
        capture::compare(&reference, &picture_with(&mut renderer, SIZE, ""), 8.0).unwrap().pixels_over > 200,
        "MSAA did nothing"
    );
}

#[test]
fn awkward_cameras_and_sizes_equal_brute_force() {
    let mut renderer = renderer_of(courtyard());
    let lens = |position, look_at, projection, near| {
        let mut camera = Camera::looking(position, look_at);
        (camera.projection, camera.near, camera.far) = (projection, near, 45.0);
        camera
    };
    let (eye, fov) = (vec3(1.0, 2.2, 9.0), |fov_y_degrees| Projection::Perspective { fov_y_degrees });
    for (name, camera, size) in [
        ("orthographic", lens(vec3(3.0, 4.0, 3.0), Vec3::ZERO, Projection::Orthographic { height: 14.0 }, -15.0), SIZE),
        ("very wide", lens(eye, Vec3::Y, fov(165.0), 0.01), SIZE),
        ("very narrow", lens(eye, vec3(1.6, 0.3, 3.0), fov(4.0), 1.0), SIZE),
        ("straight down", lens(15.0 * Vec3::Y, Vec3::ZERO, fov(50.0), 0.1), SIZE),
        ("at the floor", lens(vec3(0.0, 0.06, 6.0), vec3(0.0, 0.0, -20.0), fov(70.0), 0.05), SIZE),
        ("odd size", lens(eye, Vec3::Y, fov(60.0), 0.1), UVec2::new(131, 211)),
        ("fewer pixels than tiles", lens(eye, Vec3::Y, fov(60.0), 0.1), UVec2::new(13, 5)),
        ("one pixel", lens(eye, Vec3::Y, fov(60.0), 0.1), UVec2::ONE),
    ] {
        renderer.set_camera(Some(camera));
        let reference = picture_with(&mut renderer, size, "lighting=brute-force culling=none");
        assert_not_blank(&reference);
        assert_same(name, &reference, &picture_with(&mut renderer, size, ""));
        assert_same(&format!("{name} on the GPU"), &reference, &picture_with(&mut renderer, size, ALL_ON_GPU));
    }
    assert!(capture::frame(&mut renderer, UVec2::new(0, 10)).is_err());
}

#[test]
fn a_wall_exactly_on_a_slice_boundary_keeps_its_thin_decals() {
    // The boundaries are at 2, 4, 8 and 16 metres, and each decal lies wholly to one side of the wall's.
    let mut renderer = renderer_of(scene(
        "camera = { position = [0, 0, 8], look_at = [0, 0, 0] }
        settings.clusters = { grid = [16, 8, 4], first_slice = 2, far = 16 }
        [[object]]\nshape = 'plane'\nrotation = [90, 0, 0]\nscale = 30
        [[light]]\nposition = [0, 0, 1.5]\nintensity = 5\nrange = 6
        [[decal]]\nposition = [-1.5, 0, 0.0099]\nsize = [2, 3, 0.02]\ncolor = [1, 0, 0]
        [[decal]]\nposition = [1.5, 0, -0.0099]\nsize = [2, 3, 0.02]\ncolor = [0, 1, 0]",
    ));
    let reference = picture_with(&mut renderer, SIZE, "lighting=brute-force");
    assert!(reference.pixel(UVec2::new(130, 90))[1] < 60 && reference.pixel(UVec2::new(190, 90))[0] < 60);
    assert_same("boundary", &reference, &picture_with(&mut renderer, SIZE, ""));
    assert_same("boundary unrefined", &reference, &picture_with(&mut renderer, SIZE, "clusters.refine=false"));
}

#[test]
fn one_entry_missing_from_one_list_is_noticed() {
    let text = format!(
        "{FROM_ABOVE}{FLOOR}[[light]]\nposition = [0, 1, 0]\nintensity = 3\nrange = 3\n[[decal]]\nrotation = [-90, 0, 0]\ncolor = [1, 0, 0]"
    );
    let mut renderer = renderer_of(scene(&text));
    let reference = picture_with(&mut renderer, SQUARE, "lighting=brute-force");
    assert_same("whole lists", &reference, &picture_with(&mut renderer, SQUARE, ""));
    let floor_slice = renderer.cluster_lists().grid().slice_depths().partition_point(|&depth| depth <= 20.0) - 1;
    for kind in [VolumeKind::Light, VolumeKind::Decal] {
        renderer.omit_list_entry(Some(((floor_slice * 8 + 4) * 16 + 8, kind, 0)));
        let difference = capture::compare(&reference, &picture_with(&mut renderer, SQUARE, ""), 1.0).unwrap();
        assert!(difference.pixels_over > 20, "{kind:?}");
    }
}

#[test]
fn the_first_frame_after_a_jump_in_the_counts_is_right() {
    let mut renderer = renderer_of(scene(&format!("{FROM_ABOVE}{FLOOR}")));
    let target = Offscreen::new(renderer.gpu(), SQUARE).unwrap();
    for counts in ["scatter.lights=2", "scatter.lights=3000 scatter.decals=300"] {
        let settings = with(renderer.settings(), counts);
        renderer.set_settings(settings).unwrap();
        renderer.render(target.texture()).unwrap();
        assert_same(counts, &target.read().unwrap(), &picture_with(&mut renderer, SQUARE, "lighting=brute-force"));
    }
}

#[test]
fn moving_to_a_moment_equals_starting_there() {
    let mut scene = courtyard();
    scene.settings.probes = false;
    scene.lights[1].motion = Some(froxel::scene::Motion::sweep(20.0, 3.0, 0.0));
    let mut renderer = renderer_of(scene.clone());
    let first = picture_with(&mut renderer, SIZE, "");
    renderer.set_time(2.0);
    let moved = picture_with(&mut renderer, SIZE, "");
    renderer.set_scene(scene).unwrap();
    assert_same("moved", &picture_with(&mut renderer, SIZE, ""), &moved);
    assert!(capture::compare(&first, &moved, 8.0).unwrap().pixels_over > 2000);
}

#[test]
fn refining_leaves_few_lights_that_do_not_reach_the_pixel() {
    let (mut renderer, size) = (renderer_of(froxel::catalog::swarm(1024)), UVec2::new(640, 360));
    let [refined, unrefined, brute] =
        ["clusters.refine_tile=8", "clusters.refine=false", "lighting=brute-force"].map(|assignments| {
            let settings = with(renderer.settings(), assignments);
            renderer.set_settings(settings).unwrap();
            renderer.count_lights(size).unwrap()
        });
    assert!(refined.reaching > 2.0 && refined.reaching == unrefined.reaching && refined.reaching == brute.reaching);
    assert!(
        refined.evaluated < 1.5 * refined.reaching && unrefined.evaluated > 2.0 * refined.evaluated,
        "{refined:?} {unrefined:?}"
    );
    assert_eq!(brute.evaluated, 1024.0);
}

#[test]
fn tiles_that_find_the_refined_pool_full_still_draw_right() {
    let mut scene = scene(&format!("{FROM_ABOVE}{FLOOR}[[light]]\nposition = [0, 2, 0]\nintensity = 0.02\nrange = 30"));
    scene.lights = (0..600)
        .map(|i| {
            let mut light = scene.lights[0];
            light.position.x = i as f32 / 100.0 - 3.0;
            light
        })
        .collect();
    let mut renderer = renderer_of(scene);
    let reference = picture_with(&mut renderer, SQUARE, "lighting=brute-force");
    assert_same("full pool", &reference, &picture_with(&mut renderer, SQUARE, ""));
    assert_eq!(renderer.count_lights(SQUARE).unwrap().reaching, 600.0);
}
