//! Rasterizers leave no gap between two triangles only if they share an edge's very ends. So corners that nearly
//! coincide are made one, and a corner that lies on another face's edge (a T-junction) is put into that edge.

use super::{Polygon, thickness_for};
use crate::geometry::Aabb;
use crate::spatial::Bvh;
use glam::DVec3;
use std::collections::BTreeMap;

/// Two cuts of one corner may each be a plane's thickness off.
const WELD_THICKNESSES: f64 = 2.0;

/// Faces that share their points, with no T-junctions.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Surface {
    /// Each is stored once.
    pub points: Vec<DVec3>,
    /// The triangles that became of each polygon.
    pub faces: Vec<Face>,
}

/// One polygon of a [`Surface`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Face {
    /// The position of its polygon among those given.
    pub polygon: usize,
    /// Positions in [`Surface::points`], counter-clockwise.
    pub triangles: Vec<[u32; 3]>,
}

/// The corners of a face, and the polygon that it came from.
type Outline = (Vec<u32>, usize);

impl Surface {
    /// Welds polygons, which need not enclose anything.
    pub fn new(polygons: &[Polygon]) -> Self {
        let (points, outlines, tolerance) = weld(polygons);
        Self::triangulated(points, outlines, tolerance)
    }

    /// Welds the faces of a solid. Where slivers thinner than a plane were lost, the gaps are filled, so that every
    /// edge has its reverse.
    pub(crate) fn closed(polygons: &[Polygon]) -> Self {
        let (points, mut outlines, tolerance) = weld(polygons);
        outlines.extend(gaps(&outlines));
        Self::triangulated(points, outlines, tolerance)
    }

    fn triangulated(mut points: Vec<DVec3>, outlines: Vec<Outline>, tolerance: f64) -> Self {
        let face = |(outline, polygon): Outline| {
            let at = |position: usize| points[outline[position % outline.len()] as usize];
            let is_straight = |i: usize| distance_to_segment(at(i + 1), [at(i), at(i + 2)]).1 <= tolerance;
            // A fan from a corner would have triangles with no area along a straight run of points.
            let hub = if outline.len() > 3 && (0..outline.len()).any(is_straight) {
                points.push((0..outline.len()).map(at).sum::<DVec3>() / outline.len() as f64);
                points.len() as u32 - 1
            } else {
                outline[0]
            };
            let triangles = edges(&outline).filter(|edge| !edge.contains(&hub)).map(|[from, to]| [hub, from, to]);
            Face { polygon, triangles: triangles.collect() }
        };
        let faces = outlines.into_iter().map(face).filter(|face| !face.triangles.is_empty()).collect();
        Self { points, faces }
    }
}

fn weld(polygons: &[Polygon]) -> (Vec<DVec3>, Vec<Outline>, f64) {
    let tolerance = WELD_THICKNESSES * thickness_for(polygons.iter().map(Polygon::bounds).collect());
    let corners: Vec<_> = polygons.iter().flat_map(Polygon::corners).copied().collect();
    let (mut points, mut point_of_corner) = (Vec::new(), vec![None; corners.len()]);
    let finder = PointFinder::new(&corners, tolerance);
    for (index, &corner) in corners.iter().enumerate() {
        if point_of_corner[index].is_none() {
            finder.along([corner; 2], |twin, _| _ = point_of_corner[twin as usize].get_or_insert(points.len() as u32));
            points.push(corner);
        }
    }

    let (finder, mut welded) = (PointFinder::new(&points, tolerance), point_of_corner.into_iter().flatten());
    let outline_of = |(index, polygon): (usize, &Polygon)| {
        let (corners, mut outline) = (welded.by_ref().take(polygon.corners().len()).collect::<Vec<_>>(), Vec::new());
        for [from, to] in edges(&corners).filter(|[from, to]| from != to) {
            let mut between = Vec::new();
            finder.along([from, to].map(|end| points[end as usize]), |point, share| {
                between.extend((point != from && point != to && share > 0.0 && share < 1.0).then_some((share, point)));
            });
            between.sort_by(|a, b| a.0.total_cmp(&b.0));
            outline.push(from);
            outline.extend(between.into_iter().map(|(_, point)| point));
        }
        (without_spikes(outline), index)
    };
    let outlines = polygons.iter().enumerate().map(outline_of).filter(|(outline, _)| outline.len() >= 3).collect();
    (points, outlines, tolerance)
}

/// Where a sliver's two sides have become one, an outline goes out and comes straight back.
fn without_spikes(mut outline: Vec<u32>) -> Vec<u32> {
    while let count @ 3.. = outline.len()
        && let Some(base) = (0..count).find(|&i| outline[i] == outline[(i + 2) % count])
    {
        outline.rotate_left(base);
        outline.drain(..2);
    }
    outline
}

/// Edges that lack their reverse always join up into loops, since every outline is one.
fn gaps(outlines: &[Outline]) -> Vec<Outline> {
    let mut missing = BTreeMap::<[u32; 2], Vec<usize>>::new();
    for (outline, polygon) in outlines {
        for [from, to] in edges(outline) {
            if take(&mut missing, [from, to]).is_none() {
                missing.entry([to, from]).or_default().push(*polygon);
            }
        }
    }
    let mut gaps = Vec::new();
    while let Some((&[start, _], polygons)) = missing.first_key_value() {
        let (mut outline, polygon, mut at) = (Vec::new(), polygons[0], start);
        while let Some((&edge, _)) = missing.range([at, 0]..=[at, u32::MAX]).next()
            && (outline.is_empty() || at != start)
        {
            take(&mut missing, edge);
            outline.push(at);
            at = edge[1];
        }
        gaps.push((outline, polygon));
    }
    gaps
}

fn take(missing: &mut BTreeMap<[u32; 2], Vec<usize>>, edge: [u32; 2]) -> Option<usize> {
    let mut polygons = missing.remove(&edge)?;
    let taken = polygons.pop();
    missing.extend((!polygons.is_empty()).then_some((edge, polygons)));
    taken
}

fn edges(outline: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    outline.iter().zip(outline.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// The share of the way along the segment at which it is nearest, and the distance there.
fn distance_to_segment(point: DVec3, [from, to]: [DVec3; 2]) -> (f64, f64) {
    let share = ((point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (share, point.distance(from.lerp(to, share)))
}

struct PointFinder<'a> {
    points: &'a [DVec3],
    tree: Bvh,
    tolerance: f64,
}

impl<'a> PointFinder<'a> {
    fn new(points: &'a [DVec3], tolerance: f64) -> Self {
        let boxes: Vec<_> = points.iter().map(|point| Aabb::from_points([point.as_vec3()])).collect();
        // The tree refuses only what is not finite, and a polygon's corners are.
        Self { points, tree: Bvh::build(&boxes, 8).unwrap_or_default(), tolerance }
    }

    /// Calls `found` with each point within the tolerance of a segment, and its share of the way along.
    fn along(&self, segment: [DVec3; 2], mut found: impl FnMut(u32, f64)) {
        let near = Aabb::from_points(segment.map(|end| end.as_vec3())).grown(2.0 * self.tolerance as f32);
        self.tree.query(&near, |point| {
            let (share, distance) = distance_to_segment(self.points[point as usize], segment);
            if distance <= self.tolerance {
                found(point, share);
            }
        });
    }
}
