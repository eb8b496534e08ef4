//! Writes the shaders as files, for the compilers that `scripts/check-platforms` runs.

mod dxc;
mod main_pipelines;
mod radv;
mod tint;
mod variants;

use std::path::PathBuf;

#[test]
#[ignore = "scripts/check-platforms runs it"]
fn write_shaders_for_other_compilers() {
    let folder = PathBuf::from(std::env::var_os("FROXEL_EXPORT").expect("FROXEL_EXPORT names the folder to write to"));
    let subfolder = |name| {
        std::fs::create_dir_all(folder.join(name)).unwrap();
        folder.join(name)
    };
    let sources = variants::sources();
    dxc::write(&subfolder("dxc"), &sources);
    tint::write(&subfolder("tint"), &sources);
    radv::write(&subfolder("radv"), &main_pipelines::all());
}
