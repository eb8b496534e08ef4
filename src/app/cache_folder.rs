//! Where the window keeps its compiled pipelines between runs.

use crate::gpu::Gpu;
use etcetera::BaseStrategy;
use std::path::PathBuf;

pub fn with_pipeline_cache(gpu: Gpu) -> Gpu {
    match cache_folder() {
        Some(folder) => gpu.with_pipeline_cache(&folder),
        None => gpu,
    }
}

/// The folder that `FROXEL_CACHE` names, or else one in the user's cache folder. None if that variable is `off`.
fn cache_folder() -> Option<PathBuf> {
    match std::env::var_os("FROXEL_CACHE") {
        Some(value) if value == "off" => None,
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => Some(etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir().join("froxel")),
    }
}
