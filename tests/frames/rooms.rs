use crate::support::*;
use froxel::capture;
use froxel::geometry::Projection;
use froxel::glam::{UVec2, Vec2, Vec3, vec3};
use froxel::render::Renderer;
use froxel::scene::{Camera, Scene};

/// A number from -1 to 1 for each call, which `FROXEL_SEED` changes.
fn dice() -> impl FnMut() -> f32 {
    let mut state: u64 = std::env::var("FROXEL_SEED").map_or(0, |seed| seed.parse().unwrap());
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f32 / (1 << 23) as f32 - 1.0
    }
}

/// In turn: in a cell, on a portal's plane looking along it, in a cell again, on a portal looking anywhere, and
/// anywhere at all, which may be in a wall or outside.
fn viewpoints(scene: &Scene, count: usize) -> Vec<Camera> {
    let (cells, mut roll) = (scene.level().unwrap().cells(), dice());
    let viewpoint = |number: usize| {
        let [offset, direction] = [0; 2].map(|_| vec3(roll(), roll(), roll()));
        let (portal, direction) =
            (&cells.portals()[(roll().abs() * 1e6) as usize % cells.portals().len()], direction * vec3(1.0, 0.3, 1.0));
        let (cell, on_portal) =
            (cells.cells()[portal.cells[0].max(1) as usize].bounds, portal.polygon.center().as_vec3());
        let (position, direction) = match number % 5 {
            1 => (on_portal, direction.reject_from(portal.polygon.plane().normal.as_vec3())),
            3 => (on_portal, direction),
            4 => (cells.bounds().center() + 0.65 * offset * cells.bounds().size(), -offset),
            _ => (cell.center() + 0.45 * offset * cell.size(), direction),
        };
        let mut camera = Camera::looking(position, position + direction.normalize());
        // Any 35 in a row have an orthographic view of each kind.
        if number % 7 == 6 {
            camera.projection = Projection::Orthographic { height: 2.0 };
        }
        camera
    };
    (0..count).map(viewpoint).collect()
}

/// Returns the objects drawn in all, with `off`, `portals` and `pvs`.
fn assert_rooms_change_nothing(
    renderer: &mut Renderer,
    name: &str,
    cameras: &[Camera],
    size: UVec2,
    also: &str,
) -> [usize; 3] {
    let mut drawn = [0; 3];
    for (number, &camera) in cameras.iter().enumerate() {
        renderer.set_camera(Some(camera));
        renderer.set_time(0.37 * number as f64);
        let [off, portals, pvs] = [(0, "off"), (1, "portals"), (2, "pvs")].map(|(mode, rooms)| {
            let picture = picture_with(renderer, size, &format!("rooms={rooms} {also}"));
            drawn[mode] += renderer.stats().objects_drawn;
            picture
        });
        assert_same(&format!("{name} {number} portals {also}"), &off, &portals);
        assert_same(&format!("{name} {number} pvs {also}"), &off, &pvs);
    }
    drawn
}

#[test]
fn the_dungeon_looks_the_same_with_portals_pvs_and_neither() {
    assert_dungeon_looks_the_same(35);
}

#[test]
#[ignore = "it takes minutes without a graphics card; see docs/testing.md"]
fn at_length_the_dungeon_looks_the_same_from_200_viewpoints() {
    assert_dungeon_looks_the_same(200);
}

fn assert_dungeon_looks_the_same(viewpoint_count: usize) {
    let mut scene = froxel::catalog::scene("dungeon").unwrap();
    scene.settings = with(scene.settings, "shadows=false probe.resolution=32 bloom=false");
    let mut renderer = renderer_of(scene);
    assert_not_blank(&capture::frame(&mut renderer, SQUARE).unwrap());
    let cameras = viewpoints(renderer.scene(), viewpoint_count);
    let [off, portals, pvs] = assert_rooms_change_nothing(&mut renderer, "dungeon", &cameras, UVec2::new(96, 54), "");
    assert!(portals < pvs && 2 * pvs < off, "{portals}, {pvs} and {off} objects");
}

/// Three rooms in a row. Two doors join the first two, and glass the last two; the first has a hole in its roof.
const COTTAGE: &str = "
    camera = { position = [-9, 1.5, 1], look_at = [0, 1.5, 0] }
    environment = { color = [0.02, 0.03, 0.05] }
    settings = { scatter = { lights = 150, decals = 30, probes = 2 }, probe = { resolution = 32 }, shadow = { atlas_size = 1024 } }
    brush = [
        { position = [0, 1.5, 0], size = [22, 4, 8], material = { base_color = [0.7, 0.6, 0.5] } },
        { operation = 'carve', position = [-7, 1.5, 0], size = [6.6, 3, 7] },
        { operation = 'carve', position = [0, 1.5, 0], size = [6.6, 3, 7], material = { base_color = [0.3, 0.6, 0.4] } },
        { operation = 'carve', position = [7, 1.5, 0], size = [6.6, 3, 7] },
        { operation = 'carve', position = [-3.5, 1, -2.5], size = [2, 2, 1] },
        { operation = 'carve', position = [-3.5, 1, 2.5], size = [2, 2, 0.8], rotation = [0, 20, 0] },
        { operation = 'carve', position = [3.5, 1.5, 0], size = [1.5, 1, 1.5], rotation = [0, 0, 90], shape = 'cylinder', sides = 8 },
        { operation = 'carve', position = [-8, 3, -2], size = 1.5 },
        { position = [3.5, 1.5, 0], size = [0.05, 2, 2], material = { base_color = [1, 0.2, 0.2], alpha = 0.3 } },
        { position = [7, 0.5, 2], size = [2, 1, 3], shape = 'wedge' },
    ]
    object = [{ shape = 'box', position = [-3.5, 1, 0], orbit = { radius = 2.5, period = 5 } }]
    light = [
        { position = [0, 2, 0], intensity = 20, range = 12, shadow = true },
        { kind = 'directional', direction = [0.3, -1, 0.4], shadow = true },
    ]
";

#[test]
fn a_leaking_level_looks_the_same_with_fog_msaa_and_any_splitter() {
    let mut renderer = renderer_of(scene(COTTAGE));
    let (cameras, size) = (viewpoints(renderer.scene(), 15), UVec2::new(160, 90));
    let first = picture_with(&mut renderer, size, "rooms=off");
    assert_not_blank(&first);
    for splitter in ["fewest-splits", "largest", "random", "axis-aligned"] {
        assert_same(splitter, &first, &picture_with(&mut renderer, size, &format!("bsp.splitter={splitter}")));
    }
    for also in ["", "fog.density=0.1", "msaa=4"] {
        let [off, portals, _] = assert_rooms_change_nothing(&mut renderer, "cottage", &cameras, size, also);
        assert!(portals < off);
    }
}

#[test]
fn three_crossing_panes_match_the_analytic_blend_on_every_side() {
    // Each faces along its own axis, and glows in its own channel.
    let (rotations, alphas) = (["0, 0, 90", "0, 0, 0", "90, 0, 0"], [0.7, 0.5, 0.6]);
    let pane = |axis: usize| {
        let (rotation, color, alpha) = (rotations[axis], Vec3::AXES[axis], alphas[axis]);
        format!(
            "[[object]]\nshape = 'plane'\nscale = 2\nrotation = [{rotation}]\nmaterial = {{ emissive = {color}, alpha = {alpha} }}\n"
        )
    };
    let mut renderer = renderer_of(scene(&[0, 1, 2].map(pane).concat()));
    let mut count_wrong = |eye: Vec3, is_orthographic: bool, settings: &str| {
        let mut camera = Camera::looking(eye, Vec3::ZERO);
        camera.projection = if is_orthographic { Projection::Orthographic { height: 3.5 } } else { camera.projection };
        renderer.set_camera(Some(camera));
        let changed = with(renderer.settings(), settings);
        renderer.set_settings(changed).unwrap();
        let (radiance, view) = (Radiance::from_frame(&mut renderer, SQUARE), camera.view(SQUARE));
        let blend_at = |pixel: Vec2| {
            let [near, far] =
                [0.1, 10.0].map(|depth| view.point_at((pixel / 64.0 - 1.0) * Vec2::new(1.0, -1.0), depth));
            let mut hits = [0, 1, 2].map(|axis| (near[axis] / (near - far)[axis], axis));
            hits.sort_by(|a, b| b.0.total_cmp(&a.0));
            let hits = hits.into_iter().filter(|&(share, _)| near.lerp(far, share).abs().max_element() <= 1.0);
            hits.fold(Vec3::ZERO, |behind, (_, axis)| behind.lerp(Vec3::AXES[axis], alphas[axis]))
        };
        let is_wrong = |pixel: &UVec2| {
            // A pixel's centre that is all but on an edge may go either way.
            let around = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|step| pixel.as_vec2() + 0.5 + 0.02 * step);
            !around.into_iter().any(|place| blend_at(place).abs_diff_eq(radiance.at(pixel.x, pixel.y), 3e-3))
        };
        (0..128 * 128).map(|index| UVec2::new(index % 128, index / 128)).filter(is_wrong).count()
    };
    for (number, eye) in
        froxel::geometry::Aabb::around(Vec3::ZERO, vec3(2.0, 1.5, 2.4)).corners().into_iter().enumerate()
    {
        assert_eq!(count_wrong(eye, number % 3 == 0, "exact_glass=true"), 0, "from {eye}");
        assert!(count_wrong(eye, number % 3 == 0, "exact_glass=false") > 500, "from {eye}");
    }
}

#[test]
fn a_texture_lies_upright_and_true_to_size_on_a_wall_and_in_its_cut() {
    let folder = Folder::new();
    // Red at the top left, green at the top right, and blue below.
    let quarters =
        |x, y| [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]][if y < 8 { x as usize / 8 } else { 2 }];
    folder.write_png("quarters.png", &image_of(16, 16, quarters));
    let text = "light = [{ kind = 'directional' }]\nbrush = [
        { size = [8, 2, 8], texture = 'quarters.png', texture_size = 4 },
        { operation = 'carve', size = [4, 2, 8], position = [2, 1, 0] }]";
    let radiance = Radiance::of(folder.scene(&format!("{FROM_ABOVE}{text}")), SQUARE);
    for x in [-4.0, 0.0] {
        let strongest =
            [(1.0, 1.0), (3.0, 1.0), (1.0, 3.0)].map(|(across, z)| radiance.over(x + across, z).max_position());
        assert_eq!(strongest, [0, 1, 2]);
    }
}

#[test]
fn a_bad_brush_gets_a_message_that_names_it() {
    let load = |second: &str| {
        Folder::new().load("level.toml", format!("version = 1\n[[brush]]\nsize = 9\n[[brush]]\n{second}"))
    };
    for (second, expected) in [
        ("name = 'cellar door'\nsize = [1, 0, 2]", "line 4: brush 1 (\"cellar door\"): it has no volume"),
        ("size = [1, 1e-6, 2]", "line 4: brush 1: it is too thin"),
        ("shape = 'cylinder'\nsides = 2", "line 4: brush 1: a cylinder must have from 3 to 64"),
        ("sides = 5", "line 5: `sides` is a whole number, and only for"),
        ("operation = 'cut'", "one of add, carve, intersect"),
    ] {
        let message = load(second).unwrap_err().to_string();
        assert!(message.contains("level.toml") && message.contains(expected), "{message}");
    }
    let only_a_cut = Folder::new().load("level.toml", "version = 1\n[[brush]]\noperation = 'carve'").unwrap();
    assert!(only_a_cut.warnings[0].contains("brush 0: there is nothing yet"));
}
