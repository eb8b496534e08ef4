//! What casts a traced shadow, and what receives one.

use super::{TRACERS, traced};
use crate::sliding_skin::write_sliding_skin;
use crate::support::*;
use froxel::capture::Offscreen;
use froxel::glam::{Affine3A, Vec3, vec3};
use froxel::scene::{AlphaMode, Material, Object, Scene, Shape, Texture};

/// What lies two metres up and five to the left, outside the picture, has its shadow at the origin.
const SUN: &str = "[[light]]\nkind = 'directional'\ndirection = [2.5, -1, 0]\nintensity = 9\nshadow = true\n";
const OVERHEAD: Vec3 = vec3(-5.0, 2.0, 0.0);

fn sunlit(objects: &str, assignments: &str) -> Scene {
    traced(scene(&format!("{FROM_ABOVE}{FLOOR}{SUN}{objects}")), assignments)
}

fn is_dark(picture: &Radiance, x: f32, z: f32) -> bool {
    picture.over(x, z) == Vec3::ZERO
}

#[test]
fn each_kind_of_object_casts_or_does_not() {
    for tracer in TRACERS {
        for (keys, casts) in [
            ("shape = 'box'", true),
            ("shape = 'box'\nscale = [-1, 1, 1]", true),
            ("shape = 'box'\nscale = [1, 0, 1]", true),
            ("shape = 'plane'\nscale = [1, 0, 1]\nrotation = [10, 20, -30]", true),
            ("shape = 'box'\nscale = [0, 0, 0]", false),
            ("shape = 'box'\nshadow = false", false),
            ("shape = 'box'\nmaterial = { alpha = 0.5 }", false),
        ] {
            let picture = Radiance::of(sunlit(&format!("[[object]]\nposition = [-5, 2, 0]\n{keys}"), tracer), SQUARE);
            assert_eq!(is_dark(&picture, 0.0, 0.0), casts, "{keys} with {tracer}");
            assert!(!is_dark(&picture, 0.0, 2.0));
        }
    }
}

#[test]
fn a_mask_cuts_the_shadow_under_its_transform_and_after_an_edit() {
    for tracer in TRACERS {
        let mut scene = sunlit("", tracer);
        let stripes = scene.add_image(image_of(8, 8, |_, y| [255, 255, 255, if y < 4 { 255 } else { 0 }]));
        let mut texture = Texture::from(stripes);
        texture.transform.scale.y = 2.0;
        let mut fence = Material::default();
        fence.alpha_mode = AlphaMode::Mask(0.5);
        fence.textures.base_color = Some(texture);
        let material = scene.add_material(fence);
        let plane = scene.add_mesh(Shape::Plane.mesh());
        let world_from_mesh = Affine3A::from_translation(OVERHEAD) * Affine3A::from_scale(vec3(1.0, 1.0, 4.0));
        scene.objects.push(Object::new(plane, material, world_from_mesh));

        let mut renderer = renderer_of(scene);
        let dark_stripes = |picture: Radiance| [-1.5, -0.5, 0.5, 1.5].map(|z| is_dark(&picture, 0.0, z));
        assert_eq!(dark_stripes(Radiance::from_frame(&mut renderer, SQUARE)), [true, false, true, false], "{tracer}");
        fence.alpha_mode = AlphaMode::Opaque;
        renderer.set_material(material, fence).unwrap();
        assert_eq!(dark_stripes(Radiance::from_frame(&mut renderer, SQUARE)), [true; 4], "{tracer}");
    }
}

#[test]
fn a_bulb_lets_its_lamp_out_and_a_thin_wall_beside_the_lamp_does_not() {
    let lamp = "[[light]]\nposition = [0, 2, 0]\nintensity = 10\nrange = 8\nshadow = true\n";
    for tracer in TRACERS {
        let is_lit_past = |shape: Shape, scale: Vec3, position: Vec3| {
            let mut scene = traced(scene(&format!("{FROM_ABOVE}{FLOOR}{lamp}")), tracer);
            let mesh = scene.add_mesh(shape.mesh());
            let one_sided = scene.add_material(Material::default());
            let world_from_mesh = Affine3A::from_translation(position) * Affine3A::from_scale(scale);
            scene.objects.push(Object::new(mesh, one_sided, world_from_mesh));
            !is_dark(&Radiance::of(scene, SQUARE), 2.5, 0.0)
        };
        assert!(is_lit_past(Shape::Sphere, Vec3::splat(0.2), 2.02 * Vec3::Y));
        assert!(!is_lit_past(Shape::Box, Vec3::splat(2.0), 2.0 * Vec3::Y));
        assert!(!is_lit_past(Shape::Plane, vec3(1.0, -1.0, 1.0), 1.9 * Vec3::Y));
    }
}

#[test]
fn a_shadow_follows_what_moves_and_a_frame_uploads_only_that() {
    let mover = "[[object]]\nshape = 'box'\nposition = [-7, 2, 0]\norbit = { radius = 2, period = 4 }\n";
    let still = "[[object]]\nshape = 'box'\nposition = [0, -3, 0]\n".repeat(1000);
    for tracer in TRACERS {
        let mut renderer = renderer_of(sunlit(&format!("{mover}{still}"), tracer));
        let target = Offscreen::new(renderer.gpu(), SQUARE).unwrap();
        assert!(is_dark(&Radiance::from_frame(&mut renderer, SQUARE), 0.0, 0.0));
        let still_bytes = renderer.render(target.texture()).unwrap().uploaded_bytes;
        renderer.set_time(1.0);
        assert!(renderer.render(target.texture()).unwrap().uploaded_bytes < still_bytes + 1024);
        let later = Radiance::from_frame(&mut renderer, SQUARE);
        assert!(is_dark(&later, -2.0, 2.0) && !is_dark(&later, 0.0, 0.0));

        // Only the first move by hand lays the trees out again.
        for (z, max_bytes) in [(-1.0, u64::MAX), (-3.0, still_bytes + 4096)] {
            for object in 500..505 {
                let mut dragged = renderer.scene().objects[object];
                dragged.world_from_mesh = Affine3A::from_translation(OVERHEAD.with_z(z));
                renderer.set_object(object, dragged).unwrap();
            }
            assert!(renderer.render(target.texture()).unwrap().uploaded_bytes < max_bytes);
            assert!(is_dark(&Radiance::from_frame(&mut renderer, SQUARE), 0.0, z));
        }
    }
}

#[test]
fn laying_the_objects_out_again_leaves_the_meshes_where_they_are() {
    for tracer in TRACERS {
        let mut renderer = renderer_of(sunlit("[[object]]\nshape = 'sphere'\nposition = [-5, 2, 3]", tracer));
        let target = Offscreen::new(renderer.gpu(), SQUARE).unwrap();
        let first_bytes = renderer.render(target.texture()).unwrap().uploaded_bytes;
        let mut ball = renderer.scene().objects[1];
        ball.world_from_mesh = Affine3A::from_translation(OVERHEAD);
        renderer.set_object(1, ball).unwrap();
        let triangle_bytes = 16 * renderer.scene().meshes()[ball.mesh.index()].indices().len() as u64;
        let bytes = renderer.render(target.texture()).unwrap().uploaded_bytes;
        assert!(first_bytes > triangle_bytes && bytes < triangle_bytes / 4, "{first_bytes} and {bytes} bytes");
        let picture = Radiance::from_frame(&mut renderer, SQUARE);
        assert!(is_dark(&picture, 0.0, 0.0) && !is_dark(&picture, 0.0, 3.0), "{tracer}");
    }
}

#[test]
fn a_shadow_follows_a_skin() {
    let folder = Folder::new();
    write_sliding_skin(&folder);
    let scene =
        folder.scene(&format!("{FROM_ABOVE}{FLOOR}{SUN}[[object]]\nmodel = 'skin.gltf'\nposition = [-13, 4, 0]"));
    for tracer in TRACERS {
        let mut renderer = renderer_of(traced(scene.clone(), tracer));
        for (seconds, expected) in [(0.0, [true, false]), (3.0, [false, true])] {
            renderer.set_time(seconds);
            let picture = Radiance::from_frame(&mut renderer, SQUARE);
            assert_eq!([-3.0, 0.0].map(|x| is_dark(&picture, x, 0.0)), expected, "{tracer}");
        }
    }
}

#[test]
fn glass_and_fog_lie_in_shadow_too() {
    let roof = "[[object]]\nshape = 'plane'\nposition = [-150, 60, -200]\nscale = [400, 1, 400]\n";
    let pane = "[[object]]\nshape = 'plane'\nposition = [0, 1, 0]\nscale = [9, 1, 9]\nmaterial = { alpha = 0.5 }\n";
    for (receiver, assignments) in [(pane, ""), (pane, "specialize=false"), ("", "fog.density=0.05 shadow.rays=1")] {
        let scene = traced(scene(&format!("{FROM_ABOVE}{SUN}{roof}{receiver}")), assignments);
        let picture = Radiance::of(scene, SQUARE);
        assert!(is_dark(&picture, 0.0, -3.0) && picture.over(0.0, 3.0).y > 0.05, "{receiver}{assignments}");
    }
}

#[test]
fn with_msaa_each_surface_of_a_pixel_keeps_its_own_shadow() {
    let camera = "camera = { position = [2, 3, 5], look_at = [0, 0.5, 0], fov_y = 30 }\n";
    let block = "[[object]]\nshape = 'box'\nposition = [0, 0.5, 0]\nrotation = [10, 25, 5]\nscale = [1.5, 1.5, 1.5]\n";
    let wire = "[[object]]\nshape = 'box'\nposition = [0, 1.7, 0]\nrotation = [0, 0, 7]\nscale = [3, 0.005, 0.005]\nshadow = false\n";
    // A convex object shadows only those of its faces that are dark anyway.
    let mut renderer = renderer_of(traced(scene(&format!("{camera}{SUN}{block}{wire}")), "msaa=4"));
    let unshadowed = picture_with(&mut renderer, SQUARE, "shadows=false");
    for rays in ["shadow.rays=0", "shadow.rays=1"] {
        assert_within(rays, &unshadowed, &picture_with(&mut renderer, SQUARE, rays), 1.0, 4);
    }
}

#[test]
fn shadow_all_gives_a_shadow_to_a_light_that_asks_for_none() {
    let text =
        format!("{FROM_ABOVE}{FLOOR}{}[[object]]\nshape = 'box'\nposition = [-5, 2, 0]", SUN.replace("true", "false"));
    let mut renderer = renderer_of(scene(&text));
    let own_settings = renderer.settings();
    for (assignments, casts) in [
        ("shadow.all=true", true),
        ("shadow.method=traced", false),
        ("shadow.method=traced shadow.all=true", true),
        ("shadow.method=traced shadow.all=true shadows=false", false),
    ] {
        renderer.set_settings(with(own_settings, assignments)).unwrap();
        assert_eq!(is_dark(&Radiance::from_frame(&mut renderer, SQUARE), 0.0, 0.0), casts, "{assignments}");
    }
}
