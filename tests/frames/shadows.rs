use crate::support::*;
use froxel::capture::Offscreen;
use froxel::glam::{Affine3A, UVec2, Vec3, vec3};
use froxel::scene::{AlphaMode, Material, Mesh, Object, Shape};
use std::fmt::Write;

/// Two metres up, and wholly to one side of the picture.
const SLAB: &str = "[[object]]\nshape = 'plane'\nposition = [-5, 2, 0]\nscale = [1.6, 1, 1.6]\n";

#[test]
fn a_shadow_touches_the_foot_of_its_caster() {
    let text = format!(
        "{FROM_ABOVE}{FLOOR}[[object]]\nshape = 'box'\nposition = [0, 0.5, 0]\nscale = [0.125, 1, 3]\n[[light]]\nposition = [-3, 2, 0]\nintensity = 30\nrange = 9\nshadow = true"
    );
    let radiance = Radiance::of(scene(&text), UVec2::splat(256));
    assert!(radiance.over(-0.08, 0.0).x > 0.1 && radiance.over(0.08, 0.0).x < 1e-3);
}

#[test]
fn a_mask_casts_the_shadow_of_what_it_keeps() {
    let mut scene = scene(&format!(
        "{FROM_ABOVE}{FLOOR}{SLAB}[[light]]\nkind = 'directional'\ndirection = [2.5, -1, 0]\nintensity = 9\nshadow = true"
    ));
    let (mut material, left_half) =
        (Material::default(), image_of(64, 1, |x, _| [255, 255, 255, 255 * u8::from(x < 32)]));
    (material.alpha_mode, material.textures.base_color) =
        (AlphaMode::Mask(0.5), Some(scene.add_image(left_half).into()));
    scene.objects[1].material = scene.add_material(material);
    let radiance = Radiance::of(scene, SQUARE);
    assert!(radiance.over(-0.4, 0.0).x == 0.0 && radiance.over(0.4, 0.0).x > 0.3);
}

#[test]
fn the_sun_shines_through_a_sky_dome_but_not_into_a_room_with_an_opening() {
    let floor_within = |missing_triangles: usize| {
        let sun = "[[light]]\nkind = 'directional'\ndirection = [0, -1, 0.1]\nintensity = 3\nshadow = true";
        let (mut scene, cube) = (scene(&format!("{FROM_ABOVE}{FLOOR}{sun}")), Shape::Box.mesh());
        let inward = cube.indices().iter().rev().skip(3 * missing_triangles).copied().collect();
        let mesh = scene.add_mesh(Mesh::new(cube.vertices().to_vec(), inward).unwrap());
        let material = scene.add_material(Material::default());
        scene.objects.push(Object::new(mesh, material, Affine3A::from_scale(Vec3::splat(6.0))));
        Radiance::of(scene, SQUARE).middle().x
    };
    assert!(floor_within(0) > 0.1 && floor_within(1) < 1e-3);
}

/// A grid of spot lights, each above a small slab of its own.
fn lamps(side: usize, settings: &str) -> String {
    let mut text = format!("{FROM_ABOVE}[settings]\n{settings}\n{FLOOR}");
    let spacing = 8.0 / side as f32;
    for i in 0..side * side {
        let place = spacing * vec3((i % side) as f32 + 0.5, 0.0, (i / side) as f32 + 0.5) - vec3(4.0, 0.0, 4.0);
        let (light, slab) = (place + spacing * vec3(-0.4, 0.5, 0.0), place + spacing * vec3(-0.2, 0.25, 0.0));
        writeln!(text, "[[light]]\nkind = 'spot'\nposition = {light}\ndirection = [0.8, -1, 0]\nouter_angle = 22\nrange = {spacing}\nshadow = true").unwrap();
        writeln!(text, "[[object]]\nshape = 'plane'\nposition = {slab}\nscale = {}", 0.1 * spacing).unwrap();
    }
    text
}

#[test]
fn a_hundred_lights_have_shadows_at_once() {
    let mut renderer = renderer_of(scene(&lamps(10, "")));
    let radiance = Radiance::from_frame(&mut renderer, UVec2::splat(256));
    assert_eq!((renderer.stats().shadowed_lights, renderer.stats().unshadowed_lights), (100, 0));
    for (x, z) in (0..100).map(|i| (0.8 * (i % 10) as f32 - 3.6, 0.8 * (i / 10) as f32 - 3.6)) {
        assert!(radiance.over(x, z).x == 0.0 && radiance.over(x, z + 0.13).x > 0.01, "at {x}, {z}");
    }
}

#[test]
fn lights_past_the_room_in_the_atlas_are_counted_and_still_shine() {
    let mut renderer = renderer_of(scene(&lamps(33, "shadow.atlas_size = 1024")));
    let radiance = Radiance::from_frame(&mut renderer, UVec2::splat(33 * 9));
    assert_eq!((renderer.stats().shadowed_lights, renderer.stats().unshadowed_lights), (1024, 65));
    let under_slabs: Vec<_> = (0..33 * 33).map(|i| radiance.at(9 * (i % 33) + 4, 9 * (i / 33) + 4).x).collect();
    let full = under_slabs.iter().copied().fold(0.0, f32::max);
    let fading = under_slabs.iter().filter(|&&light| light > 0.05 * full && light < 0.95 * full).count();
    assert!(under_slabs.iter().filter(|&&light| light > 0.95 * full).count() >= 65 && fading > 64, "{fading} fade");
}

#[test]
fn tiles_are_redrawn_only_when_something_in_them_moves_and_equal_fresh_ones() {
    let mover =
        "[[object]]\nshape = 'box'\nposition = [-2.2, 0.6, -2]\nscale = 0.3\norbit = { radius = 0.3, period = 4 }";
    for (extra, redrawn_each_frame) in [("", 0), (mover, 1)] {
        let mut renderer = renderer_of(scene(&(lamps(2, "") + extra)));
        let target = Offscreen::new(renderer.gpu(), SQUARE).unwrap();
        assert_eq!(renderer.render(target.texture()).unwrap().shadow_views_drawn, 4);
        let first = target.read().unwrap();
        for frame in 1..4 {
            renderer.set_time(0.5 * f64::from(frame));
            assert_eq!(renderer.render(target.texture()).unwrap().shadow_views_drawn, redrawn_each_frame);
        }
        assert_eq!(renderer.render(target.texture()).unwrap().shadow_views_drawn, 0, "time stood still");
        let cached = target.read().unwrap();
        assert_eq!(cached == first, extra.is_empty());
        assert_same("cached shadows", &picture_with(&mut renderer, SQUARE, "shadow.cache=false"), &cached);
    }
}

#[test]
fn a_cascade_does_not_crawl_as_the_camera_slides() {
    let text = format!(
        "{FROM_ABOVE}settings.shadow.distance = 30\n[[object]]\nshape = 'plane'\nscale = 400\n{SLAB}[[light]]\nkind = 'directional'\ndirection = [2.5, -1, 0.7]\nintensity = 6\nshadow = true"
    );
    let mut renderer = renderer_of(scene(&text));
    let (before, mut camera) = (Radiance::from_frame(&mut renderer, SQUARE), renderer.camera());
    // By exactly three pixels, which is no whole number of the cascade's texels.
    (camera.position.x, camera.look_at.x) = (0.1875, 0.1875);
    renderer.set_camera(Some(camera));
    let after = Radiance::from_frame(&mut renderer, SQUARE);
    assert!(before.over(0.0, 1.4).x < 0.01);
    (0..125 * 128).for_each(|i| assert!(after.at(i % 125, i / 125).abs_diff_eq(before.at(i % 125 + 3, i / 125), 0.02)));
}

/// The shaders hold only the code for the kinds of light that have a shadow map.
#[test]
fn a_sun_and_a_lamp_each_keep_their_shadow_while_the_other_gains_or_loses_one() {
    let sun = "[[light]]\nkind = 'directional'\ndirection = [2.5, -1, 0]\ncolor = [1, 0, 0]\nintensity = 9\n";
    let lamp = "[[light]]\nposition = [-10, 4, 0]\ncolor = [0, 1, 0]\nintensity = 900\nrange = 30\n";
    let mut renderer = renderer_of(scene(&format!("{FROM_ABOVE}{FLOOR}{SLAB}{sun}{lamp}")));
    for shadows in [[true, false], [true, true], [false, true]] {
        for (index, shadow) in shadows.into_iter().enumerate() {
            let mut light = renderer.scene().lights[index];
            light.shadow = shadow;
            renderer.set_light(index, light).unwrap();
        }
        let behind_slab = Radiance::from_frame(&mut renderer, SQUARE).middle();
        assert_eq!([behind_slab.x < 1e-3, behind_slab.y < 1e-3], shadows, "{behind_slab}");
        let specialized = picture_with(&mut renderer, SQUARE, "");
        assert_same("shadow-kinds", &picture_with(&mut renderer, SQUARE, "specialize=false"), &specialized);
    }
}
