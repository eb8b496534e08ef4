//! What happens at the faces of a probe's box.

use crate::support::*;
use froxel::glam::{UVec2, Vec3};

const WHITE: &str = "material = { base_color = [1, 1, 1], roughness = 1 }";
/// A row of pixels across the 8 metres that [`FROM_ABOVE`] shows, each 2 centimetres wide.
const ROW: UVec2 = UVec2::new(400, 1);
const ROW_CAMERA: &str =
    "camera = { position = [0, 1, 0], look_at = [0, 0, 0], up = [0, 0, -1], ortho_height = 0.02, near = 0.1, far = 4 }
    settings.probe.resolution = 32\n";

/// A small glowing box. A probe at its centre would see nothing of it, so it is built of six slabs.
fn glowing_cell(center: Vec3, glow: Vec3) -> String {
    let slab = |outward: Vec3| {
        let position = center + 0.11 * outward;
        let scale = 0.24 - 0.22 * outward.abs();
        format!(
            "[[object]]\nshape = 'box'\nposition = {position}\nscale = {scale}\nmaterial = {{ base_color = [0, 0, 0], metallic = 1, emissive = {glow} }}\n"
        )
    };
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(slab).collect()
}

/// A probe that sees one colour all around.
fn probe_of_colour(center: [f32; 3], size: [f32; 3], colour: Vec3) -> String {
    format!("[[probe]]\nposition = {center:?}\nsize = {size:?}\n{}", glowing_cell(center.into(), colour))
}

/// A white floor under a blue sky, with more on it.
fn floor_with(camera: &str, more: &str) -> froxel::scene::Scene {
    scene(&format!("{camera}environment.color = [0, 0, 1]\n[[object]]\nshape = 'plane'\nscale = 20\n{WHITE}\n{more}"))
}

fn largest_step(row: &Radiance) -> f32 {
    row.texels.windows(2).map(|pair| (pair[1] - pair[0]).abs().max_element()).fold(0.0, f32::max)
}

fn red_and_green_boxes(width: f32) -> String {
    probe_of_colour([-2.0, 2.0, 0.0], [width, 4.0, 4.0], Vec3::X)
        + &probe_of_colour([2.0, 2.0, 0.0], [width, 4.0, 4.0], Vec3::Y)
}

#[test]
fn boxes_that_abut_or_overlap_let_no_sky_in_between() {
    for width in [4.0, 4.1, 5.0] {
        let row = Radiance::of(floor_with(ROW_CAMERA, &red_and_green_boxes(width)), ROW);
        for texel in &row.texels[40..360] {
            assert!((texel.x + texel.y - 1.0).abs() < 0.02 && texel.z < 0.01, "{texel} between boxes {width} wide");
        }
        assert_near(row.at(40, 0), Vec3::X, 0.02);
        assert_near(row.at(360, 0), Vec3::Y, 0.02);
        // A probe lights nothing outside its box, so only boxes that overlap can blend.
        assert!(width < 5.0 || largest_step(&row) < 0.08, "a step of {}", largest_step(&row));
    }
}

#[test]
fn in_the_open_a_probe_fades_out_within_its_box() {
    let row = Radiance::of(floor_with(ROW_CAMERA, &probe_of_colour([0.0, 2.0, 0.0], [5.0, 4.0, 6.0], Vec3::X)), ROW);
    for x in 0..ROW.x {
        let metres_outside = (0.02 * (x as f32 + 0.5) - 4.0).abs() - 2.5;
        if metres_outside < -0.6 {
            assert_near(row.at(x, 0), Vec3::X, 0.02);
        } else if metres_outside > 0.0 {
            assert_near(row.at(x, 0), Vec3::Z, 0.02);
        }
    }
    assert!(largest_step(&row) < 0.08, "a step of {}", largest_step(&row));
}

#[test]
fn a_box_that_just_fits_its_room_lights_the_corners_even_inside_a_larger_probe() {
    let camera =
        "camera = { position = [0, 1.5, 0], look_at = [2, 0, 2], fov_y = 40 }\nsettings.probe.resolution = 32\n";
    let wall = |position: &str, scale: &str| {
        format!("[[object]]\nshape = 'box'\nposition = {position}\nscale = {scale}\n{WHITE}\n")
    };
    let room = wall("[2.1, 2, 0]", "[0.2, 4, 4]") + &wall("[0, 2, 2.1]", "[4, 4, 0.2]");
    let fitted = probe_of_colour([0.0, 2.0, 0.0], [4.0; 3], Vec3::X);
    for larger in [String::new(), probe_of_colour([0.0, 9.0, 0.0], [30.0; 3], Vec3::Y)] {
        for texel in Radiance::of(floor_with(camera, &format!("{room}{fitted}{larger}")), UVec2::splat(48)).texels {
            assert_near(texel.truncate(), Vec3::X, 0.02);
        }
    }
}

#[test]
fn each_side_of_a_wall_between_two_boxes_has_its_own_probe() {
    for thickness in [1e-5, 0.2] {
        for (eye_x, colour) in [(-1, Vec3::X), (1, Vec3::Y)] {
            let camera = format!(
                "camera = {{ position = [{eye_x}, 2, 0], look_at = [0, 2, 0] }}\nsettings.probe.resolution = 32\n"
            );
            let wall =
                format!("[[object]]\nshape = 'box'\nposition = [0, 2, 0]\nscale = [{thickness}, 4, 4]\n{WHITE}\n");
            let scene = floor_with(&camera, &(wall + &red_and_green_boxes(4.0)));
            assert_near(Radiance::of(scene, UVec2::splat(9)).middle(), colour, 0.02);
        }
    }
}

#[test]
fn the_lists_hold_a_probe_wherever_it_fades() {
    let camera = format!("{FROM_ABOVE}settings.probe.resolution = 32\n");
    let turned =
        probe_of_colour([0.5, 1.0, 0.0], [4.0, 6.0, 4.5], Vec3::X).replacen("size", "rotation = [10, 30, 0]\nsize", 1);
    let mut renderer = renderer_of(floor_with(&camera, &turned));
    let size = UVec2::splat(256);
    let reference = picture_with(&mut renderer, size, "lighting=brute-force");
    assert_not_blank(&reference);
    for assignments in ["clusters.refine_tile=8", "clusters.refine=false clusters.grid=[64,64,8]"] {
        assert_same("a probe's fade", &reference, &picture_with(&mut renderer, size, assignments));
    }
}

#[test]
fn a_probe_fades_in_doorways_and_not_along_the_wall_between_them() {
    let wall = |z: f32, length: f32| {
        format!("[[object]]\nshape = 'box'\nposition = [2.1, 2, {z}]\nscale = [0.2, 5, {length}]\n{WHITE}\n")
    };
    // The doorways run from 2.6 to 3.4 on either side of z = 0. The second box is a little larger than its room.
    let walls = wall(-3.7, 0.6) + &wall(0.0, 5.2) + &wall(3.7, 0.6);
    for size in [[4.0, 4.0, 8.0], [4.3, 4.6, 8.6]] {
        let room = format!("{walls}{}", probe_of_colour([0.0, 2.0, 0.0], size, Vec3::X));
        let row_at = |z: f32| {
            let camera = ROW_CAMERA.replace("1, 0]", &format!("1, {z}]")).replace("0, 0]", &format!("0, {z}]"));
            Radiance::of(floor_with(&camera, &room), ROW)
        };
        let through_door = row_at(3.0);
        assert_near(through_door.at(200, 0), Vec3::X, 0.02);
        assert_near(through_door.at(320, 0), Vec3::Z, 0.02);
        assert!(largest_step(&through_door) < 0.08, "a step of {}", largest_step(&through_door));
        for z in [0.0, 1.7] {
            assert_near(row_at(z).at(298, 0), Vec3::X, 0.02);
        }
    }
}

#[test]
fn a_probe_fades_to_the_sky_beside_a_narrower_neighbour() {
    let probes = probe_of_colour([-2.0, 2.0, 2.5], [4.0, 4.0, 10.0], Vec3::X)
        + &probe_of_colour([2.0, 2.0, 4.5], [4.0, 4.0, 6.0], Vec3::Y);
    let row = Radiance::of(floor_with(ROW_CAMERA, &probes), ROW);
    assert_near(row.at(100, 0), Vec3::X, 0.02);
    assert!(largest_step(&row) < 0.08, "a step of {}", largest_step(&row));
}
