//! `clusters`.

use super::args::Common;
use super::console::{print, warn_of_unused_report};
use super::failure::Failure;
use super::open::open;
use super::outputs::Outputs;
use crate::capture::{Summary, write_whole};
use crate::gpu::Gpu;
use crate::render::Renderer;
use crate::scene::{Camera, ListBuilder};
use crate::visibility::{ClusterBuilder, ClusterLists, LiveScene, VolumeKind};
use crate::workbench::Opened;
use std::path::Path;
use std::time::Instant;

/// The last of several builds, and the times of all.
struct Built {
    lists: ClusterLists,
    time: Summary,
    threads: usize,
}

pub fn run(common: &Common, output: &Path, frames: u32) -> Result<(), Failure> {
    warn_of_unused_report(common)?;
    let mut outputs = Outputs::with_stdout();
    outputs.add(output)?;
    let Opened { live, camera, record, .. } = open(common)?;
    outputs.prepare(&record.files())?;
    let probes_by_size = live.probes_by_size().to_vec();
    let Built { lists, time, threads } = match live.scene().settings.cluster_builder {
        ListBuilder::Cpu => build_on_cpu(common, live, camera, frames)?,
        ListBuilder::Gpu => build_on_gpu(common, live, camera, frames)?,
    };

    let file = ListsFile {
        size: common.headless_size().to_array(),
        time: common.seconds_at(frames.saturating_sub(1)),
        grid: lists.grid().size(),
        slice_depths: lists.grid().slice_depths(),
        build_ms: time.median_ms,
        build_p99_ms: time.p99_ms,
        threads,
        lights: sorted_lists(&lists, VolumeKind::Light, |light| light),
        decals: sorted_lists(&lists, VolumeKind::Decal, |decal| decal),
        probes: sorted_lists(&lists, VolumeKind::Probe, |listed| probes_by_size[listed as usize]),
    };
    write_whole(output, &serde_json::to_vec(&file).map_err(|error| Failure::BadInput(error.to_string()))?)?;
    let Summary { median_ms, p99_ms } = time;
    let pairs = lists.total_pairs();
    print(&format!(
        "{pairs} entries; median {median_ms:.3} ms, p99 {p99_ms:.3} ms; frames: {frames}, threads: {threads}\n"
    ))
}

fn build_on_cpu(common: &Common, mut live: LiveScene, camera: Option<Camera>, frames: u32) -> Result<Built, Failure> {
    let settings = live.scene().settings;
    let mut builder = ClusterBuilder::default();
    let time = time_builds(common, frames, |seconds| {
        live.set_time(seconds);
        let view = live.view_from(&camera.unwrap_or_else(|| live.scene().camera_at(seconds)), common.headless_size());
        let start = Instant::now();
        live.build_clusters(&mut builder, &view, &settings)?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    })?;
    Ok(Built { lists: builder.lists().clone(), time, threads: builder.threads_used() })
}

/// The times run from the upload of the moved lights to the end of the GPU's work.
fn build_on_gpu(common: &Common, live: LiveScene, camera: Option<Camera>, frames: u32) -> Result<Built, Failure> {
    let mut renderer = Renderer::with_live_scene(&Gpu::new(common.adapter.as_deref())?, live)?;
    renderer.set_camera(camera);
    let time = time_builds(common, frames, |seconds| {
        renderer.set_time(seconds);
        let start = Instant::now();
        renderer.build_cluster_lists(common.headless_size())?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    })?;
    Ok(Built { lists: renderer.read_cluster_lists()?, time, threads: 1 })
}

/// `timed_build` is given a moment, and returns milliseconds.
fn time_builds(
    common: &Common,
    frames: u32,
    mut timed_build: impl FnMut(f64) -> Result<f64, Failure>,
) -> Result<Summary, Failure> {
    // The first build makes the trees or the pipelines, which is part of loading.
    timed_build(common.time)?;
    let times = (0..frames).map(|frame| timed_build(common.seconds_at(frame))).collect::<Result<Vec<_>, _>>()?;
    Ok(Summary::of(times).unwrap_or(Summary { median_ms: 0.0, p99_ms: 0.0 }))
}

/// For each cluster, the volumes of one kind by their numbers in the scene, in rising order.
fn sorted_lists(lists: &ClusterLists, kind: VolumeKind, number_in_scene: impl Fn(u32) -> u32) -> Vec<Vec<u32>> {
    let sorted = |cluster| {
        let mut list: Vec<_> = lists.list(cluster, kind).iter().map(|&listed| number_in_scene(listed)).collect();
        list.sort_unstable();
        list
    };
    (0..lists.grid().cluster_count()).map(sorted).collect()
}

#[derive(serde::Serialize)]
struct ListsFile<'a> {
    size: [u32; 2],
    time: f64,
    grid: [u32; 3],
    slice_depths: &'a [f32],
    build_ms: f64,
    build_p99_ms: f64,
    threads: usize,
    lights: Vec<Vec<u32>>,
    decals: Vec<Vec<u32>>,
    probes: Vec<Vec<u32>>,
}
