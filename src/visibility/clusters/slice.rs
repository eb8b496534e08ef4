//! The job for one depth slice: rasterizes volumes into runs of tiles, then deals the runs out into lists.

use super::lanes::{Floats, Kernel, LANES, LaneList, dispatch, first_lanes};
use super::outline::{Outline, Span};
use super::shapes::{Boxes, Cones, Shapes, Spheres};
use super::sift::SiftJob;
use super::volumes::ShapeKind;
use super::{VolumeKind, Volumes};
use crate::geometry::View;
use fearless_simd::{i32x8, mask32x8, prelude::*, u32x8};
use glam::Vec2;

/// Tiles grow by this share of the picture, which covers the rounding in finding one, on the CPU and on the GPU.
const TILE_PADDING: f32 = 4e-6;

#[derive(Clone, Debug, Default)]
pub struct SliceJob {
    /// The thread that last ran it, and from when to when.
    pub ran: Option<(usize, [std::time::Instant; 2])>,
    /// None for a slice that is out of view.
    pub depths: Option<[f32; 2]>,
    pub pairs: [usize; 3],
    pub longest: [usize; 3],
    runs: [Runs; 3],
    selected: LaneList<u32>,
    /// For each tile and kind: first the change in list length from the tile before, then where to write next.
    cursors: Vec<[u32; 3]>,
}

/// A volume covers one unbroken run of tiles in each row, because it is convex.
#[derive(Clone, Debug, Default)]
struct Runs {
    ids: LaneList<u32>,
    /// The first tile in the low 16 bits, and the number of tiles above them.
    tiles: LaneList<u32>,
}

impl Runs {
    fn iter(&self) -> impl Iterator<Item = (u32, std::ops::Range<usize>)> {
        let range = |tiles: u32| (tiles & 0xffff) as usize..(tiles & 0xffff) as usize + (tiles >> 16) as usize;
        self.ids.as_slice().iter().zip(self.tiles.as_slice()).map(move |(&id, &tiles)| (id, range(tiles)))
    }
}

/// What every slice's job reads.
pub struct SliceInput<'a> {
    pub volumes: &'a Volumes,
    pub in_view: &'a [SiftJob],
    pub view: &'a View,
    pub tiles: [u32; 2],
    pub is_tight: bool,
    pub allows_simd: bool,
}

/// A kernel for each shape, because one for all three takes minutes to compile.
struct Rasterize<'a, const SHAPE: u8>(&'a mut SliceJob, &'a SliceInput<'a>, VolumeKind);

impl<const SHAPE: u8> Kernel for Rasterize<'_, SHAPE> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self(job, input, kind) = self;
        if const { SHAPE == ShapeKind::Sphere as u8 } {
            job.rasterize::<S, Spheres<S>>(simd, input, kind, ShapeKind::Sphere);
        } else if const { SHAPE == ShapeKind::Cone as u8 } {
            job.rasterize::<S, Cones<S>>(simd, input, kind, ShapeKind::Cone);
        } else {
            job.rasterize::<S, Boxes<S>>(simd, input, kind, ShapeKind::Box);
        }
    }
}

impl SliceJob {
    /// Finds the runs, and the length of every list.
    pub fn run(&mut self, input: &SliceInput) {
        for kind in VolumeKind::ALL {
            self.runs[kind as usize].ids.clear();
            self.runs[kind as usize].tiles.clear();
            dispatch(input.allows_simd, Rasterize::<{ ShapeKind::Sphere as u8 }>(self, input, kind));
            dispatch(input.allows_simd, Rasterize::<{ ShapeKind::Cone as u8 }>(self, input, kind));
            dispatch(input.allows_simd, Rasterize::<{ ShapeKind::Box as u8 }>(self, input, kind));
        }
        self.count((input.tiles[0] * input.tiles[1]) as usize);
    }

    #[inline(always)]
    fn rasterize<S: Simd, T: Shapes<S>>(&mut self, simd: S, input: &SliceInput, kind: VolumeKind, shape: ShapeKind) {
        let Some([near, far]) = self.depths else { return };
        self.select(simd, input, kind, shape, [near, far]);
        if self.selected.len() == 0 {
            return;
        }
        let (view, runs) = (input.view, &mut self.runs[kind as usize]);
        let tiling = Tiling::new(view, input.tiles);
        let half_screen = view.half_extent * (1.0 + 2.0 * TILE_PADDING);
        let screen =
            [Span::splat(simd, -half_screen.x, half_screen.x), Span::splat(simd, -half_screen.y, half_screen.y)];
        // The plain method takes no account of the slice, beyond having selected the volume.
        let depths = if input.is_tight {
            Span::splat(simd, near, far)
        } else {
            Span::splat(simd, view.near.min(near), f32::MAX)
        };
        let mut outline = Outline::new(simd, view.orthographic);

        for start in (0..self.selected.len()).step_by(LANES) {
            let ids = self.selected.lanes(start);
            let shapes = T::load(simd, input.volumes.of(kind), ids, view);
            let [x, y, depth] = shapes.bounds();
            outline.reset([x, y, depth.intersection(depths)], screen);
            let carved = if input.is_tight { Some(shapes.carve(simd, &mut outline)) } else { None };

            let rows = tiling.rows(outline.v);
            let is_real = first_lanes(simd, self.selected.len() - start);
            let live = is_real & outline.v.low.simd_le(outline.v.high) & outline.u.low.simd_le(outline.u.high);
            // Where order matters, all lanes step through the same rows, so that each tile's runs come by rising id.
            let mut row = match kind {
                VolumeKind::Light => rows.low,
                _ => Floats::splat(simd, live.select(rows.low, Floats::splat(simd, f32::MAX)).reduce_min()),
            };
            while (live & row.simd_le(rows.high)).any_true() {
                let span = match carved {
                    Some(carved) => shapes.row_span(carved, &outline, tiling.row_extent(row)),
                    None => outline.u,
                };
                let covers: mask32x8<S> =
                    live & row.simd_ge(rows.low) & row.simd_le(rows.high) & span.low.simd_le(span.high);
                runs.ids.push_where(u32x8::load_array_ref(simd, ids), covers);
                runs.tiles.push_where(tiling.run(row, span), covers);
                row += 1.0;
            }
        }
    }

    /// Picks the volumes in view whose depths overlap the slice.
    #[inline(always)]
    fn select<S: Simd>(
        &mut self,
        simd: S,
        input: &SliceInput,
        kind: VolumeKind,
        shape: ShapeKind,
        [near, far]: [f32; 2],
    ) {
        self.selected.clear();
        for job in input.in_view {
            let group = &job.by_shape[shape as usize];
            if job.kind != kind as usize || group.depths[0] > far || group.depths[1] < near {
                continue;
            }
            let ids = group.ids.vectors();
            let (starts, ends) = (&group.near_depths.vectors()[..ids.len()], &group.far_depths.vectors()[..ids.len()]);
            self.selected.extend_where(
                ids.len(),
                #[inline(always)]
                |i| {
                    let (start, end) =
                        (Floats::load_array_ref(simd, &starts[i]), Floats::load_array_ref(simd, &ends[i]));
                    (u32x8::load_array_ref(simd, &ids[i]), start.simd_le(far) & end.simd_ge(near))
                },
            );
        }
        self.selected.pad();
    }

    fn count(&mut self, tile_count: usize) {
        self.cursors.clear();
        self.cursors.resize(tile_count + 1, [0; 3]);
        for (kind, runs) in self.runs.iter().enumerate() {
            let mut pairs = 0;
            for (_, tiles) in runs.iter() {
                pairs += tiles.end - tiles.start;
                self.cursors[tiles.start][kind] = self.cursors[tiles.start][kind].wrapping_add(1);
                self.cursors[tiles.end][kind] = self.cursors[tiles.end][kind].wrapping_sub(1);
            }
            self.pairs[kind] = pairs;
        }
    }

    /// Writes this slice's part of the final array. `entries` starts at word `first_word` of it.
    pub fn pack(&mut self, offsets: &mut [[u32; 3]], entries: &mut [u32], first_word: usize) {
        let (mut lengths, mut longest, mut next) = ([0u32; 3], [0; 3], 0);
        for (offsets, cursors) in offsets.iter_mut().zip(&mut self.cursors) {
            for kind in 0..3 {
                lengths[kind] = lengths[kind].wrapping_add(cursors[kind]);
                longest[kind] = longest[kind].max(lengths[kind]);
                (offsets[kind], cursors[kind]) = (first_word as u32 + next, next);
                next += lengths[kind];
            }
        }
        self.longest = longest.map(|length| length as usize);
        let cursors = &mut self.cursors[..];
        for (kind, runs) in self.runs.iter().enumerate() {
            for (id, tiles) in runs.iter() {
                // Most runs are one or two tiles long, in no pattern that a branch predictor could learn. So both
                // are written every time, and a run of one writes its only entry twice.
                let has_second = tiles.end > tiles.start + 1;
                let (first, second) = (cursors[tiles.start][kind], cursors[tiles.start + 1][kind]);
                entries[first as usize] = id;
                entries[std::hint::select_unpredictable(has_second, second, first) as usize] = id;
                (cursors[tiles.start][kind], cursors[tiles.start + 1][kind]) =
                    (first + 1, second + u32::from(has_second));
                for tile in tiles.start + 2..tiles.end {
                    entries[cursors[tile][kind] as usize] = id;
                    cursors[tile][kind] += 1;
                }
            }
        }
    }
}

/// Converts between places on the screen and tiles. Row 0 is at the top, where v is greatest.
struct Tiling {
    count: Vec2,
    half_extent: Vec2,
    tiles_per_unit: Vec2,
    padding_tiles: Vec2,
}

impl Tiling {
    fn new(view: &View, [columns, rows]: [u32; 2]) -> Self {
        let (count, half_extent) = (Vec2::new(columns as f32, rows as f32), view.half_extent);
        Self { count, half_extent, tiles_per_unit: 0.5 * count / half_extent, padding_tiles: TILE_PADDING * count }
    }

    /// The first and last tile that a span reaches along an axis, given its distances from that axis's start.
    #[inline(always)]
    fn tiles<S: Simd>(&self, axis: usize, from: Floats<S>, to: Floats<S>) -> Span<S> {
        let (scale, padding, last) = (self.tiles_per_unit[axis], self.padding_tiles[axis], self.count[axis] - 1.0);
        Span {
            low: (from * scale - padding).max(0.0).min(last).floor(),
            high: (to * scale + padding).max(0.0).min(last).floor(),
        }
    }

    #[inline(always)]
    fn rows<S: Simd>(&self, v: Span<S>) -> Span<S> {
        self.tiles(1, -v.high + self.half_extent.y, -v.low + self.half_extent.y)
    }

    #[inline(always)]
    fn row_extent<S: Simd>(&self, row: Floats<S>) -> Span<S> {
        let (height, padding) = (self.tiles_per_unit.y.recip(), self.padding_tiles.y);
        Span {
            low: (row + (1.0 + padding)) * -height + self.half_extent.y,
            high: (row - padding) * -height + self.half_extent.y,
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, row: Floats<S>, u: Span<S>) -> u32x8<S> {
        let columns = self.tiles(0, u.low + self.half_extent.x, u.high + self.half_extent.x);
        let first = (row * self.count.x + columns.low).to_int::<i32x8<S>>();
        let length = (columns.high - columns.low + 1.0).to_int::<i32x8<S>>();
        (first | (length << 16)).bitcast()
    }
}
