use super::{KdAxis, KdOptions, KdSplit, KdTree, LEAF, Node, PointLanes};
use crate::geometry::Aabb;
use crate::spatial::lanes::{BoxLanes, LANES};
use crate::spatial::{NONE, SpatialError, check_all, check_leaf_size, partition, present, sah};
use glam::{DVec3, Vec3, Vec3A};

pub(super) use sah::MAX_DEPTH;

#[derive(Clone, Copy)]
struct Entry {
    center: Vec3,
    item: u32,
}

struct Build<'a> {
    tree: KdTree,
    options: KdOptions,
    /// Indexed by item; none if every item is a point.
    boxes: Option<&'a [Aabb]>,
}

impl KdTree {
    /// Builds a tree in which `bounds[i]` is item `i`.
    pub fn build(bounds: &[Aabb], options: KdOptions) -> Result<Self, SpatialError> {
        check_all(bounds)?;
        Self::of_present(bounds, options)
    }

    /// Builds a tree in which `points[i]` is item `i`.
    pub fn of_points(points: &[Vec3], options: KdOptions) -> Result<Self, SpatialError> {
        if let Some(item) = points.iter().position(|point| !point.is_finite()) {
            return Err(SpatialError::InvalidBounds(item as u32));
        }
        Build::run((0..).zip(points).map(|(item, &center)| Entry { center, item }).collect(), None, options)
    }

    pub(crate) fn of_present(bounds: &[Aabb], options: KdOptions) -> Result<Self, SpatialError> {
        let are_points = present(bounds).all(|(_, bounds)| bounds.min == bounds.max);
        let entry = |(item, one): (u32, Aabb)| Entry { center: if are_points { one.min } else { one.center() }, item };
        Build::run(present(bounds).map(entry).collect(), (!are_points).then_some(bounds), options)
    }
}

impl<'a> Build<'a> {
    fn run(mut entries: Vec<Entry>, boxes: Option<&'a [Aabb]>, options: KdOptions) -> Result<KdTree, SpatialError> {
        check_leaf_size(options.leaf_size)?;
        let mut build = Self { tree: KdTree::default(), options, boxes };
        if !entries.is_empty() {
            if boxes.is_none() {
                build.tree.points.reserve(entries.len() / LANES + entries.len() / options.leaf_size);
            }
            build.add_node(entries.iter().map(|entry| build.bounds_of(entry)).collect());
            build.fill(0, &mut entries, 0);
        }
        Ok(build.tree)
    }

    fn bounds_of(&self, entry: &Entry) -> Aabb {
        self.boxes.map_or(Aabb::at(entry.center), |boxes| boxes[entry.item as usize])
    }

    fn add_node(&mut self, cell: Aabb) {
        self.tree.nodes.push(Node::default());
        self.tree.extents.push([Aabb::EMPTY, cell]);
    }

    /// Makes a node of the entries, and returns the box around them.
    fn fill(&mut self, index: usize, entries: &mut [Entry], depth: usize) -> Aabb {
        let (node, content) = if entries.len() <= self.options.leaf_size {
            (self.leaf(entries), entries.iter().map(|entry| self.bounds_of(entry)).collect())
        } else {
            let ((axis, place, count), first) = (self.split(entries, depth), self.tree.nodes.len());
            let [mut low_cell, mut high_cell] = [self.tree.extents[index][1]; 2];
            (low_cell.max[axis], high_cell.min[axis]) = (place, place);
            self.add_node(low_cell);
            self.add_node(high_cell);
            let (low, high) = entries.split_at_mut(count);
            let (low, high) = (self.fill(first, low, depth + 1), self.fill(first + 1, high, depth + 1));
            (Node { gap: [low.max[axis], high.min[axis]], first: first as u32, tag: axis as u32 }, low.union(&high))
        };
        (self.tree.nodes[index], self.tree.extents[index][0]) = (node, content);
        content
    }

    fn leaf(&mut self, entries: &[Entry]) -> Node {
        let first = (self.tree.points.len() + self.tree.boxes.len()) as u32;
        for block in entries.chunks(LANES) {
            if let Some(boxes) = self.boxes {
                let lanes = self.tree.boxes.push_mut(BoxLanes::EMPTY);
                (0..).zip(block).for_each(|(lane, entry)| lanes.set(lane, entry.item, &boxes[entry.item as usize]));
                continue;
            }
            let lanes = PointLanes { coordinates: [[f32::INFINITY; LANES]; 3], items: [NONE; LANES] };
            let PointLanes { coordinates: [x, y, z], items } = self.tree.points.push_mut(lanes);
            for (lane, entry) in block.iter().enumerate() {
                ([x[lane], y[lane], z[lane]], items[lane]) = (entry.center.to_array(), entry.item);
            }
        }
        Node { gap: [0.0; 2], first, tag: LEAF + entries.len().div_ceil(LANES) as u32 }
    }

    /// Partitions the entries, and returns the axis, the plane's place on it, and the count on the low side.
    fn split(&self, entries: &mut [Entry], depth: usize) -> (usize, f32, usize) {
        let centers = spread(entries);
        let axis = match self.options.axis {
            KdAxis::RoundRobin => {
                (depth..depth + 3).map(|turn| turn % 3).find(|&x| centers.size()[x] > 0.0).unwrap_or(0)
            }
            KdAxis::Longest => centers.size().max_position(),
            KdAxis::Variance => variances(entries).max_position(),
        };
        let wanted = match self.options.split {
            _ if sah::must_halve(depth, entries.len()) => None,
            KdSplit::Median => None,
            KdSplit::Midpoint => Some(centers.center()[axis]),
            KdSplit::Sah => {
                let boxes = entries.iter().map(|entry| self.bounds_of(entry));
                sah::cheapest_split::<1, 16>(boxes, &centers, [axis], 0).map(|split| split.place())
            }
        };
        let along = |entry: &Entry| entry.center.as_ref()[axis];
        let tried = wanted.map(|place| (axis, place, partition(entries, |entry| along(entry) < place)));
        tried.filter(|(.., count)| (1..entries.len()).contains(count)).unwrap_or_else(|| {
            let middle = entries.len() / 2;
            (axis, along(entries.select_nth_unstable_by(middle, |a, b| along(a).total_cmp(&along(b))).1), middle)
        })
    }
}

/// The box around the centres.
fn spread(entries: &[Entry]) -> Aabb {
    // Two at a time, so that one comparison need not wait for the one before.
    let (mut min, mut max) = ([Vec3A::from(entries[entries.len() - 1].center); 2]).into();
    for [a, b] in entries.as_chunks().0 {
        let (a, b) = (Vec3A::from(a.center), Vec3A::from(b.center));
        (min, max) = (a.min(b).min(min), a.max(b).max(max));
    }
    Aabb { min: min.into(), max: max.into() }
}

fn variances(entries: &[Entry]) -> DVec3 {
    let centers = || entries.iter().map(|entry| entry.center.as_dvec3());
    let mean = centers().sum::<DVec3>() / entries.len() as f64;
    centers().map(|center| (center - mean) * (center - mean)).sum()
}
