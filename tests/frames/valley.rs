//! The built-in scene `valley`.

use crate::support::*;
use froxel::geometry::{Ray, Volume};
use froxel::glam::{UVec2, Vec3, Vec3Swizzles};
use froxel::scene::Scene;
use froxel::visibility::queries::Surfaces;
use froxel::visibility::{ClusterBuilder, LiveScene, VolumeKind};
use std::sync::LazyLock;

static VALLEY: LazyLock<Scene> = LazyLock::new(|| froxel::catalog::scene("valley").unwrap());

fn moments(count: u32) -> impl Iterator<Item = f64> {
    let tour = VALLEY.tour.as_ref().unwrap();
    let seconds = f64::from(tour.seconds_per_stop) * tour.stops.len() as f64;
    (0..count).map(move |step| seconds * f64::from(step) / f64::from(count))
}

#[test]
fn the_tour_goes_from_a_ridge_down_into_a_street_and_through_nothing() {
    let live = LiveScene::new(VALLEY.clone(), 0.0).unwrap();
    assert!(VALLEY.lights.len() > 100_000 && live.travelling_lights().count() > 1000);
    let path: Vec<_> = moments(1000).map(|seconds| VALLEY.camera_at(seconds).position).collect();
    let clearance = |eye: &Vec3| eye.y - VALLEY.terrain.as_ref().unwrap().height_at(eye.xz()).unwrap();
    assert_eq!(path.iter().find(|eye| clearance(eye) < 1.5), None);
    assert!(path[0].y > 300.0 && clearance(&path[0]) < 60.0 && path.iter().any(|eye| eye.y < 5.0));

    let mut surfaces = Surfaces::default();
    for &[from, to] in path.array_windows() {
        for aside in [Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            assert_eq!(surfaces.pick(&live, &Ray::between(from + aside, to + aside)), None);
        }
    }
}

#[test]
fn along_the_tour_each_light_is_listed_where_it_shines() {
    const SIZE: UVec2 = UVec2::new(1920, 1080);
    let mut live = LiveScene::new(VALLEY.clone(), 0.0).unwrap();
    let mut builder = ClusterBuilder::default();
    let mut checked = 0;
    for seconds in moments(12) {
        live.set_time(seconds);
        let view = live.view_from(&VALLEY.camera_at(seconds), SIZE);
        let lists = live.build_clusters(&mut builder, &view, &VALLEY.settings).unwrap();
        let pairs: std::collections::HashSet<_> = (0..lists.grid().cluster_count())
            .flat_map(|cluster| lists.list(cluster, VolumeKind::Light).iter().map(move |&light| (cluster, light)))
            .collect();
        let clip_from_world = view.clip_from_world();
        for (id, light) in (0..).zip(&VALLEY.lights) {
            // Near the far end of what it reaches.
            let point = match light.volume_at(seconds, 1.0) {
                Some(Volume::Cone(cone)) => cone.apex + 0.9 * cone.range * cone.axis,
                Some(Volume::Sphere(sphere)) => sphere.center - 0.9 * sphere.radius * Vec3::Y,
                _ => continue,
            };
            let ndc = clip_from_world.project_point3(point);
            let depths = lists.grid().slice_depths();
            let slice = depths.partition_point(|&depth| depth <= view.depth_of(point));
            if ndc.xy().abs().max_element() < 1.0 && (1..depths.len()).contains(&slice) {
                let [column, row] = [8.0 * (1.0 + ndc.x), 4.0 * (1.0 - ndc.y)].map(|tile| tile as usize);
                assert!(pairs.contains(&(((slice - 1) * 8 + row) * 16 + column, id)), "light {id} at {seconds} s");
                checked += 1;
            }
        }
    }
    assert!(checked > 500_000, "{checked}");
}

#[test]
fn along_the_tour_clustered_equals_brute_force() {
    let size = UVec2::new(48, 27);
    let mut scene = VALLEY.clone();
    scene.settings = with(scene.settings, "shadow.atlas_size=1024");
    let mut renderer = renderer_of(scene);
    for seconds in [0.0, 17.0, 31.0] {
        renderer.set_time(seconds);
        let clustered = picture_with(&mut renderer, size, "");
        assert_not_blank(&clustered);
        assert_same(
            &format!("valley at {seconds}"),
            &picture_with(&mut renderer, size, "lighting=brute-force"),
            &clustered,
        );
    }
}
