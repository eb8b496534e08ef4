//! The lists that compute shaders build. `equivalence.rs` holds their pictures against brute force.

use crate::oracle::{Verdict, judge};
use crate::support::*;
use froxel::capture::{self, Offscreen};
use froxel::geometry::{Projection, Volume};
use froxel::glam::{DMat3, DVec2, DVec3, UVec2, Vec3};
use froxel::scene::{Camera, LightKind, Scene};
use froxel::visibility::{ClusterLists, VolumeKind};

/// The corners of a cluster in a square picture, in the order that the oracle wants.
fn corners_of(camera: &Camera, lists: &ClusterLists, cluster: usize) -> [DVec3; 8] {
    let forward = (camera.look_at - camera.position).as_dvec3().normalize();
    let right = forward.cross(camera.up.as_dvec3()).normalize();
    let world_from_view = DMat3::from_cols(right, forward.cross(right), forward);
    let [columns, rows, _] = lists.grid().size().map(|side| side as usize);
    std::array::from_fn(|corner| {
        let column = cluster % columns + (corner & 1);
        let row = cluster / columns % rows + (corner >> 1 & 1);
        let depth = f64::from(lists.grid().slice_depths()[cluster / (columns * rows) + (corner >> 2)]);
        let half_height = match camera.projection {
            Projection::Perspective { fov_y_degrees } => depth * (f64::from(fov_y_degrees) / 2.0).to_radians().tan(),
            Projection::Orthographic { height } => f64::from(height) / 2.0,
            _ => unreachable!("the test has no other lens"),
        };
        let uv = DVec2::new(column as f64 / columns as f64, row as f64 / rows as f64);
        camera.position.as_dvec3() + world_from_view * ((2.0 * uv - 1.0) * half_height).extend(depth)
    })
}

/// Spheres and cones of every size and width, with decals and probes, all around the origin.
fn volumes_of_every_kind() -> Scene {
    let mut scene = froxel::catalog::scene("hotspot").unwrap();
    scene.settings = with(scene.settings, "clusters.builder=gpu clusters.grid=9,7,10 clusters.far=40");
    scene.settings = with(scene.settings, "probe.resolution=32 shadows=false");
    scene.lights.truncate(90);
    scene.decals.truncate(70);
    scene.probes.truncate(2);
    let middle = scene.camera.look_at;
    for (number, light) in scene.lights.iter_mut().enumerate() {
        light.position -= middle;
        light.range = Some([0.2, 1.0, 3.0, 8.0, 25.0, 2.0, 5.0][number % 7]);
        light.direction = Vec3::new((number as f32).sin(), (1.7 * number as f32).cos(), (2.3 * number as f32).sin());
        light.kind = match [0.0, 1.0, 20.0, 45.0, 70.0, 90.0][number % 6] {
            0.0 => LightKind::Point,
            outer_degrees => LightKind::Spot { inner_degrees: 0.0, outer_degrees },
        };
    }
    scene.decals.iter_mut().for_each(|decal| decal.volume.center -= middle);
    scene.probes.iter_mut().for_each(|probe| probe.volume.center -= middle);
    scene
}

#[test]
fn no_overlap_is_missed_little_is_wasted_and_boxes_keep_their_order() {
    let mut scene = volumes_of_every_kind();
    scene.settings.probes = true;
    let volumes: [Vec<Volume>; 3] = [
        scene.lights.iter().map(|light| light.volume_at(0.0, 1.0).unwrap()).collect(),
        scene.decals.iter().map(|decal| Volume::Box(decal.volume)).collect(),
        scene.probes.iter().map(|probe| Volume::Box(probe.volume)).collect(),
    ];
    let mut renderer = renderer_of(scene);
    for (position, projection) in [
        (Vec3::new(3.0, 4.0, 14.0), Projection::Perspective { fov_y_degrees: 60.0 }),
        (Vec3::new(0.5, 0.2, 1.0), Projection::Perspective { fov_y_degrees: 140.0 }),
        (Vec3::new(-9.0, 12.0, 5.0), Projection::Orthographic { height: 20.0 }),
    ] {
        let mut camera = Camera::looking(position, Vec3::ZERO);
        camera.projection = projection;
        renderer.set_camera(Some(camera));
        capture::frame(&mut renderer, UVec2::splat(16)).unwrap();
        let lists = renderer.read_cluster_lists().unwrap();

        let [mut listed, mut touching] = [0, 0];
        for cluster in 0..lists.grid().cluster_count() {
            let corners = corners_of(&camera, &lists, cluster);
            for kind in VolumeKind::ALL {
                let list = lists.list(cluster, kind);
                assert!(kind == VolumeKind::Light || list.is_sorted_by(|a, b| a < b), "{kind:?}: {list:?}");
                for (id, volume) in (0..).zip(&volumes[kind as usize]) {
                    let times = list.iter().filter(|&&entry| entry == id).count();
                    let verdict = judge(volume, &corners);
                    let least_times = usize::from(verdict == Verdict::Overlapping);
                    assert!((least_times..=1).contains(&times), "{volume:?} is {times} times in cluster {cluster}");
                    listed += times;
                    touching += usize::from(verdict != Verdict::Apart);
                }
            }
        }
        assert!(touching > 1000 && listed as f64 <= 1.1 * touching as f64, "{listed} listed, {touching} touching");
    }
}

/// `count` dim lights, which all reach the whole floor.
fn crowd_of_lights(count: usize, assignments: &str) -> Scene {
    let light = format!("[[light]]\nposition = [0, 2, 0]\nintensity = {}\nrange = 30", 10.0 / count as f32);
    let decals = "[[decal]]\nrotation = [-90, 0, 0]\nsize = [3, 3, 1]\ncolor = [1, 0, 0]
        [[decal]]\nrotation = [-90, 0, 0]\nposition = [1, 0, 1]\nsize = [3, 3, 1]\ncolor = [0, 1, 0]";
    let mut scene = scene_with(&format!("{FROM_ABOVE}{FLOOR}{light}\n{decals}"), assignments);
    let first = scene.lights[0];
    scene.lights.resize(count, first);
    for (number, light) in scene.lights.iter_mut().enumerate() {
        light.position.x = 6.0 * number as f32 / count as f32 - 3.0;
    }
    scene
}

#[test]
fn a_frame_whose_lists_find_no_room_is_right_and_the_room_then_grows() {
    const LIGHTS: usize = 400;
    let size = UVec2::splat(48);
    let mut renderer = renderer_of(crowd_of_lights(LIGHTS, "clusters.builder=gpu"));
    let target = Offscreen::new(renderer.gpu(), size).unwrap();
    let mut next_frame = || {
        renderer.render(target.texture()).unwrap();
        (target.read().unwrap(), renderer.read_cluster_lists().unwrap())
    };
    let [(first, crowded_lists), _, (third, roomy_lists)] = [(); 3].map(|()| next_frame());

    // A cluster with no room gets every decal, wherever it lies.
    let decal_pairs = |lists: &ClusterLists| -> usize {
        (0..lists.grid().cluster_count()).map(|cluster| lists.list(cluster, VolumeKind::Decal).len()).sum()
    };
    assert!(decal_pairs(&crowded_lists) > 4 * decal_pairs(&roomy_lists));
    let reference = picture_with(&mut renderer, size, "lighting=brute-force");
    assert_not_blank(&reference);
    assert_same("lists without room", &reference, &first);
    assert_same("lists with room", &reference, &third);
}

#[test]
fn a_cluster_holds_any_number_of_lights() {
    const LIGHTS: usize = 17_000;
    let size = UVec2::splat(16);
    let mut renderer = renderer_of(crowd_of_lights(LIGHTS, "clusters.grid=2,2,2"));
    let reference = picture_with(&mut renderer, size, "");
    assert_same("a long list", &reference, &picture_with(&mut renderer, size, "clusters.builder=gpu"));
    assert_eq!(renderer.read_cluster_lists().unwrap().longest(VolumeKind::Light), LIGHTS);
}

#[test]
fn lights_that_move_or_are_edited_are_listed_where_they_are() {
    let size = UVec2::new(160, 90);
    let mut scene = froxel::catalog::swarm(5000);
    scene.settings = with(scene.settings, "clusters.builder=gpu");
    let mut renderer = renderer_of(scene);
    let before = picture_with(&mut renderer, size, "");

    renderer.set_time(1.7);
    let mut light = renderer.scene().lights[3];
    light.position = renderer.camera().look_at + Vec3::Y;
    light.range = Some(30.0);
    renderer.set_light(3, light).unwrap();
    let after = picture_with(&mut renderer, size, "");
    assert!(capture::compare(&before, &after, 8.0).unwrap().pixels_over > 1000);
    assert_same("moved lights", &picture_with(&mut renderer, size, "clusters.builder=cpu"), &after);
}

#[test]
fn a_frame_that_could_stall_without_room_waits_to_find_enough() {
    let mut scene = crowd_of_lights(400, "clusters.builder=gpu clusters.refine=false");
    scene.objects.clear();
    let mut unseen = scene.lights[0];
    unseen.position.x = 1000.0;
    scene.lights.resize(3000, unseen);
    let mut renderer = renderer_of(scene);
    let target = Offscreen::new(renderer.gpu(), UVec2::splat(1024)).unwrap();
    renderer.render(target.texture()).unwrap();

    // A cluster with no room would have got both decals.
    let lists = renderer.read_cluster_lists().unwrap();
    assert!(
        lists.pairs(VolumeKind::Light) > 500_000 && lists.pairs(VolumeKind::Decal) < 500,
        "{}",
        lists.pairs(VolumeKind::Decal)
    );
}

#[test]
fn a_cluster_lists_every_light_whether_or_not_its_threads_can_keep_them_all() {
    // Each of 64 threads keeps up to 12.
    for count in [768, 769] {
        let mut renderer = renderer_of(crowd_of_lights(count, "clusters.builder=gpu clusters.grid=2,2,2"));
        capture::frame(&mut renderer, UVec2::splat(8)).unwrap();
        let lists = renderer.read_cluster_lists().unwrap();
        let all_lists = (0..lists.grid().cluster_count()).map(|cluster| lists.list(cluster, VolumeKind::Light));
        let mut longest = all_lists.max_by_key(|list| list.len()).unwrap().to_vec();
        longest.sort_unstable();
        assert!(longest.into_iter().eq(0..count as u32));
    }
}
