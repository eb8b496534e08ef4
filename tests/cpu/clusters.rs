use crate::Dice;
use crate::oracle::{Verdict, extreme_point, judge};
use froxel::geometry::{Cone, OrientedBox, Projection, Sphere, View, Volume};
use froxel::glam::{DMat3, DVec2, DVec3, Quat, UVec2, Vec3};
use froxel::scene::{Auto, ClusterMethod, ClusterSource, Settings};
use froxel::visibility::{ClusterBuilder, ClusterError, ClusterLists, LiveScene, Mobility, VolumeKind, Volumes};

/// A view, and the same again in `f64` for the oracle.
struct Setup {
    view: View,
    settings: Settings,
    eye: DVec3,
    axes: DMat3,
    half_extent: DVec2,
    is_orthographic: bool,
}

impl Setup {
    fn new(eye: Vec3, direction: Vec3, projection: Projection, aspect: f32, depths: [f32; 2]) -> Self {
        let up = if direction.y.abs() > 0.99 { Vec3::X } else { Vec3::Y };
        let forward = direction.as_dvec3().normalize();
        let right = forward.cross(up.as_dvec3()).normalize();
        let (half_height, is_orthographic) = match projection {
            Projection::Orthographic { height } => (f64::from(height) / 2.0, true),
            Projection::Perspective { fov_y_degrees } => ((f64::from(fov_y_degrees) / 2.0).to_radians().tan(), false),
            _ => unreachable!(),
        };
        let (view, axes) = (
            View::new(eye, direction, up, projection, aspect, depths),
            DMat3::from_cols(right, right.cross(forward), forward),
        );
        Self {
            view,
            settings: Settings::default(),
            eye: eye.as_dvec3(),
            axes,
            half_extent: half_height * DVec2::new(aspect.into(), 1.0),
            is_orthographic,
        }
    }

    fn random(dice: &mut Dice, case: u64) -> Self {
        let (projection, near) = match case % 6 {
            0 => (Projection::Orthographic { height: 30.0 }, [-20.0, 0.0, 1.0][dice.index(3)]),
            1 => (Projection::Perspective { fov_y_degrees: 170.0 }, 0.05),
            2 => (Projection::Perspective { fov_y_degrees: 3.0 }, 1.0),
            _ => (Projection::Perspective { fov_y_degrees: dice.between(30.0, 100.0) }, dice.scale(0.01, 1.0)),
        };
        let mut setup = Self::new(
            dice.point(if case.is_multiple_of(5) { 3000.0 } else { 10.0 }),
            dice.direction(),
            projection,
            dice.scale(0.4, 3.0),
            [near, 60.0],
        );
        setup.settings.cluster_grid = [[16, 8, 24], [16, 8, 24], [1, 1, 1], [5, 3, 2], [33, 19, 4]][dice.index(5)];
        setup.settings.cluster_far =
            [Auto::Auto, Auto::Fixed(25.0), Auto::Fixed(60.0), Auto::Fixed(90.0)][dice.index(4)];
        setup.settings.cluster_first_slice = [Auto::Auto, Auto::Fixed(2.0)][dice.index(2)];
        setup
    }

    /// x and y run from 0 to 1, from the top left.
    fn point(&self, x: f64, y: f64, depth: f64) -> DVec3 {
        let across = DVec2::new(2.0 * x - 1.0, 1.0 - 2.0 * y)
            * self.half_extent
            * if self.is_orthographic { 1.0 } else { depth };
        self.eye + self.axes * across.extend(depth)
    }

    fn corners(&self, lists: &ClusterLists, cluster: usize) -> [DVec3; 8] {
        let [nx, ny, _] = lists.grid().size().map(|side| side as usize);
        std::array::from_fn(|i| {
            let (x, y, z) = (cluster % nx + (i & 1), cluster / nx % ny + (i >> 1 & 1), cluster / (nx * ny) + (i >> 2));
            self.point(x as f64 / nx as f64, y as f64 / ny as f64, lists.grid().slice_depths()[z].into())
        })
    }

    fn cluster_holding(&self, lists: &ClusterLists, point: DVec3) -> Option<usize> {
        let (local, [nx, ny, nz]) =
            (self.axes.transpose() * (point - self.eye), lists.grid().size().map(|side| side as usize));
        let ndc = local.truncate() / (self.half_extent * if self.is_orthographic { 1.0 } else { local.z });
        let z = lists.grid().slice_depths().partition_point(|&depth| f64::from(depth) <= local.z).checked_sub(1)?;
        let (x, y) = (((0.5 + 0.5 * ndc.x) * nx as f64) as usize, ((0.5 - 0.5 * ndc.y) * ny as f64) as usize);
        (z < nz && ndc.abs().max_element() < 1.0).then_some((z * ny + y) * nx + x)
    }

    /// Around the view and its edges, and often around the eye. Cones range from needles to half balls.
    fn random_volume(&self, dice: &mut Dice, shape: usize) -> Volume {
        let depth = if dice.index(5) == 0 { dice.between(-3.0, 3.0) } else { dice.between(-2.0, 70.0) };
        let center = self.point(dice.between(-0.2, 1.2).into(), dice.between(-0.2, 1.2).into(), depth.into()).as_vec3()
            + dice.point(0.5);
        let size = dice.scale(0.05, 30.0);
        match shape {
            0 => Volume::Sphere(Sphere { center, radius: size }),
            1 => {
                let degrees = [90.0, 89.0, 0.05, dice.between(1.0, 89.0), dice.between(10.0, 50.0)][dice.index(5)];
                Volume::Cone(Cone {
                    apex: center,
                    range: size,
                    axis: dice.direction(),
                    half_angle_radians: f32::to_radians(degrees),
                })
            }
            _ => {
                let rotation =
                    Quat::from_axis_angle(dice.direction(), [0.0, dice.between(0.0, 6.3)][dice.index(4).min(1)]);
                let sides = Vec3::new(1.0, dice.scale(0.05, 1.0), [0.0, dice.scale(0.01, 1.0)][dice.index(8).min(1)]);
                Volume::Box(OrientedBox { center, rotation, size: size * sides })
            }
        }
    }
}

/// Lights are spheres and cones; decals and probes are boxes.
type Items = [Vec<Option<Volume>>; 3];

fn random_items(setup: &Setup, dice: &mut Dice, count: usize) -> (Items, Volumes) {
    let mut volumes = Volumes::default();
    let items = [(&mut volumes.lights, [0, 1]), (&mut volumes.decals, [2, 2]), (&mut volumes.probes, [2, 2])].map(
        |(set, shapes)| {
            let items: Vec<_> = (0..count).map(|i| Some(setup.random_volume(dice, shapes[i % 2]))).collect();
            items
                .iter()
                .for_each(|&item| _ = set.push(item, [Mobility::Still, Mobility::Moving][dice.index(2)]).unwrap());
            items
        },
    );
    (items, volumes)
}

fn built(setup: &Setup, volumes: &mut Volumes) -> ClusterLists {
    ClusterBuilder::default().build(volumes, &setup.view, &setup.settings, f32::INFINITY).unwrap().clone()
}

/// For spheres, cones and boxes: the pairs listed, and the pairs not shown to be apart.
type Tally = [[usize; 2]; 3];

/// Tries every volume against every cluster. Adds to each shape's tally.
fn assert_nothing_is_missed(setup: &Setup, items: &Items, lists: &ClusterLists, dice: &mut Dice, tally: &mut Tally) {
    for kind in VolumeKind::ALL {
        for cluster in 0..lists.grid().cluster_count() {
            let (list, corners) = (lists.list(cluster, kind), setup.corners(lists, cluster));
            assert!(kind == VolumeKind::Light || list.is_sorted_by(|a, b| a < b), "{kind:?} out of order: {list:?}");
            for (id, item) in (0..).zip(&items[kind as usize]) {
                let (verdict, times) = (
                    item.map_or(Verdict::Apart, |volume| judge(&volume, &corners)),
                    list.iter().filter(|&&i| i == id).count(),
                );
                assert!(times <= usize::from(item.is_some()), "{kind:?} {id} is listed {times} times");
                assert!(verdict != Verdict::Overlapping || times == 1, "{item:?} is missing from cluster {cluster}");
                let shape = match item {
                    Some(Volume::Sphere(_)) => 0,
                    Some(Volume::Cone(_)) => 1,
                    _ => 2,
                };
                tally[shape] = [tally[shape][0] + times, tally[shape][1] + usize::from(verdict != Verdict::Apart)];
            }
        }
        // The oracle cannot decide grazing pairs, so points on the very surface are tried as well.
        for (id, volume) in (0..).zip(&items[kind as usize]).filter_map(|(id, item)| Some((id, (*item)?))) {
            for _ in 0..300 {
                let direction = dice.direction().as_dvec3();
                let [a, b] = [direction, direction + dice.point(1.0).as_dvec3()]
                    .map(|direction| extreme_point(&volume, direction));
                for cluster in [a, a.lerp(b, dice.between(0.0, 1.0).into())]
                    .into_iter()
                    .filter_map(|point| setup.cluster_holding(lists, point))
                {
                    assert!(lists.list(cluster, kind).contains(&id), "{volume:?} has a point in cluster {cluster}");
                }
            }
        }
    }
}

#[test]
fn no_overlap_is_missed_and_little_is_wasted_after_builds_moves_and_removals() {
    let mut tally = Tally::default();
    for case in 0..30 {
        let dice = &mut Dice::new(case);
        let (setup, mut builder) = (Setup::random(dice, case), ClusterBuilder::default());
        let (mut items, mut volumes) = random_items(&setup, dice, 21);
        for _round in 0..2 {
            let lists = builder.build(&mut volumes, &setup.view, &setup.settings, f32::INFINITY).unwrap();
            assert_nothing_is_missed(&setup, &items, lists, dice, &mut tally);
            for id in 0..21u32 {
                let (kind, shape) = [(0, 0), (0, 1), (1, 2)][dice.index(3)];
                items[kind][id as usize] = (dice.index(4) > 0).then(|| setup.random_volume(dice, shape));
                [&mut volumes.lights, &mut volumes.decals][kind].set(id, items[kind][id as usize]).unwrap();
            }
        }
    }
    // Many of these cones span hundreds of clusters.
    assert_waste_is_within(tally, [1.05, 1.1, 1.05]);
}

#[test]
fn little_is_wasted_in_a_typical_scene() {
    let mut scene = froxel::catalog::scene("hotspot").unwrap();
    scene.decals.truncate(150);
    let camera = scene.camera;
    let mut setup = Setup::new(
        camera.position,
        camera.look_at - camera.position,
        camera.projection,
        16.0 / 9.0,
        [camera.near, camera.far],
    );
    setup.settings = scene.settings;
    let lights = scene.lights.iter().map(|light| light.volume_at(0.0, 1.0)).collect();
    let items: Items = [lights, scene.decals.iter().map(|decal| Some(Volume::Box(decal.volume))).collect(), Vec::new()];
    scene.probes.clear();
    let (mut live, mut builder, mut tally) =
        (LiveScene::new(scene, 0.0).unwrap(), ClusterBuilder::default(), Tally::default());
    let lists = live.build_clusters(&mut builder, &setup.view, &setup.settings).unwrap();
    assert_nothing_is_missed(&setup, &items, lists, &mut Dice::new(0), &mut tally);
    assert_waste_is_within(tally, [1.05, 1.2, 1.05]);
}

fn assert_waste_is_within(tally: Tally, limits: [f64; 3]) {
    for ([listed, touching], most_waste) in tally.into_iter().zip(limits) {
        assert!(touching > 200 && listed as f64 <= most_waste * touching as f64, "{tally:?}");
    }
}

#[test]
fn the_plain_method_misses_nothing_and_lists_more() {
    let [mut plain, mut tight] = [0, 0];
    for case in 100..108 {
        let dice = &mut Dice::new(case);
        let mut setup = Setup::random(dice, case);
        let (items, mut volumes) = random_items(&setup, dice, 12);
        tight += built(&setup, &mut volumes).words().len();
        setup.settings.cluster_method = ClusterMethod::Plain;
        let lists = built(&setup, &mut volumes);
        assert_nothing_is_missed(&setup, &items, &lists, dice, &mut Tally::default());
        plain += lists.words().len();
    }
    assert!(plain > tight);
}

#[test]
fn lists_are_the_same_for_any_thread_count_and_instruction_set() {
    let mut live = LiveScene::new(froxel::catalog::swarm(40_000), 0.0).unwrap();
    let (view, mut settings) = (live.scene().camera.view(UVec2::new(1920, 1080)), live.scene().settings);
    settings.threads = 1;
    let reference = live.build_clusters(&mut ClusterBuilder::default(), &view, &settings).unwrap().words().to_vec();
    for (threads, simd) in [(2, true), (7, true), (1, false)] {
        let mut builder = ClusterBuilder::default();
        (settings.threads, settings.cluster_simd) = (threads, simd);
        assert!(
            live.build_clusters(&mut builder, &view, &settings).unwrap().words() == reference,
            "{threads} threads, SIMD {simd}"
        );
        assert_eq!(builder.threads_used(), threads as usize);
    }
}

#[test]
fn the_bvh_loses_no_candidate_while_it_is_refitted_and_rebuilt() {
    let mut live = crate::churning_lights();
    let (view, with_bvh) = (live.scene().camera.view(UVec2::new(100, 1080)), live.scene().settings);
    let mut flat = with_bvh;
    flat.cluster_source = ClusterSource::Flat;
    let (mut builder, mut flat_builder) = (ClusterBuilder::default(), ClusterBuilder::default());
    for frame in 0..90 {
        live.set_time(0.4 * f64::from(frame));
        let found = live.build_clusters(&mut builder, &view, &with_bvh).unwrap();
        let all = live.build_clusters(&mut flat_builder, &view, &flat).unwrap();
        // The trees may drop a volume that only the rasterizer's padding brings into view.
        assert!(all.words().len() - found.words().len() <= 3, "frame {frame}");
    }
    assert!(live.volumes().lights.rebuild_count() > 0);
}

#[test]
fn a_cluster_holds_any_number_of_volumes() {
    let setup = Setup::new(Vec3::ZERO, Vec3::NEG_Z, Projection::Perspective { fov_y_degrees: 60.0 }, 1.0, [0.1, 100.0]);
    let (mut volumes, mut builder) = (Volumes::default(), ClusterBuilder::default());
    let ball = Volume::Sphere(Sphere { center: Vec3::new(0.3, 0.3, -10.0), radius: 0.01 });
    for count in [255, 256, 257, 70_000] {
        while volumes.lights.len() < count {
            volumes.lights.push(Some(ball), Mobility::Still).unwrap();
        }
        assert_eq!(
            builder
                .build(&mut volumes, &setup.view, &setup.settings, f32::INFINITY)
                .unwrap()
                .longest(VolumeKind::Light),
            count
        );
    }
}

#[test]
fn fixed_slices_follow_the_formula() {
    let mut setup =
        Setup::new(Vec3::ZERO, Vec3::NEG_Z, Projection::Perspective { fov_y_degrees: 60.0 }, 1.0, [0.1, 500.0]);
    (setup.settings.cluster_first_slice, setup.settings.cluster_far) = (Auto::Fixed(2.0), Auto::Fixed(128.0));
    setup.settings.cluster_grid = [4, 4, 4];
    assert_eq!(built(&setup, &mut Volumes::default()).grid().slice_depths(), [0.1, 2.0, 8.0, 32.0, 128.0]);
    setup.view =
        View::new(Vec3::ZERO, Vec3::NEG_Z, Vec3::Y, Projection::Orthographic { height: 5.0 }, 1.0, [-32.0, 500.0]);
    assert_eq!(built(&setup, &mut Volumes::default()).grid().slice_depths(), [-32.0, 8.0, 48.0, 88.0, 128.0]);
    setup.settings.cluster_grid = [4, 4, 1];
    assert_eq!(built(&setup, &mut Volumes::default()).grid().slice_depths(), [-32.0, 128.0]);
}

#[test]
fn automatic_slices_fit_the_volumes_and_neither_collapse_nor_flicker() {
    let setup =
        Setup::new(30.0 * Vec3::Y, Vec3::NEG_Y, Projection::Perspective { fov_y_degrees: 60.0 }, 1.0, [0.1, 5000.0]);
    let (mut volumes, mut builder) = (Volumes::default(), ClusterBuilder::default());
    volumes.lights.push(Some(Volume::Sphere(Sphere { center: Vec3::ZERO, radius: 0.01 })), Mobility::Moving).unwrap();
    let mut depths_with_light_at = |y: f32| {
        volumes.lights.move_to(0, y * Vec3::Y).unwrap();
        builder.build(&mut volumes, &setup.view, &setup.settings, f32::INFINITY).unwrap().grid().slice_depths().to_vec()
    };
    let first = depths_with_light_at(0.0);
    assert!((30.0..40.0).contains(&first[24]) && first[24] >= 2.0 * first[1], "{first:?}");
    (0..50).for_each(|step| assert_eq!(depths_with_light_at((step as f32).sin()), first));
    assert!((330.0..440.0).contains(&depths_with_light_at(-300.0)[24]));
}

#[test]
fn bad_input_is_refused() {
    let mut setup =
        Setup::new(Vec3::ZERO, Vec3::NEG_Z, Projection::Perspective { fov_y_degrees: 60.0 }, 1.0, [0.0, 10.0]);
    let build = |setup: &Setup| {
        ClusterBuilder::default().build(&mut Volumes::default(), &setup.view, &setup.settings, 1.0).err()
    };
    assert_eq!(build(&setup), Some(ClusterError::BadView));
    setup.settings.cluster_grid = [16, 0, 24];
    assert_eq!(build(&setup), Some(ClusterError::BadGrid));
    assert!(
        Volumes::default()
            .lights
            .push(Some(Volume::Sphere(Sphere { center: Vec3::NAN, radius: 1.0 })), Mobility::Still)
            .is_err()
    );
}
