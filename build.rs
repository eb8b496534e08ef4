//! Gives the main thread on Windows the stack that it has on Linux and macOS.
//!
//! Windows gives it 1 MiB. Linking and compiling shaders recurse deeply, and overflow that in an unoptimised build.

use std::env;

const STACK_BYTES: u32 = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("windows") {
        return;
    }
    if env::var("CARGO_CFG_TARGET_ENV").as_deref() == Ok("msvc") {
        println!("cargo::rustc-link-arg=/STACK:{STACK_BYTES}");
    } else {
        println!("cargo::rustc-link-arg=-Wl,--stack,{STACK_BYTES}");
    }
}
