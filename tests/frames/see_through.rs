//! Masks with detail finer than a pixel, and blended meshes that show their own far side.

use crate::support::*;
use froxel::glam::{Affine3A, Quat, UVec2, Vec3, Vec4, vec3};
use froxel::scene::{AlphaMode, Image, Material, Mesh, Object, Scene, Shape};

/// Its average alpha is 7/16, which is below a cut-off of 0.5.
fn wires() -> Image {
    image_of(1024, 1024, |x, y| [255, 255, 255, if x % 8 < 2 || y % 8 < 2 { 255 } else { 0 }])
}

/// Bilinear filtering rounds the corners of the holes, which adds a little.
const WIRE_COVERAGE: f32 = 0.4436;

fn add_masked_plane(scene: &mut Scene, image: Image, cutoff: f32, world_from_mesh: Affine3A) {
    let mut material = Material::default();
    material.alpha_mode = AlphaMode::Mask(cutoff);
    material.textures.base_color = Some(scene.add_image(image).into());
    let mesh = scene.add_mesh(Shape::Plane.mesh());
    let material = scene.add_material(material);
    scene.objects.push(Object::new(mesh, material, world_from_mesh));
}

#[test]
fn a_mask_keeps_its_coverage_at_any_distance() {
    let soft = |alpha: u8| image_of(1024, 1024, move |_, _| [255, 255, 255, alpha]);
    // A low cut-off would turn the averaged wires solid. Even alpha has no detail to lose, and must not be dithered.
    let masks = [(wires(), 0.5, WIRE_COVERAGE), (wires(), 0.4, 0.483), (soft(150), 0.5, 1.0), (soft(100), 0.5, 0.0)];
    for (image, cutoff, coverage) in masks {
        let mut scene = scene(&format!("{FROM_ABOVE}environment.background = false"));
        add_masked_plane(&mut scene, image, cutoff, Affine3A::from_scale(Vec3::splat(8.0)));
        let mut renderer = renderer_of(scene);
        // At 128 and 64 pixels, the wires repeat exactly with the pixels.
        for (side, settings) in [(300, "msaa=1"), (128, "msaa=1"), (64, "msaa=4"), (97, "msaa=4")] {
            let size = UVec2::splat(side);
            let picture = picture_with(&mut renderer, size, settings);
            let covered = picture.pixels().iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum::<f32>();
            let share = covered / size.element_product() as f32;
            assert!((share - coverage).abs() < 0.025, "{share} and not {coverage} at {side} pixels with {settings}");
            assert_same("mask", &picture, &picture_with(&mut renderer, size, &format!("{settings} prepass=false")));
        }
    }
}

#[test]
fn a_fine_mask_holds_back_its_share_of_the_light() {
    let sun = "[[light]]\nkind = 'directional'\ndirection = [2.5, -1, 0]\nintensity = 9\nshadow = true";
    let mut scene = scene(&format!("{FROM_ABOVE}settings.shadow.atlas_size = 1024\n{FLOOR}{sun}"));
    let world_from_mesh = Affine3A::from_translation(vec3(-7.5, 3.0, 0.0)) * Affine3A::from_scale(Vec3::splat(5.0));
    add_masked_plane(&mut scene, wires(), 0.5, world_from_mesh);
    let radiance = Radiance::of(scene, SQUARE);
    let in_shadow: Vec<f32> =
        radiance.on_floor().filter(|(place, _)| place.abs().max_element() < 2.0).map(|(_, light)| light.x).collect();
    let lit_share = in_shadow.iter().sum::<f32>() / in_shadow.len() as f32 / radiance.over(0.0, 3.5).x;
    assert!((lit_share - (1.0 - WIRE_COVERAGE)).abs() < 0.04, "{lit_share}");
}

/// Red where z is positive, and blue elsewhere.
fn painted_ball(is_inside_out: bool) -> Mesh {
    let ball = Shape::Sphere.mesh();
    assert!(ball.indices().len() / 3 > 512, "smaller meshes are sorted triangle by triangle");
    let mut vertices = ball.vertices().to_vec();
    for vertex in &mut vertices {
        vertex.color = if vertex.position.z > 0.0 { [u16::MAX, 0, 0, u16::MAX] } else { [0, 0, u16::MAX, u16::MAX] };
    }
    let mut indices = ball.indices().to_vec();
    if is_inside_out {
        indices.reverse();
    }
    Mesh::new(vertices, indices).unwrap()
}

#[test]
fn the_near_side_of_a_large_two_sided_blended_mesh_lies_on_top() {
    let turned = Affine3A::from_quat(Quat::from_rotation_y(std::f32::consts::PI));
    let mirrored = Affine3A::from_scale(vec3(1.0, 1.0, -1.0));
    let behind = Affine3A::from_translation(-2.0 * Vec3::Z) * turned;
    // Each layer takes 0.8 of what is left: 0.8, 0.16, 0.032 and 0.0064.
    for (placements, expected) in [
        (vec![Affine3A::IDENTITY], vec3(0.8, 0.0, 0.16)),
        (vec![turned], vec3(0.16, 0.0, 0.8)),
        (vec![mirrored], vec3(0.16, 0.0, 0.8)),
        (vec![Affine3A::IDENTITY, behind], vec3(0.8064, 0.0, 0.192)),
    ] {
        for is_inside_out in [false, true] {
            let mut scene = scene("camera.position = [0, 0, 3]");
            let mut material = Material::default();
            material.base_color = Vec4::new(1.0, 1.0, 1.0, 0.8);
            material.alpha_mode = AlphaMode::Blend;
            material.unlit = true;
            material.double_sided = true;
            let material = scene.add_material(material);
            let mesh = scene.add_mesh(painted_ball(is_inside_out));
            scene.objects = placements.iter().map(|&placement| Object::new(mesh, material, placement)).collect();
            assert_near(Radiance::of(scene, SQUARE).middle(), expected, 0.005);
        }
    }
}

/// Two painted balls in one mesh, one inside the other and turned the other way.
fn ball_in_a_ball(is_inner_first: bool) -> Mesh {
    let ball = painted_ball(false);
    let mut vertices = ball.vertices().repeat(2);
    let (first, second) = vertices.split_at_mut(ball.vertices().len());
    for vertex in if is_inner_first { first } else { second } {
        vertex.position *= vec3(-0.5, 0.5, -0.5);
    }
    let second_indices = ball.indices().iter().map(|index| index + ball.vertices().len() as u32);
    Mesh::new(vertices, ball.indices().iter().copied().chain(second_indices).collect()).unwrap()
}

#[test]
fn the_layers_of_a_large_concave_blended_mesh_lie_in_order() {
    let turned = Affine3A::from_quat(Quat::from_rotation_y(std::f32::consts::PI));
    let mirrored = Affine3A::from_scale(vec3(1.0, 1.0, -3.0));
    let aside = Affine3A::from_translation(1.5 * Vec3::X) * turned;
    // From the front the layers are red, blue, red and blue.
    let from_front = vec3(0.832, 0.0, 0.1664);
    let from_behind = vec3(0.1664, 0.0, 0.832);
    for (placement, lens, is_double_sided, expected) in [
        (Affine3A::IDENTITY, "fov_y = 60", true, from_front),
        (turned, "ortho_height = 5", true, from_behind),
        (mirrored, "fov_y = 60", true, from_behind),
        (Affine3A::IDENTITY, "fov_y = 60", false, vec3(0.8, 0.0, 0.16)),
    ] {
        for is_inner_first in [false, true] {
            let mut scene = scene(&format!("camera = {{ position = [0, 0, 3], {lens} }}"));
            let mut material = Material::default();
            material.base_color = Vec4::new(1.0, 1.0, 1.0, 0.8);
            material.alpha_mode = AlphaMode::Blend;
            material.unlit = true;
            material.double_sided = is_double_sided;
            let material = scene.add_material(material);
            let mesh = scene.add_mesh(ball_in_a_ball(is_inner_first));
            scene.objects = vec![Object::new(mesh, material, aside), Object::new(mesh, material, placement)];
            assert_near(Radiance::of(scene, SQUARE).middle(), expected, 0.005);
        }
    }
}

#[test]
fn distant_wires_do_not_take_the_colour_of_their_holes() {
    let white_on_black = image_of(1024, 1024, |x, y| if x % 8 < 2 || y % 8 < 2 { [255; 4] } else { [0; 4] });
    let mut scene = scene(&format!("{FROM_ABOVE}environment = {{ color = [1, 1, 1], background = false }}"));
    add_masked_plane(&mut scene, white_on_black, 0.5, Affine3A::from_scale(Vec3::splat(8.0)));
    let radiance = Radiance::of(scene, UVec2::splat(50));
    let darkest_wire = radiance.texels.iter().filter(|texel| texel.w > 0.0).map(|texel| texel.x).fold(2.0, f32::min);
    assert!((0.75..1.05).contains(&darkest_wire), "{darkest_wire}");
}
