//! `froxel audit`.

use crate::support::*;
use serde_json::Value;
use std::fmt::Write;

const LAMP_COUNT: u64 = 2000;
/// These lamps are like the rest, but for their range.
const CULPRITS: [u64; 6] = [417, 622, 831, 1024, 1233, 1418];

fn field_of_lamps() -> String {
    let mut text = "version = 1\ncamera = { position = [0, 14, 26], look_at = [0, 0, 0] }
        [[object]]\nshape = 'plane'\nscale = 60\n[[decal]]\nname = 'stain'\nrotation = [-90, 0, 0]\nsize = 6\n"
        .to_owned();
    for lamp in 0..LAMP_COUNT {
        let [x, z] = [(lamp % 50) as f32 - 25.0, (lamp / 50) as f32 - 20.0];
        let range = if CULPRITS.contains(&lamp) { 150.0 } else { 1.6 };
        writeln!(text, "[[light]]\nname = 'lamp {lamp}'\nposition = [{x}, 0.5, {z}]\nintensity = 0.3\nrange = {range}")
            .unwrap();
    }
    text
}

fn evaluations(report: &Value) -> u64 {
    report["lights"].as_array().unwrap().iter().map(|light| light["pixels"].as_u64().unwrap()).sum()
}

#[test]
fn six_long_ranges_among_2000_lamps_rank_first_and_the_fix_keeps_the_picture() {
    let folder = Folder::new();
    folder.write("scene.toml", field_of_lamps());
    let table = folder.succeed("audit scene.toml --size 640x360 --report before.json --fix fixed.toml");
    let report = folder.json("before.json");
    let lights = report["lights"].as_array().unwrap();
    let mut worst: Vec<_> = lights[..6].iter().map(|light| light["index"].as_u64().unwrap()).collect();
    worst.sort_unstable();
    assert_eq!(worst, CULPRITS, "{table}");
    assert!(table.contains("lamp 417") && table.contains("stain"), "{table}");
    for share in ["share_of_cost", "share_of_light"] {
        let sum: f64 = lights.iter().map(|light| light[share].as_f64().unwrap()).sum();
        assert!((sum - 1.0).abs() < 1e-6, "{share}: {sum}");
    }
    let decal = &report["decals"][0];
    assert!(
        decal["pixels_reached"].as_u64() > Some(500) && decal["pixels"].as_u64() >= decal["pixels_reached"].as_u64()
    );

    folder.succeed("audit fixed.toml --size 640x360 --report after.json");
    let saved = evaluations(&report) - evaluations(&folder.json("after.json"));
    let culprits_pixels = 6 * lights[0]["pixels"].as_u64().unwrap();
    assert!(saved > culprits_pixels * 3 / 4, "{saved} of {culprits_pixels}");

    let [before, after] = ["scene", "fixed"].map(|name| {
        folder.succeed(&format!("capture {name}.toml --size 640x360 -o {name}.png"));
        image::load_from_memory(&folder.read(&format!("{name}.png"))).unwrap().into_rgb8().into_raw()
    });
    let change: f64 = before.iter().zip(&after).map(|(before, after)| f64::from(before.abs_diff(*after))).sum();
    let mean_steps = change / before.len() as f64;
    println!("{table}mean change: {mean_steps}");
    assert!(mean_steps < 1.0, "{mean_steps}");
}

#[test]
fn a_fix_that_is_no_scene_file_is_refused() {
    let folder = Folder::with_scene();
    let run = folder.run("audit scene.toml --fix model.glb");
    assert!(run.status == 2 && run.stderr.contains("model.glb"), "{}", run.stderr);
    assert!(!folder.path().join("model.glb").exists());
}
