//! Where the window keeps its compiled pipelines and any unsaved edits between runs.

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

/// The folder that `FROXEL_STATE` names, or else one in the user's state folder. Only Linux has such a folder, and on
/// other systems the one for data serves.
pub fn state_folder() -> PathBuf {
    let users = || {
        let folders = etcetera::base_strategy::choose_native_strategy().ok()?;
        Some(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("froxel"))
    };
    let named = std::env::var_os("FROXEL_STATE").filter(|folder| !folder.is_empty());
    named.map(PathBuf::from).or_else(users).unwrap_or_else(std::env::temp_dir)
}
