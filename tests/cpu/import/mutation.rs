//! Damages a file of each kind at random. It may be refused by name, or else must play as a valid scene.

use super::codecs::{basis_triangle, meshopt_triangle};
use super::support::*;
use crate::Dice;
use base64::prelude::*;
use froxel::import::LoadOptions;
use serde_json::Value;

const CASES: usize = 1000;
const NUMBERS: [&str; 14] =
    ["0", "1", "2", "3", "-1", "0.5", "255", "65536", "4294967295", "1e19", "1e38", "-1e38", "1e-40", "1e39"];

/// The glTF sample, with its buffer apart.
pub fn everything() -> Gltf {
    let mut json: Value = serde_json::from_str(include_str!("samples/everything.gltf")).unwrap();
    let bytes = BASE64_STANDARD.decode(json["buffers"].take()[0]["uri"].as_str().unwrap().split_once(',').unwrap().1);
    Gltf { json, bytes: bytes.unwrap() }
}

fn damage_bytes(bytes: &mut Vec<u8>, dice: &mut Dice) {
    let (place, other) = (dice.index(bytes.len()), dice.index(bytes.len()));
    match dice.index(8) {
        0 => bytes.truncate(place + 1),
        1 => _ = bytes.splice(place..place, bytes[other..].iter().take(40).copied().collect::<Vec<_>>()),
        2 | 3 => bytes[place] ^= 1 << dice.index(8),
        _ => bytes[place] = [0, 0x7f, 0x80, 0xff, bytes[other]][dice.index(5)],
    }
}

/// Most random bytes only break the syntax, so this mostly changes numbers and lines, which gets further.
fn damage_text(bytes: &mut Vec<u8>, dice: &mut Dice) {
    let from = dice.index(bytes.len());
    let span = |starts: fn(&u8) -> bool, goes_on: fn(&u8) -> bool| {
        let start = from + bytes[from..].iter().position(starts)?;
        Some(start..start + 1 + bytes[start + 1..].iter().take_while(|byte| goes_on(byte)).count())
    };
    let number = span(u8::is_ascii_digit, |byte| byte.is_ascii_digit() || *byte == b'.');
    match (dice.index(6), number, span(|&byte| byte == b'\n', |&byte| byte != b'\n')) {
        (0..4, Some(number), _) => _ = bytes.splice(number, NUMBERS[dice.index(NUMBERS.len())].bytes()),
        (4, _, Some(line)) => _ = bytes.splice(line, *b"\n"),
        _ => damage_bytes(bytes, dice),
    }
}

/// `damaged` writes what it likes, and returns the content for the file that is loaded.
fn survive(name: &str, mut damaged: impl FnMut(&Folder, &mut Dice) -> Vec<u8>) {
    let (folder, mut options, mut refused) = (Folder::with_samples(), LoadOptions::default(), 0);
    options.decoded_bytes_limit = Some(16 << 20);
    for case in 0..CASES {
        let mut dice = Dice::new(case as u64);
        let content = damaged(&folder, &mut dice);
        match folder.load_with(name, content, options) {
            Ok(loaded) => _ = posed(loaded.scene, dice.between(0.0, 2.0).into()),
            Err(message) => {
                assert!(message.contains(name), "case {case}: {message}");
                refused += 1;
            }
        }
    }
    assert!((CASES / 20..CASES * 19 / 20).contains(&refused), "{refused} were refused, so one path went untried");
}

fn some(damage: fn(&mut Vec<u8>, &mut Dice), mut bytes: Vec<u8>, dice: &mut Dice) -> Vec<u8> {
    (0..=dice.index(3)).for_each(|_| damage(&mut bytes, dice));
    bytes
}

#[test]
fn damaged_gltf_text() {
    survive("damaged.gltf", |folder, dice| some(damage_text, folder.read("everything.gltf"), dice));
}

#[test]
fn damaged_glb_files_and_codec_streams() {
    let basis =
        ["quadrants-etc1s.ktx2", "quadrants-uastc.ktx2"].map(|name| basis_triangle(&Folder::with_samples().read(name)));
    let models = [&[everything(), meshopt_triangle("KHR_meshopt_compression", 1, "TRIANGLES")][..], &basis].concat();
    survive("damaged.glb", |_, dice| {
        let model = models[dice.index(models.len())].clone();
        match dice.index(4) {
            0 => some(damage_bytes, model.glb(), dice),
            _ => Gltf { bytes: some(damage_bytes, model.bytes, dice), ..model }.glb(),
        }
    });
}

#[test]
fn damaged_obj_and_mtl() {
    survive("damaged.obj", |folder, dice| {
        folder.write("everything.mtl", some(damage_text, include_bytes!("samples/everything.mtl").into(), dice));
        some(damage_text, folder.read("everything.obj"), dice)
    });
}

#[test]
fn damaged_scene_files() {
    survive("damaged.toml", |folder, dice| some(damage_text, folder.read("everything.toml"), dice));
}

#[test]
fn damaged_vdb_files() {
    survive("damaged.toml", |folder, dice| {
        let sample = folder.read(["ramp.vdb", "ramp-half.vdb"][dice.index(2)]);
        folder.write("damaged.vdb", some(damage_bytes, sample, dice));
        b"version = 1\n[[volume]]\ngrid = 'damaged.vdb'".into()
    });
}
