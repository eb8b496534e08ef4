use crate::support::*;
use froxel::glam::{Vec3, vec3};
use froxel::scene::{Camera, rotation_from_degrees};

const BLACK_FLOOR: &str = "[[object]]\nshape = 'plane'\nscale = 10\nmaterial.base_color = [0, 0, 0]\n";

#[test]
fn a_turned_decal_with_unequal_sides_marks_exactly_its_box() {
    let text = format!(
        "{FROM_ABOVE}{BLACK_FLOOR}[[decal]]\nposition = [1, 0.1, -0.5]\nrotation = [-70, 30, 15]\nsize = [5, 1.5, 0.6]\nemissive = [1, 2, 3]"
    );
    let box_from_world = rotation_from_degrees(vec3(-70.0, 30.0, 15.0)).inverse();
    let mut marked = 0;
    for (place, radiance) in Radiance::of(scene(&text), SQUARE).on_floor() {
        let depth_outside =
            ((box_from_world * (place - vec3(1.0, 0.1, -0.5))).abs() - vec3(2.5, 0.75, 0.3)).max_element();
        if depth_outside.abs() > 1e-3 {
            assert_near(radiance, if depth_outside < 0.0 { vec3(1.0, 2.0, 3.0) } else { Vec3::ZERO }, 0.01);
            marked += usize::from(depth_outside < 0.0);
        }
    }
    assert!(marked > 500);
}

#[test]
fn later_decals_lie_on_top_from_every_side_however_many_there_are() {
    let decal = |i: usize| {
        let (glow, position) =
            (if i == 299 { Vec3::Y } else { Vec3::X }, vec3((i % 7) as f32 - 3.0, 0.0, (i % 5) as f32 - 2.0) * 0.1);
        format!("[[decal]]\nposition = {position}\nrotation = [-90, {i}, 0]\nsize = [2, 2, 0.2]\nemissive = {glow}\n")
    };
    let half_on_top = "[[decal]]\nrotation = [-90, 0, 0]\ncolor = [0, 0, 0, 0.5]\nemissive = [0, 0, 1]";
    let mut renderer =
        renderer_of(scene(&format!("{BLACK_FLOOR}{}{half_on_top}", (0..300).map(decal).collect::<String>())));
    for eye in [vec3(5.0, 2.0, 0.0), vec3(-5.0, 2.0, 1.0), vec3(0.0, 1.0, -4.0), vec3(0.0, 6.0, 0.0)] {
        renderer.set_camera(Some(Camera::looking(eye, Vec3::ZERO)));
        assert_near(Radiance::from_frame(&mut renderer, SQUARE).middle(), [0.0, 0.5, 0.5], 0.01);
    }
}

#[test]
fn a_decal_leaves_surfaces_that_face_away_or_sideways() {
    for rotation in ["[90, 0, 0]", "[0, 0, 0]"] {
        let text = format!("{FROM_ABOVE}{BLACK_FLOOR}[[decal]]\nrotation = {rotation}\nsize = 3\nemissive = [1, 1, 1]");
        assert_eq!(Radiance::of(scene(&text), SQUARE).middle(), Vec3::ZERO);
    }
}

#[test]
fn images_are_upright_and_filtered_without_seams_or_bleeding() {
    let folder = Folder::new();
    folder.write_png("checks.png", &image_of(512, 512, |x, y| [255 * ((x + y) % 2) as u8, 0, 0, 255]));
    folder.write_png(
        "corner.png",
        &image_of(16, 8, |x, y| if x < 8 && y < 4 { [0, 255, 0, 255] } else { [0, 0, 255, 0] }),
    );
    let decal = |x: f32, name| {
        format!(
            "[[decal]]\nposition = [{x}, 0, 0]\nrotation = [-90, 0, 0]\nsize = [3, 3, 1]\nemissive = [1, 1, 1]\ntexture = '{name}'\n"
        )
    };
    let radiance = Radiance::of(
        folder.scene(&format!("{FROM_ABOVE}{BLACK_FLOOR}{}{}", decal(-2.0, "checks.png"), decal(2.0, "corner.png"))),
        SQUARE,
    );
    for (place, radiance) in radiance.on_floor() {
        // The checks span many clusters, and must average to a half in linear light right up to their edges.
        if (place - vec3(-2.0, 0.0, 0.0)).abs().max_element() < 1.5 {
            assert_near(radiance, [0.5, 0.0, 0.0], 0.02);
        }
        assert!(radiance.z == 0.0, "the colour of transparent texels shows at {place}");
    }
    assert_eq!([(1.2, -0.8), (2.8, -0.8), (1.2, 0.8)].map(|(x, z)| radiance.over(x, z).y), [1.0, 0.0, 0.0]);
}

#[test]
fn a_decal_replaces_colour_roughness_metalness_and_normal() {
    let folder = Folder::new();
    folder.write_png("tilt.png", &image_of(2, 2, |_, _| [128, 218, 218, 255]));
    let lit_from = |direction: &str, rest: &str| {
        let text = format!("{FROM_ABOVE}[[light]]\nkind = 'directional'\ndirection = {direction}\n{rest}");
        Radiance::of(folder.scene(&text), SQUARE).middle()
    };
    let (patch, finish) = ("[[decal]]\nrotation = [-90, 0, 0]\n", "roughness = 0.35\nmetallic = 1\n");
    let painted = lit_from("[0.3, -1, 0]", &format!("{FLOOR}{patch}color = [0.9, 0.5, 0.1]\n{finish}"));
    assert_near(
        painted,
        crate::lights::floor_reflectance(vec3(-0.3, 1.0, 0.0).normalize(), vec3(0.9, 0.5, 0.1), 1.0, 0.35),
        0.02,
    );
    // The map leans 45 degrees toward the image's top, which here is -Z.
    let bumped = format!("{FLOOR}{patch}normal_map = 'tilt.png'");
    assert!(lit_from("[0, -1, 1]", &bumped).x > 0.29 && lit_from("[0, -1, -1]", &bumped).x < 0.01);
}
