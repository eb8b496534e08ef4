//! Stich, Friedrich and Dietrich's "Spatial Splits in Bounding Volume Hierarchies".

use super::build::{Order, Primitive, seam_at};
use super::{BvhOptions, top_down};
use crate::geometry::{Aabb, Triangle};
use crate::spatial::sah::{self, Bin};

const BINS: usize = 16;
/// Cuts are tried only where two children would share more than this part of the root's area.
const LEAST_OVERLAP: f32 = 1e-5;

pub(super) struct SpatialSplits<'a> {
    pub triangles: &'a [Triangle],
    pub options: BvhOptions,
    pub packet_bits: u32,
}

impl SpatialSplits<'_> {
    /// The pieces number at most twice the triangles.
    pub fn order(&self, pieces: Vec<Primitive>) -> Order {
        let (least_overlap, spare) = (LEAST_OVERLAP * top_down::measure(&pieces).0.surface_area(), pieces.len());
        let mut order = Order::default();
        self.arrange(pieces, spare, 0, least_overlap, &mut order);
        order
    }

    /// Appends a subtree that has at most `spare` more pieces than it is given.
    fn arrange(&self, mut pieces: Vec<Primitive>, spare: usize, depth: usize, least_overlap: f32, order: &mut Order) {
        let count = pieces.len();
        if count <= self.options.leaf_size || sah::must_halve(depth, count + spare) {
            order.primitives.append(&mut pieces);
            return order.seams.resize(order.primitives.len(), 0);
        }
        let (bounds, centers) = top_down::measure(&pieces);
        let by_object = top_down::cheapest_split(&pieces, &centers, self.packet_bits);
        let low_count = top_down::split_at(by_object, &mut pieces, &centers);
        let [low, high]: [Aabb; 2] = [&pieces[..low_count], &pieces[low_count..]].map(|x| top_down::boxes(x).collect());
        let overlap = if low.overlaps(&high) { low.intersection(&high).surface_area() } else { 0.0 };

        let cost_to_beat = by_object.map_or(f32::INFINITY, |split| split.cost);
        let cut = (spare > 0 && overlap > least_overlap).then(|| self.cut(&pieces, &bounds, cost_to_beat)).flatten();
        let is_fit =
            |[low, high]: &[Vec<_>; 2]| low.len().min(high.len()) > 0 && low.len() + high.len() <= count + spare;
        let [low, high] = cut.filter(is_fit).unwrap_or_else(|| {
            let high = pieces.split_off(low_count);
            [pieces, high]
        });

        let (total, spare) = (low.len() + high.len(), count + spare - low.len() - high.len());
        let low_spare = spare * low.len() / total;
        let half = |pieces, spare, order: &mut Order| self.arrange(pieces, spare, depth + 1, least_overlap, order);
        let mut high_order = Order::default();
        if self.options.shares(count) {
            rayon::join(|| half(low, low_spare, order), || half(high, spare - low_spare, &mut high_order));
        } else {
            half(low, low_spare, order);
            half(high, spare - low_spare, &mut high_order);
        }
        high_order.seams[0] = seam_at(depth);
        order.primitives.append(&mut high_order.primitives);
        order.seams.append(&mut high_order.seams);
    }

    /// The pieces on each side of the cheapest plane across the longest axis, if it is cheap enough.
    fn cut(&self, pieces: &[Primitive], bounds: &Aabb, cost_to_beat: f32) -> Option<[Vec<Primitive>; 2]> {
        let axis = bounds.size().max_position();
        let (start, width) = (bounds.min[axis], bounds.size()[axis] / BINS as f32);
        let border = |bin: usize| start + width * bin as f32;
        let bin_of = |place: f32| (((place - start) / width) as usize).min(BINS - 1);
        // A piece counts for the low side from the bin where it begins, and for the high side from where it ends.
        let (mut shapes, mut begin_counts, mut end_counts) = ([Bin::EMPTY; BINS], [0; BINS], [0; BINS]);
        for piece in pieces {
            let (first, last, mut rest) = (bin_of(piece.bounds.min[axis]), bin_of(piece.bounds.max[axis]), *piece);
            for (bin, shape) in (first..).zip(&mut shapes[first..last]) {
                let [low, high] = self.halves(&rest, axis, border(bin + 1));
                (*shape, rest) = (shape.merged(Bin::of(low.bounds)), high);
            }
            shapes[last] = shapes[last].merged(Bin::of(rest.bounds));
            begin_counts[first] += 1;
            end_counts[last] += 1;
        }
        let [lows, highs] = [begin_counts, end_counts].map(|counts| {
            let mut bins = shapes;
            bins.iter_mut().zip(counts).for_each(|(bin, count)| bin.count = count);
            bins
        });
        let (cost, first_high_bin) = sah::cheapest_border(&lows, &highs, self.packet_bits);
        (cost < cost_to_beat).then(|| {
            let (place, [mut low, mut high]) = (border(first_high_bin), [Vec::new(), Vec::new()]);
            for piece in pieces {
                match (piece.bounds.min[axis] < place, piece.bounds.max[axis] > place) {
                    (_, false) => low.push(*piece),
                    (false, true) => high.push(*piece),
                    (true, true) => {
                        let [below, above] = self.halves(piece, axis, place);
                        low.extend(below.bounds.is_valid().then_some(below));
                        high.extend(above.bounds.is_valid().then_some(above));
                    }
                }
            }
            [low, high]
        })
    }

    /// The parts of a piece below and above a plane.
    fn halves(&self, piece: &Primitive, axis: usize, place: f32) -> [Primitive; 2] {
        let (triangle, [mut low, mut high]) = (&self.triangles[piece.item as usize], [Aabb::EMPTY; 2]);
        let rounding = 8.0 * f32::EPSILON * triangle.corners.iter().fold(glam::Vec3::ZERO, |most, c| most.max(c.abs()));
        for [from, to] in triangle.edges() {
            if from[axis] <= place {
                low = low.union(&Aabb::at(from));
            }
            if from[axis] >= place {
                high = high.union(&Aabb::at(from));
            }
            if (from[axis] < place) != (to[axis] < place) {
                let cut = Aabb::around(from.lerp(to, (place - from[axis]) / (to[axis] - from[axis])), rounding);
                (low, high) = (low.union(&cut), high.union(&cut));
            }
        }
        (low.max[axis], high.min[axis]) = (low.max[axis].min(place), high.min[axis].max(place));
        [low, high].map(|half| Primitive { bounds: half.intersection(&piece.bounds), item: piece.item })
    }
}
