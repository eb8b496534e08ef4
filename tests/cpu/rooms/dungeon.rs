use super::levels::assert_watertight;
use super::point_in;
use crate::Dice;
use froxel::glam::UVec2;
use froxel::scene::{Rooms, Scene};
use froxel::visibility::{ClusterBuilder, DrawList, LiveScene, Sight, VolumeKind};
use std::sync::{LazyLock, Mutex};

/// Compiled, with each share of the work that was reported done.
static DUNGEON: LazyLock<(Scene, Vec<f32>)> = LazyLock::new(|| {
    let (mut scene, reports) = (froxel::catalog::scene("dungeon").unwrap(), Mutex::new(Vec::new()));
    scene.compile_level(&|done, total| reports.lock().unwrap().push(done as f32 / total as f32)).unwrap();
    (scene, reports.into_inner().unwrap())
});

#[test]
fn the_dungeon_is_closed_and_every_room_can_be_reached() {
    let ((scene, reports), level) = (&*DUNGEON, DUNGEON.0.level().unwrap());
    assert_watertight(level);
    assert_eq!(scene.lights.len(), 4000);
    assert!(reports.iter().any(|share| (0.4..0.6).contains(share)) && reports.last() == Some(&1.0));

    let cells = level.cells();
    let (mut is_reached, mut pending) =
        (vec![false; cells.cells().len()], vec![cells.cell_at(scene.camera.position).unwrap()]);
    while let Some(cell) = pending.pop() {
        if !std::mem::replace(&mut is_reached[cell as usize], true) {
            pending.extend(
                cells.cells()[cell as usize].portals.iter().flat_map(|&portal| cells.portals()[portal as usize].cells),
            );
        }
    }
    assert!(is_reached.iter().all(|&is_reached| is_reached));
}

#[test]
fn no_clear_segment_joins_cells_that_the_pvs_calls_hidden() {
    let (level, dice) = (DUNGEON.0.level().unwrap(), &mut Dice::new(0));
    let (cells, pvs, mut joined) = (level.cells(), level.pvs(), 0);
    let count = cells.cells().len();
    for _ in 0..200_000 {
        // From one small cell as often as from a large one, and toward a portal, which is where long views go.
        let near = &cells.cells()[1 + dice.index(count - 1)];
        let (from, portal) =
            (point_in(dice, near.bounds), &cells.portals()[near.portals[dice.index(near.portals.len())] as usize]);
        let direction = (point_in(dice, portal.polygon.bounds()) - from).normalize();
        let Some(first) = cells.cell_at(from) else { continue };
        let free =
            cells.tree().cast_ray(from.as_dvec3(), direction.as_dvec3(), 150.0).map_or(150.0, |hit| hit.distance);
        if let Some(second) = cells.cell_at(from + direction * free as f32 * dice.between(0.7, 0.999)) {
            assert!(pvs.may_see(first, second), "from {from} along {direction}");
            joined += usize::from(first != second);
        }
    }
    let pairs: usize = (0..count as u32).map(|cell| pvs.visible_from(cell).count()).sum();
    assert!(joined > 50_000 && pairs < count * count / 8, "{joined} segments; {pairs} pairs of {count} cells");
    assert!(pvs.bytes() < count * count / 8, "{} bytes is no less than a bit for each pair", pvs.bytes());
}

#[test]
fn along_the_tour_portals_leave_a_fifth_of_the_objects_and_a_third_of_the_lights() {
    let mut live = LiveScene::new(DUNGEON.0.clone(), 0.0).unwrap();
    let (mut sight, mut list, mut builder) = (Sight::default(), DrawList::default(), ClusterBuilder::default());
    let (tour, mut settings, mut totals) = (live.scene().tour.clone().unwrap(), live.scene().settings, [[0; 2]; 3]);
    for step in 0..4 * tour.stops.len() {
        live.set_time(0.25 * f64::from(tour.seconds_per_stop) * step as f64);
        let view = live.scene().camera_at(live.seconds()).view(UVec2::new(1920, 1080));
        for (rooms, [objects, lights]) in [Rooms::Portals, Rooms::Pvs, Rooms::Off].into_iter().zip(&mut totals) {
            settings.rooms = rooms;
            sight.look(&live, &view, &settings);
            assert_eq!(sight.hides_rooms(), rooms != Rooms::Off, "the tour meets a wall at {} s", live.seconds());
            list.fill(&live, &view, |object| sight.sees_object(&live, object));
            *objects += list.objects().len();
            *lights += live.build_clusters(&mut builder, &view, &settings).unwrap().in_view(VolumeKind::Light);
        }
    }
    let [portals, pvs, off] = totals;
    assert!(5 * portals[0] <= off[0] && 3 * portals[1] <= off[1] && 2 * pvs[0] <= off[0], "{totals:?}");
}
