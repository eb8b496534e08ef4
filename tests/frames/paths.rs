//! The path tracer, against answers that are known.

use crate::support::*;
use froxel::capture::{self, Offscreen};
use froxel::geometry::OrientedBox;
use froxel::glam::{Affine3A, Quat, UVec2, Vec2, Vec3, Vec4, vec3};
use froxel::scene::{AlphaMode, Decal, Environment, Material, Object, Panorama, Scene, Shape, Texture};
use froxel::selftest::answers::reflectance;
use std::f32::consts::{FRAC_PI_2, PI};

const SMALL: UVec2 = UVec2::splat(16);
const DIRECT: &str = "path.bounces=0 path.samples=32";

fn add(scene: &mut Scene, shape: Shape, material: Material, position: Vec3, scale: f32) {
    let mesh = scene.add_mesh(shape.mesh());
    let material = scene.add_material(material);
    let world_from_mesh = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), Quat::IDENTITY, position);
    scene.objects.push(Object::new(mesh, material, world_from_mesh));
}

fn changed(mut material: Material, change: impl FnOnce(&mut Material)) -> Material {
    change(&mut material);
    material
}

/// With no specular lobe at all.
fn lambertian(albedo: f32) -> Material {
    changed(Material::new(Vec3::splat(albedo), 0.0, 1.0), |material| material.specular = 0.0)
}

#[test]
fn white_balls_on_a_white_floor_vanish_in_uniform_light() {
    let white = |metallic, roughness| Material::new(Vec3::ONE, metallic, roughness);
    let glass = |thickness| changed(white(0.0, 0.2), |glass| (glass.transmission, glass.thickness) = (1.0, thickness));
    let materials = [
        white(0.0, 1.0),
        white(0.0, 0.1),
        white(1.0, 0.0),
        white(1.0, 0.5),
        white(1.0, 1.0),
        changed(white(0.0, 0.7), |varnished| (varnished.clearcoat, varnished.clearcoat_roughness) = (1.0, 0.3)),
        glass(0.0),
        glass(1.0),
        changed(white(0.0, 0.5), |blended| (blended.alpha_mode, blended.base_color.w) = (AlphaMode::Blend, 0.5)),
    ];
    let mut scene = scene(&format!("{FROM_ABOVE}environment = {{ color = [1, 1, 1] }}"));
    add(&mut scene, Shape::Plane, white(0.0, 1.0), -2.0 * Vec3::Y, 9.0);
    for (number, material) in (0..).zip(materials) {
        add(
            &mut scene,
            Shape::Sphere,
            material,
            8.0 / 3.0 * vec3((number % 3 - 1) as f32, 0.0, (number / 3 - 1) as f32),
            2.6,
        );
    }
    let means = path_traced(scene, UVec2::splat(24), "path.samples=128 path.bounces=24").averaged(8).texels;
    println!("{means:?}");
    assert!(means.iter().all(|mean| mean.abs_diff_eq(Vec4::ONE, 0.02)), "{means:?}");
}

/// Each bounce adds the wall's glow once more, dimmed by its albedo.
#[test]
fn a_glowing_room_sums_its_bounces_and_lets_no_sky_in_at_any_scale() {
    for (scale, bounces) in [(0.01, 0), (1.0, 1), (1000.0, 12)] {
        let camera = format!("camera = {{ position = [0, 0, 0], look_at = [1, 1, 1], near = {} }}\n", 0.01 * scale);
        let mut scene = scene(&format!("{camera}environment = {{ color = [1000, 0, 0] }}"));
        let wall = changed(lambertian(0.5), |wall| (wall.emissive, wall.double_sided) = (Vec3::ONE, true));
        add(&mut scene, Shape::Box, wall, Vec3::ZERO, scale);
        let mean = path_traced(scene, SMALL, &format!("path.samples=32 path.bounces={bounces}")).mean();
        assert_near(mean, Vec3::splat(2.0 - 0.5_f32.powi(bounces + 1)), 0.01);
    }
}

#[test]
fn direct_light_on_textures_decals_and_masks_is_that_of_the_real_time_picture() {
    let lights = "[[light]]\nkind = 'directional'\ndirection = [1, -1.5, 0.5]\nintensity = 2
        [[light]]\nkind = 'spot'\nposition = [2, 4, 0]\nintensity = 30\ncolor = [1, 0.5, 0]\n";
    let mut scene = scene(&format!("{FROM_ABOVE}{lights}"));
    let colors = scene.add_image(image_of(2, 2, |x, y| [250 * x as u8, 250 * y as u8, 150, 255 * x as u8]));
    let ridges = scene.add_image(image_of(2, 1, |x, _| [70 + 116 * x as u8, 128, 230, 255]));
    let mut floor = Material::new(Vec3::ONE, 0.0, 0.6);
    floor.textures.base_color = Some(colors.into());
    let mut turned = Texture::from(ridges);
    turned.transform.rotation_radians = 1.0;
    turned.transform.scale = Vec2::splat(2.0);
    floor.textures.normal = Some(turned);
    add(&mut scene, Shape::Plane, floor, Vec3::ZERO, 8.0);
    add(
        &mut scene,
        Shape::Plane,
        changed(floor, |fence| fence.alpha_mode = AlphaMode::Mask(0.5)),
        vec3(-2.0, 1.0, 0.0),
        3.0,
    );
    add(&mut scene, Shape::Sphere, Material::new(vec3(0.9, 0.6, 0.2), 1.0, 0.6), vec3(2.0, 1.0, 2.0), 2.0);
    for (x, color) in [(1.0, Vec4::new(0.0, 1.0, 0.0, 1.0)), (2.0, Vec4::new(1.0, 1.0, 1.0, 0.7)), (0.0, Vec4::W)] {
        let volume = OrientedBox {
            center: vec3(x, 0.0, -2.0),
            rotation: Quat::from_rotation_x(-FRAC_PI_2),
            size: Vec3::splat(1.9),
        };
        scene.decals.push(Decal::new(volume, color));
    }
    let truth = path_traced(scene.clone(), 2 * SMALL, DIRECT).averaged(2);
    scene.settings = with(scene.settings, "shadow.method=traced shadow.all=true specular_aa=false");
    let error = Radiance::of(scene, 16 * SMALL).averaged(16).error_against(&truth);
    println!("{error}");
    assert!(error < 0.02, "{error}");
}

#[test]
fn thousands_of_lamps_are_drawn_without_bias_and_with_little_noise() {
    let mut text = format!("{FROM_ABOVE}{FLOOR}");
    for number in 0..4000 {
        let (sin, cos) = (number as f32 * 2.399_963).sin_cos();
        let place =
            0.4 * (number as f32).sqrt() * vec3(cos, 0.0, sin) + vec3(0.0, 0.5 + 0.1 * (number % 7) as f32, 0.0);
        let kind = if number % 3 == 0 { "spot" } else { "point" };
        text +=
            &format!("[[light]]\nposition = {place}\nrange = 2\nkind = '{kind}'\nintensity = {}\n", 1 + number % 10);
    }
    let scene = scene(&text);
    let exact = Radiance::of(scene.clone(), 8 * SMALL).averaged(16);
    let traced = path_traced(scene, 2 * SMALL, DIRECT).averaged(4);
    println!("{} {}", traced.error_against(&exact), traced.mean() / exact.mean());
    assert_near(traced.mean(), exact.mean(), 0.01);
    assert!(traced.error_against(&exact) < 0.04);
}

#[test]
fn a_sun_of_one_texel_is_found_by_its_importance() {
    let size = UVec2::new(256, 128);
    let mut texels = vec![Vec3::splat(0.1); size.element_product() as usize];
    texels[32 * 256 + 70] = Vec3::splat(1e4);
    let polar_angle = PI * 32.5 / 128.0;
    let sun_lux = 1e4 * (PI / 128.0).powi(2) * polar_angle.sin() * polar_angle.cos();

    let mut scene = scene(FROM_ABOVE);
    scene.environment = Environment::from_map(Panorama::new(size, texels).unwrap());
    add(&mut scene, Shape::Plane, lambertian(0.5), Vec3::ZERO, 10.0);
    let picture = path_traced(scene, SMALL, "path.bounces=0 path.samples=128");
    assert_near(picture.mean(), Vec3::splat(0.5 * (0.1 + sun_lux / PI)), 0.03);
}

#[test]
fn a_blended_pane_holds_back_its_share_and_fog_dims_and_scatters() {
    let sun = "[[light]]\nkind = 'directional'\ndirection = [2, -1, 0]\nintensity = 4\n";
    let pane = "[[object]]\nshape = 'plane'\nposition = [-20, 10, 0]\nscale = 20\nmaterial = { alpha = 0.25 }\n";
    let open = 4.0 * reflectance(&Material::new(Vec3::splat(0.5), 0.0, 1.0), vec3(-2.0, 1.0, 0.0).normalize(), Vec3::Y);
    assert_near(
        path_traced(scene(&format!("{FROM_ABOVE}{FLOOR}{sun}{pane}")), SMALL, DIRECT).mean(),
        0.75 * open,
        0.02,
    );

    let foggy = path_traced(
        scene(&format!("{FROM_ABOVE}{FLOOR}{sun}")),
        SMALL,
        &format!("{DIRECT} fog.density=0.05 fog.anisotropy=0"),
    );
    let transmittance = (-0.05 * 19.0_f32).exp();
    assert_near(foggy.mean(), open * transmittance + 4.0 / (4.0 * PI) * (1.0 - transmittance), 0.01);
}

#[test]
fn the_sun_comes_through_a_window_pane_once() {
    let mut scene = scene(&format!("{FROM_ABOVE}[[light]]\nkind = 'directional'\nintensity = 4\n"));
    add(&mut scene, Shape::Plane, lambertian(0.2), Vec3::ZERO, 10.0);
    let frosted = changed(Material::new(Vec3::ONE, 0.0, 0.6), |glass| glass.transmission = 1.0);
    add(&mut scene, Shape::Plane, frosted, 21.0 * Vec3::Y, 200.0);
    assert_near(path_traced(scene, SMALL, "path.bounces=2 path.samples=16").mean(), Vec3::splat(4.0 * 0.2 / PI), 0.01);
}

#[test]
fn frames_refine_the_picture_until_it_is_the_captures_and_a_change_starts_afresh() {
    let mut scene =
        scene(&format!("{FROM_ABOVE}{FLOOR}[[light]]\nposition = [0, 2, 0]\nintensity = 9\n[[object]]\nshape = 'box'"));
    scene.environment.background = false;
    scene.objects[0].world_from_mesh = Affine3A::from_scale(Vec3::splat(6.0));
    scene.settings = with(scene.settings, "view=path-traced path.samples=2 path.bounces=0");
    // More than one wave on any device, and no multiple of a block.
    let size = UVec2::new(403, 333);
    let mut renderer = renderer_of(scene);
    let target = Offscreen::new(renderer.gpu(), size).unwrap();
    let mut samples = vec![renderer.render(target.texture()).unwrap().path_samples];
    assert_not_blank(&target.read().unwrap());
    while !renderer.is_settled() {
        samples.push(renderer.render(target.texture()).unwrap().path_samples);
        assert!(samples.len() < 20);
    }
    assert!(samples.is_sorted() && samples[0] < 2 && samples.last() == Some(&2), "{samples:?}");
    let refined = target.read().unwrap();
    assert_eq!([UVec2::ZERO, size / 2].map(|pixel| refined.pixel(pixel)[3]), [0, 255]);
    assert!(refined == capture::frame(&mut renderer, size).unwrap());

    let without_bloom = with(renderer.settings(), "bloom=false");
    renderer.set_settings(without_bloom).unwrap();
    assert_eq!(renderer.render(target.texture()).unwrap().path_samples, 2);
    let mut light = renderer.scene().lights[0];
    light.position.x += 1.0;
    renderer.set_light(0, light).unwrap();
    assert!(renderer.render(target.texture()).unwrap().path_samples < 2 && !renderer.is_settled());
}

#[test]
fn versus_says_how_far_a_frame_is_from_the_truth() {
    let folder = Folder::new();
    // It hides the sun from half of the floor, if the sun has a shadow.
    let roof = "[[object]]\nshape = 'plane'\nposition = [-50, 30, 0]\nscale = 100\n";
    // The floor fills only half of the picture. The sky beside it is right on both sides, and must not count.
    // A disc that lights nothing makes that sky bright.
    let lights = "[[light]]\nkind = 'directional'\n[[light]]\nkind = 'directional'\ndirection = [0, 1, 0]\nangle = 20\nvisible = true\n";
    let floor = FLOOR.replace("scale", "position = [0, 0, 5]\nscale");
    folder.write("scene.toml", format!("version = 1\n{FROM_ABOVE}{floor}{roof}{lights}"));
    let arguments =
        "--size 32x32 --set path.samples=4 --set path.bounces=0 --versus view=path-traced --report report.json";
    let printed = folder.succeed(&format!("capture scene.toml -o both.png {arguments}"));
    assert_eq!(printed, "Against the path tracer: 100.0% off, with 200.0% of the light\n");
    let error = folder.json("report.json")["versus_path_tracer"]["mean_error"].as_f64().unwrap();
    assert!((error - 1.0).abs() < 1e-3, "{error}");
}
