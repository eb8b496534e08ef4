//! Volumes and their OpenVDB files. OpenVDB 13 wrote the samples: a ramp of 16 by 8 by 8 voxels at negative coordinates,
//! with a tile of 0.5 beside it. `ramp.vdb` has an empty `temperature` grid first, and `ramp-half.vdb` has half floats.

use super::support::*;
use froxel::glam::{UVec3, Vec3};
use froxel::import::{self, LoadOptions, Loaded};

fn with_grid(content: &[u8]) -> Result<Loaded, String> {
    let folder = Folder::new();
    folder.write("smoke.vdb", content);
    folder.load("scene.toml", "version = 1\n[[volume]]\ngrid = 'smoke.vdb'")
}

fn ramp() -> Vec<u8> {
    Folder::with_samples().read("ramp.vdb")
}

fn position_of(bytes: &[u8], text: &[u8]) -> usize {
    bytes.windows(text.len()).position(|window| window == text).unwrap()
}

#[test]
fn every_voxel_and_tile_is_read_in_its_place() {
    let folder = Folder::with_samples();
    for name in ["ramp.vdb", "ramp-half.vdb"] {
        let grid = import::load_grid(&folder.path(name)).unwrap();
        assert_eq!(grid.size(), UVec3::new(24, 8, 8));
        for number in 0..24 * 8 * 8 {
            let voxel = UVec3::new(number % 24, number / 24 % 8, number / (24 * 8));
            let expected = if voxel.x < 16 { (voxel.dot(UVec3::new(1, 2, 4)) + 1) as f32 / 64.0 } else { 0.5 };
            assert_eq!(grid.value(voxel), expected, "{name} at {voxel}");
        }
    }
}

#[test]
fn volumes_share_a_file_and_each_seed_has_its_own_grid() {
    let grids = ["'ramp.vdb'", "'./ramp.vdb'", "'cloud'", "'cloud'\nseed = 1"];
    let volumes = grids.map(|grid| format!("[[volume]]\ngrid = {grid}\n")).concat();
    let text = format!("version = 1\n{volumes}[[volume]]\ndensity = 3\ncolor = [1, 0, 0]");
    let scene = clean(Folder::with_samples().load("scene.toml", text));

    let [file, same_file, cloud, other_cloud] = [0, 1, 2, 3].map(|index| scene.smoke[index].grid.unwrap());
    assert_eq!(file, same_file);
    assert_ne!(cloud, other_cloud);
    let uniform = scene.smoke[4];
    assert_eq!((uniform.grid, uniform.density, uniform.color), (None, 3.0, Vec3::X));
}

#[test]
fn a_wrong_volume_is_refused_with_its_reason() {
    let load = |keys: &str| Folder::new().load("scene.toml", format!("version = 1\n[[volume]]\n{keys}"));
    assert_refused(load("density = -1"), "its density must be from 0");
    assert_refused(load("color = [2, 0, 0]"), "from 0 to 1");
    assert_refused(load("seed = 'x'"), "seed");
    assert_refused(load("grid = 'clowd'"), "or an OpenVDB file");
    assert_refused(load("grid = 'missing.vdb'"), "missing.vdb");
    assert_refused(load(&"[[volume]]\n".repeat(512)), "513 volumes");
}

#[test]
fn a_broken_file_is_refused_with_its_reason() {
    assert_refused(with_grid(b""), "not an OpenVDB file");
    assert_refused(with_grid(&png(&[[0; 4]])), "not an OpenVDB file");
    for length in (9..ramp().len()).step_by(97) {
        assert_refused(with_grid(&ramp()[..length]), "smoke.vdb");
    }
    let mut old = ramp();
    old[8] = 200;
    assert_refused(with_grid(&old), "version 200");

    let mut unnamed = ramp();
    let name = position_of(&unnamed, b"density");
    unnamed[name] = b't';
    assert_refused(with_grid(&unnamed), "and has `temperature` (Tree_float_5_4_3), `tensity`");
}

/// Each bit of the upper node's second mask makes a tile of 128 voxels a side active.
#[test]
fn a_grid_that_is_too_large_is_refused_before_it_is_decoded() {
    let mut huge = ramp();
    let corner_of_node = [-4096_i32, 0, 0].map(i32::to_le_bytes).concat();
    let tile_mask = position_of(&huge, &corner_of_node) + corner_of_node.len() + 4096;
    huge[tile_mask..][..100].fill(0xff);
    assert_refused(with_grid(&huge), "save it with larger voxels");

    let mut options = LoadOptions::default();
    options.decoded_bytes_limit = Some(10_000);
    let text = "version = 1\n[[volume]]\ngrid = 'ramp.vdb'";
    assert_refused(Folder::with_samples().load_with("scene.toml", text, options), "ramp.vdb");
}
