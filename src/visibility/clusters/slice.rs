//! The rasterizer: for one depth slice, finds the tiles that each volume covers.
//!
//! A row of tiles within a slice is convex, and so is every volume. What the two share is therefore in one piece: a
//! volume covers one unbroken *run* of tiles in each row, and only the run's two ends have to be found.
//!
//! ```text
//!          0   1   2   3   4   5
//!        ┌───┬───┬───┬───┬───┬───┐
//!  row 0 │   │   │ # │ # │   │   │     tiles 2..4
//!        ├───┼───┼───┼───┼───┼───┤
//!  row 1 │   │ # │ # │ # │ # │   │     tiles 7..11
//!        ├───┼───┼───┼───┼───┼───┤
//!  row 2 │   │   │ # │ # │ # │   │     tiles 14..17
//!        └───┴───┴───┴───┴───┴───┘
//! ```
//!
//! For each shape, the job collects the volumes that were binned in its slice. Then, for eight of them at a time, it
//! finds their outlines on the screen, and steps down the rows that those reach.

use super::boxes::Boxes;
use super::cones::Cones;
use super::grid::ClusterGrid;
use super::lanes::{Kernel, LANES, LaneList, dispatch, first_lanes};
use super::lists::{SlicePart, VolumeKind};
use super::outline::{Interval, Outline};
use super::runs::SliceRuns;
use super::shapes::Shapes;
use super::sift::SiftJob;
use super::spheres::Spheres;
use super::tally::PairTally;
use super::threading::current_thread;
use super::tiling::Tiling;
use super::volumes::{ShapeKind, Volumes};
use crate::geometry::View;
use crate::scene::{ClusterMethod, Settings};
use fearless_simd::{prelude::*, u32x8};
use std::time::Instant;

/// Volumes are loaded this many batches of eight at a time, so that their cache misses overlap.
const BATCHES_PER_LOAD: usize = 8;

/// What every slice's job reads.
pub struct SliceInput<'a> {
    pub volumes: &'a Volumes,
    pub in_view: &'a [SiftJob],
    pub view: &'a View,
    pub grid: &'a ClusterGrid,
    pub settings: &'a Settings,
    pub tally: &'a PairTally,
}

/// Which thread ran a job, and from when to when.
#[derive(Clone, Copy, Debug)]
pub struct JobTime {
    pub thread: usize,
    pub start: Instant,
    pub end: Instant,
}

/// The work and the memory of one slice. Slices share nothing that they write, so each may have its own thread.
#[derive(Clone, Debug, Default)]
pub struct SliceJob {
    /// The slice's near and far depth; None for a slice that is out of view.
    depths: Option<[f32; 2]>,
    /// The volumes, of the kind and shape being rasterized, that reach into the slice.
    selected: LaneList<u32>,
    runs: SliceRuns,
    last_time: Option<JobTime>,
}

/// Rasterizes the volumes of one kind and shape. Each shape has a kernel of its own, because one kernel for all three
/// takes minutes to compile.
struct Rasterize<'a, const SHAPE: u8> {
    job: &'a mut SliceJob,
    input: &'a SliceInput<'a>,
    kind: VolumeKind,
}

const SPHERES: u8 = ShapeKind::Sphere as u8;
const CONES: u8 = ShapeKind::Cone as u8;
const BOXES: u8 = ShapeKind::Box as u8;

impl<const SHAPE: u8> Kernel for Rasterize<'_, SHAPE> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { job, input, kind } = self;
        if const { SHAPE == SPHERES } {
            job.rasterize::<S, Spheres<S>>(simd, input, kind);
        } else if const { SHAPE == CONES } {
            job.rasterize::<S, Cones<S>>(simd, input, kind);
        } else {
            job.rasterize::<S, Boxes<S>>(simd, input, kind);
        }
    }
}

impl SliceJob {
    /// Finds the runs of slice number `slice`, and counts the list entries that they will make.
    pub fn run(&mut self, slice: usize, input: &SliceInput) {
        let start = Instant::now();
        self.depths = input.grid.padded_slice(slice, input.view);
        self.runs.clear();
        for kind in VolumeKind::ALL {
            for shape in ShapeKind::ALL {
                self.select(input, slice, kind, shape);
                if self.selected.len() == 0 || input.tally.is_past_limit() {
                    continue;
                }
                let allow_simd = input.settings.cluster_simd;
                match shape {
                    ShapeKind::Sphere => dispatch(allow_simd, Rasterize::<SPHERES> { job: self, input, kind }),
                    ShapeKind::Cone => dispatch(allow_simd, Rasterize::<CONES> { job: self, input, kind }),
                    ShapeKind::Box => dispatch(allow_simd, Rasterize::<BOXES> { job: self, input, kind }),
                }
            }
        }
        self.runs.count(input.grid.tile_count(), input.tally);
        let thread = current_thread();
        self.last_time = Some(JobTime { thread, start, end: Instant::now() });
    }

    /// Writes the lists that the last [`SliceJob::run`] found into this slice's part of the final array.
    pub fn pack(&mut self, part: SlicePart) {
        self.runs.pack(part);
    }

    pub fn runs(&self) -> &SliceRuns {
        &self.runs
    }

    /// None until the job has run.
    pub fn last_time(&self) -> Option<JobTime> {
        self.last_time
    }

    #[inline(always)]
    fn rasterize<S: Simd, T: Shapes<S>>(&mut self, simd: S, input: &SliceInput, kind: VolumeKind) {
        let Some([near, far]) = self.depths else { return };
        let view = input.view;
        let runs = self.runs.of_mut(kind);
        let tiling = Tiling::new(view, input.grid);
        let [screen_u, screen_v] = tiling.padded_screen(simd);
        // The plain method gives a volume the same rectangle in every slice that selects it, and clips nothing.
        let is_tight = input.settings.cluster_method == ClusterMethod::Tight;
        let depths = if is_tight {
            Interval::splat(simd, near, far)
        } else {
            Interval::splat(simd, view.near.min(near), f32::MAX)
        };
        let mut outline = Outline::new(simd, view.orthographic, tiling.tile_area());

        let mut loaded = [None; BATCHES_PER_LOAD];
        for (batch, start) in (0..self.selected.len()).step_by(LANES).enumerate() {
            if batch % BATCHES_PER_LOAD == 0 {
                for (shapes, start) in loaded.iter_mut().zip((start..self.selected.len()).step_by(LANES)) {
                    *shapes = Some(T::load(simd, input.volumes.of(kind), self.selected.lanes(start), view));
                }
            }
            let Some(shapes) = &loaded[batch % BATCHES_PER_LOAD] else { break };
            let ids = self.selected.lanes(start);
            let mut bounds = shapes.bounds();
            bounds.depth = bounds.depth.intersection(depths);
            outline.reset(bounds, screen_u, screen_v);
            let row_setup = if is_tight { Some(shapes.clip_outline(simd, &mut outline)) } else { None };

            // A lane is active if it holds a volume, not padding, and something is left of that volume's rectangle.
            let rows = tiling.rows(outline.v());
            let is_active = first_lanes(simd, self.selected.len() - start)
                & outline.v().low.simd_le(outline.v().high)
                & outline.u().low.simd_le(outline.u().high);

            // Each lane starts at its own first row, so that none waits for the rows of another.
            let mut row = rows.low;
            while (is_active & row.simd_le(rows.high)).any_true() {
                let span = match row_setup {
                    Some(setup) => shapes.row_span(setup, &outline, tiling.row_extent(row)),
                    None => outline.u(),
                };
                let has_run = is_active & row.simd_le(rows.high) & span.low.simd_le(span.high);
                runs.add_row(u32x8::load_array_ref(simd, ids), tiling.run(row, span), has_run);
                row += 1.0;
            }
            runs.end_batch(ids);
            if runs.has_passed_limit(input.tally) {
                return;
            }
        }
    }

    /// Fills `selected` with the volumes of one kind and shape that reach into the slice.
    fn select(&mut self, input: &SliceInput, slice: usize, kind: VolumeKind, shape: ShapeKind) {
        self.selected.clear();
        for job in input.in_view.iter().filter(|job| job.kind() == kind) {
            self.selected.extend(job.binned(shape, slice));
        }
        self.selected.pad();
    }
}
