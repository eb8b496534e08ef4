# Tests on the three systems, and for a tag such as v0.2.0 drafts a release with their programs.
# The runners have no graphics card: Linux draws with lavapipe, Windows with WARP, and macOS with a virtual Metal device.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_TERM_COLOR: always
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  test:
    name: Test on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, features: app }
          - { os: macos-15, features: app }
          - { os: windows-2025, features: static-dxc }
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: scripts/prepare adapter x11 test-display
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets --features ${{ matrix.features }} -- -D warnings
      - run: cargo test --locked --no-fail-fast --features ${{ matrix.features }}
      - name: The long forms of the tests
        if: ${{ !cancelled() && runner.os == 'Linux' }}
        run: cargo test --locked --features ${{ matrix.features }} at_length -- --ignored
      - name: Self-test
        if: ${{ !cancelled() }}
        run: target/debug/froxel selftest --report target/selftest.json
      - name: Self-test with FXC, which a plain `cargo run` uses
        if: ${{ !cancelled() && runner.os == 'Windows' }}
        run: target/debug/froxel selftest --report target/selftest-fxc.json
        env:
          WGPU_BACKEND: dx12
          WGPU_DX12_COMPILER: fxc
      - name: Keep the reports, and the pictures that differed
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.os }}
          path: |
            target/selftest*.json
            target/tmp/*.png

  build:
    name: Build for ${{ matrix.target }}
    if: startsWith(github.ref, 'refs/tags/')
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          # The older Ubuntu, so that the program runs with an older C library too.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, features: app }
          - { os: macos-15, target: aarch64-apple-darwin, features: app }
          # With the C runtime linked in, the program needs no Visual C++ Redistributable.
          - { os: windows-2025, target: x86_64-pc-windows-msvc, features: static-dxc, rustflags: -C target-feature=+crt-static }
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: cargo build --locked --release --target "$TARGET" --features ${{ matrix.features }}
      - name: Pack the program with its manual
        run: |
          name=froxel-${GITHUB_REF_NAME//\//-}-$TARGET
          mkdir dist "$name"
          cp -R README.md docs "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/froxel.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/release/froxel" "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi
          "$name/froxel" --version
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  release:
    name: Draft the release
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: program-*
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
