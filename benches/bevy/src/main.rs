//! Bevy's side of `cargo bench --bench versus`, which exports a scene to a folder and runs
//! `froxel-vs-bevy clusters|gpu-clusters|frames FOLDER COUNT`. The results go into the same folder.

mod clusters;
mod export;
mod frames;
mod gpu_clusters;

use std::path::Path;
use std::time::Instant;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [mode, folder, count] = &arguments[..] else {
        panic!("run `cargo bench --bench versus` in the project's root")
    };
    let (export, count) = (export::Export::read(Path::new(folder)), count.parse().unwrap());
    let result = match mode.as_str() {
        "clusters" => clusters::measure(&export, count),
        "gpu-clusters" => gpu_clusters::measure(&export, count),
        _ => frames::measure(&export, count),
    };
    std::fs::write(export.folder.join("result.json"), result.to_string()).unwrap();
}

fn median_ms(count: usize, mut work: impl FnMut()) -> f64 {
    let mut times: Vec<_> =
        std::iter::repeat_with(Instant::now).take(count).map(|start| (work(), start.elapsed()).1).collect();
    times.sort();
    times[count / 2].as_secs_f64() * 1e3
}
