# shellcheck shell=bash
# The steps for other operating systems and processors.

# use_rust VERSION TARGET... puts conda-forge's Rust on the PATH. A standard library fits only its own compiler.
use_rust() {
    local version=$1 target_name packages=()
    shift
    for target_name in x86_64-unknown-linux-gnu "$@"; do
        packages+=("rust-std-$target_name=$version")
    done
    # Its dependencies are a C compiler, which the machine has.
    conda_forge "rust-$version" --no-deps "rust=$version" "${packages[@]}"
    export PATH=$cache/rust-$version/bin:$PATH
    export CARGO_TARGET_DIR=$output/rust-$version
}

# Checks the library, the program, the tests, the benchmarks and the examples, and takes a warning as an error.
check_for() {
    use_rust 1.96.0 x86_64-pc-windows-msvc aarch64-apple-darwin
    local variable_suffix=${1//-/_}
    export "CC_$variable_suffix=true" "AR_$variable_suffix=$sources/empty-archive"
    cargo clippy --quiet --locked --all-targets --target "$1" -- -D warnings
}

step_windows() {
    check_for x86_64-pc-windows-msvc
    # Building with `static-dxc` downloads DXC, so this only shows that the feature reaches the crate that holds it.
    cargo tree --locked --target x86_64-pc-windows-msvc --features static-dxc --invert mach-dxcompiler-rs --depth 1 |
        grep wgpu-hal >/dev/null || fail "The feature static-dxc does not build DXC in."
}

step_macos() {
    check_for aarch64-apple-darwin
}

test_on_arm() {
    # `Vec::push_mut` became stable in 1.95, so this compiler has to be asked for it.
    RUSTC_BOOTSTRAP=1 cargo test --ignore-rust-version -Z profile-rustflags \
        --config 'profile.dev.package.froxel.rustflags=["-Zcrate-attr=feature(push_mut)"]' \
        --no-default-features --target aarch64-unknown-linux-gnu "$@"
}

step_neon() {
    debian qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    # The newest version whose standard library for ARM Linux could be had from conda-forge.
    use_rust 1.94.0 aarch64-unknown-linux-gnu
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu"

    # Cargo builds every dev-dependency for any test. These tests need none, so they get a manifest without them.
    mkdir -p "$output/neon"
    ln -sf "$PWD"/{assets,benches,docs,examples,shaders,src,tests,tools,README.md} "$output/neon"
    cp Cargo.lock "$output/neon"
    sed '/^\[dev-dependencies\]/,/^$/d' Cargo.toml >"$output/neon/Cargo.toml"
    cd "$output/neon" || exit
    # These show which path is taken. They are too short to be worth optimising.
    test_on_arm --lib --config profile.dev.package.froxel.opt-level=0 -- lanes:: | tee "$output/neon.log"
    # With debug assertions, the cluster builder's inlined kernels take minutes to optimise for ARM.
    test_on_arm --test cpu --config profile.dev.package.froxel.debug-assertions=false -- clusters:: spatial::

    local module
    for module in spatial visibility::clusters; do
        grep -q "^test $module::lanes::.*_runs_on_the_processors_own_vectors ... ok" "$output/neon.log" ||
            fail "No test showed that $module takes the NEON path."
    done
}

step_workflow() {
    conda_forge lint actionlint=1.7.12 shellcheck
    export PATH=$cache/lint/bin:$PATH
    actionlint .github/workflows/*.yml
    shellcheck --external-sources --check-sourced scripts/check-platforms
}
