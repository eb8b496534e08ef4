//! The fourth kind in the cluster lists: the boxes of smoke.
//!
//! The three offsets of each cluster are a layout that other programs read. So smoke has offsets of its own, after all the
//! other lists. It also has its own slices, fitted to it alone, since a pixel's ray walks through every one of them.

use super::clusters::{ClusterBuilder, ClusterError, ClusterGridUniform, Mobility, Volumes};
use crate::geometry::{Containment, OrientedBox, View, Volume};
use crate::scene::{Auto, Scene, Settings};
use glam::{UVec2, Vec4};
use std::ops::Range;

const GRID: [u32; 3] = [16, 8, 16];
const MAX_RUNS: usize = 4;

#[derive(Debug, Default)]
pub struct SmokeLists {
    builder: ClusterBuilder,
    /// None while no smoke is in view.
    layout: Option<SmokeLayout>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SmokeLayout {
    pub grid: ClusterGridUniform,
    /// The smoke in view lies in a few runs of depth, from near to far, and those share the slices of its light. So a
    /// cloud on the horizon takes none of them from the gap that lies between it and a candle's smoke.
    pub run_starts: Vec4,
    pub run_ends: Vec4,
    pub run_count: u32,
}

impl SmokeLists {
    /// The smoke is lit in a volume of these many columns and slices. A cell lights what lies up to the next cell, so each
    /// box is listed that much farther out.
    pub fn build(&mut self, scene: &Scene, view: &View, columns: UVec2, slices: u32) -> Result<(), ClusterError> {
        self.clear();
        let runs = runs_in_view(scene, view);
        let Some(last_run) = runs.last() else { return Ok(()) };
        let depths = runs[0].start..last_run.end;
        let slices_per_run = slices / runs.len() as u32;
        let mut volumes = Volumes::default();
        for smoke in scene.shown_smoke() {
            let farthest = depths_of(&smoke.volume, view).end;
            let reach_in =
                |run: &Range<f32>| cell_reach(view, columns, slices_per_run, run, farthest.clamp(run.start, run.end));
            // A cell of another run may be long enough to count the box as near, but lights none of it.
            let own_run = runs.iter().find(|run| farthest <= run.end).unwrap_or(last_run);
            let size = smoke.volume.size + 2.0 * reach_in(own_run);
            // Boxes are listed as decals are: in rising order.
            let pushed = volumes.decals.push(Some(Volume::Box(OrientedBox { size, ..smoke.volume })), Mobility::Still);
            pushed.map_err(|_| ClusterError::BadView)?;
        }
        let first_slice = depths.start.max(depths.end / 64.0);
        let settings = Settings {
            cluster_grid: GRID,
            cluster_first_slice: Auto::Fixed(first_slice),
            cluster_far: Auto::Fixed(depths.end),
            ..Settings::default()
        };
        let lists = self.builder.build(&mut volumes, view, &settings, depths.end)?;
        let grid = ClusterGridUniform::new(lists.grid(), view);
        let run = |number: usize| runs.get(number).unwrap_or(last_run);
        self.layout = Some(SmokeLayout {
            grid,
            run_starts: Vec4::from_array(std::array::from_fn(|number| run(number).start)),
            run_ends: Vec4::from_array(std::array::from_fn(|number| run(number).end)),
            run_count: runs.len() as u32,
        });
        Ok(())
    }

    pub fn clear(&mut self) {
        self.layout = None;
    }

    pub fn layout(&self) -> Option<SmokeLayout> {
        self.layout
    }

    /// Laid out as [`ClusterLists::words`](super::ClusterLists::words) is, with the smoke in the place of the decals.
    pub fn words(&self) -> &[u32] {
        if self.layout.is_some() { self.builder.lists().words() } else { &[] }
    }
}

fn depths_of(volume: &OrientedBox, view: &View) -> Range<f32> {
    let depths = volume.corners().map(|corner| view.depth_of(corner));
    depths.into_iter().fold(f32::MAX, f32::min)..depths.into_iter().fold(f32::MIN, f32::max)
}

fn runs_in_view(scene: &Scene, view: &View) -> Vec<Range<f32>> {
    let frustum = view.frustum();
    let is_in_view = |volume: &OrientedBox| frustum.classify(&Volume::Box(*volume).bounds()) != Containment::Outside;
    let seen_depths = |volume: OrientedBox| {
        let depths = depths_of(&volume, view);
        // A little to spare keeps the slices from collapsing onto a sheet that is seen head-on.
        let spare = 1e-3 * depths.end.abs();
        (depths.start - spare).max(view.near)..(depths.end + spare).min(view.far)
    };
    let boxes = scene.shown_smoke().map(|smoke| smoke.volume).filter(is_in_view);
    let mut all_depths: Vec<_> = boxes.map(seen_depths).filter(|depths| !depths.is_empty()).collect();
    all_depths.sort_by(|a, b| a.start.total_cmp(&b.start));

    let mut runs: Vec<Range<f32>> = Vec::new();
    for depths in all_depths {
        let has_all_runs = runs.len() == MAX_RUNS;
        match runs.last_mut() {
            // A gap that is short beside the run before it is not worth a run of its own.
            Some(run) if has_all_runs || depths.start - run.end < 2.0 * (run.end - run.start) => {
                run.end = run.end.max(depths.end);
            }
            _ => runs.push(depths),
        }
    }
    runs
}

/// No less than `reach` in shaders/smoke.wgsl, for any cell that is that near to a point at this depth.
fn cell_reach(view: &View, columns: UVec2, slices: u32, depths: &Range<f32>, depth: f32) -> f32 {
    let span = depths.end - depths.start;
    let slice = ((depth - depths.start) / span).sqrt() * slices as f32;
    let thickness = span * (2.0 * slice + 5.0) / (slices * slices) as f32;
    let width = 2.0 * view.half_extent / columns.as_vec2();
    if view.orthographic {
        return width.length() + thickness;
    }
    (depth + 2.0 * thickness) * width.length() + thickness * view.half_extent.extend(1.0).length()
}
