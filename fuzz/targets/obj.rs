//! The input is a model and then, from the first `newmtl`, its library.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (model, library) = bytes.split_at(bytes.windows(6).position(|word| word == b"newmtl").unwrap_or(bytes.len()));
    froxel_fuzz::write("input.mtl", library);
    froxel_fuzz::load_and_play("input.obj", model);
});
