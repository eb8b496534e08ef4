//! What every target does with its input.

use froxel::import::{self, LoadOptions};
use froxel::visibility::LiveScene;
use std::path::PathBuf;
use std::sync::LazyLock;

/// A copy of the sample files, for inputs to name.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::temp_dir().join(format!("froxel-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cpu/import/samples")).unwrap().flatten() {
        std::fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
    }
    folder
});

pub fn write(name: &str, bytes: &[u8]) {
    std::fs::write(FOLDER.join(name), bytes).unwrap();
}

/// A file may be refused. One that is not must stay a valid scene at every moment.
pub fn load_and_play(name: &str, bytes: &[u8]) {
    write(name, bytes);
    let mut options = LoadOptions::default();
    // Far below the fuzzer's own limits, so that it reports whatever escapes the budget.
    options.decoded_bytes_limit = Some(16 << 20);
    let Ok(import::Loaded { mut scene, .. }) = import::load(&FOLDER.join(name), options) else { return };
    (scene.settings.scatter_lights, scene.settings.scatter_decals, scene.settings.scatter_probes) = (0, 0, 0);
    let Ok(mut live) = LiveScene::new(scene, 0.0) else { return };
    for seconds in [0.3, 1.7] {
        live.set_time(seconds);
        live.scene().validate().unwrap();
    }
}
