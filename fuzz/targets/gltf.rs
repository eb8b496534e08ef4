//! The reader goes by content, so this covers `.gltf` too.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| froxel_fuzz::load_and_play("input.glb", bytes));
