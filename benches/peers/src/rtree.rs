use crate::Random;
use crate::boxes::random_boxes;
use crate::race::{built, race};
use froxel::spatial::{RTree, SpatialIndex};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, PointDistance};

const COUNT: usize = 100_000;

type RstarItem = GeomWithData<Rectangle<[f32; 3]>, u32>;

pub fn run() {
    let random = &mut Random(4);
    let boxes = random_boxes(COUNT, 1.0, random);
    let queries = random_boxes(COUNT, 2.0, random);
    let items: Vec<_> =
        (0..).zip(&boxes).map(|(item, one)| RstarItem::new(Rectangle::from_corners(one.min.into(), one.max.into()), item)).collect();

    let load_ours = || RTree::build(&boxes).unwrap();
    let load_rstar = || rstar::RTree::bulk_load(items.clone());
    let title = "R-tree of 100,000 boxes: bulk loading";
    race(title, None, &mut [("froxel", &mut || built(load_ours())), ("rstar", &mut || built(load_rstar()))]);

    let fill_ours = || {
        let mut tree = RTree::default();
        (0..).zip(&boxes).for_each(|(item, &bounds)| tree.set(item, bounds).unwrap());
        tree
    };
    let fill_rstar = || {
        let mut tree = rstar::RTree::new();
        items.iter().for_each(|&item| tree.insert(item));
        tree
    };
    race("Insertion", Some(COUNT), &mut [("froxel", &mut || built(fill_ours())), ("rstar", &mut || built(fill_rstar()))]);

    for (origin, ours, rstar) in [("loaded", load_ours(), load_rstar()), ("filled", fill_ours(), fill_rstar())] {
        let mut our_overlaps = || {
            let mut count = 0;
            queries.iter().for_each(|query| ours.overlapping(query, (), |_| count += 1));
            f64::from(count)
        };
        let mut rstar_overlaps = || {
            let envelopes = queries.iter().map(|query| AABB::from_corners(query.min.into(), query.max.into()));
            envelopes.map(|envelope| rstar.locate_in_envelope_intersecting(&envelope).count() as f64).sum()
        };
        let title = format!("Overlap queries in the {origin} tree");
        race(&title, Some(COUNT), &mut [("froxel", &mut our_overlaps), ("rstar", &mut rstar_overlaps)]);

        let points = || queries.iter().map(|query| query.min);
        let mut our_nearest = || points().map(|point| f64::from(ours.nearest(point, ()).unwrap().distance)).sum();
        let rstar_distance = |point: [f32; 3]| rstar.nearest_neighbor(&point).unwrap().distance_2(&point).sqrt();
        let mut rstar_nearest = || points().map(|point| f64::from(rstar_distance(point.into()))).sum();
        let title = format!("Nearest box in the {origin} tree");
        race(&title, Some(COUNT), &mut [("froxel", &mut our_nearest), ("rstar", &mut rstar_nearest)]);
    }

    let (ours, rstar) = (fill_ours(), fill_rstar());
    let mut empty_ours = || {
        let mut tree = ours.clone();
        (0..COUNT as u32).filter(|&item| tree.remove(item).is_ok()).count() as f64
    };
    let mut empty_rstar = || {
        let mut tree = rstar.clone();
        items.iter().filter(|item| tree.remove(item).is_some()).count() as f64
    };
    race("Removal, from a copy", Some(COUNT), &mut [("froxel", &mut empty_ours), ("rstar", &mut empty_rstar)]);
}
