# shellcheck shell=bash
# The steps that hand the shaders to other vendors' compilers.

# Writes the shaders' files, and enters the folder with those for one compiler.
export_shaders_for() {
    rm -rf "$output/shaders"
    FROXEL_EXPORT=$output/shaders cargo test --quiet --locked --lib render::interface::export -- --ignored >"$output/export.log" ||
        fail "$(cat "$output/export.log")"
    cd "$output/shaders/$1" || exit
}

step_tint() {
    debian chromium
    export_shaders_for tint
    cp "$sources/tint.html" .

    local flags=(
        --headless --no-first-run --user-data-dir="$PWD/profile" --enable-logging=stderr
        --disable-background-networking --disable-component-update --disable-sync --disable-quic
        --enable-unsafe-webgpu --enable-features=Vulkan
        --use-webgpu-adapter=swiftshader --use-vulkan=swiftshader --use-angle=swiftshader
    )
    # Chromium's sandbox refuses to start for root.
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
    in_background chromium "${flags[@]}" "file://$PWD/tint.html" >chromium.log 2>&1
    wait_until 600 "Chromium's verdict in $PWD/chromium.log" grep -q '"tint: finished' chromium.log

    sed -n 's/.*"tint: \(.*\)", source: .*/\1/p' chromium.log | grep -v '^finished'
    grep -q '"tint: finished: passed' chromium.log
}

# run_under_wine NAME ARGUMENT... builds and runs the Windows program NAME.c.
run_under_wine() {
    debian wine wine64 gcc-mingw-w64-x86-64-win32
    x86_64-w64-mingw32-gcc -Wall -Werror -o "$1.exe" "$sources/$1.c"

    # The overrides keep Wine from offering to download its .NET and its browser.
    export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
    unset DISPLAY
    # The first start sets Wine up, and says that it cannot run 32-bit programs.
    wineboot >wine.log 2>&1
    wine "$1.exe" "${@:2}"
}

step_dxc() {
    install_dxc
    export_shaders_for dxc
    run_under_wine dxc "Z:$cache/dxc/dxcompiler.dll"
}

step_fxc() {
    [ -f "${FROXEL_FXC:-}" ] || fail "FROXEL_FXC must name a d3dcompiler_47.dll from Windows 10 or later."
    local library
    library=$(realpath "$FROXEL_FXC")
    export_shaders_for dxc
    cp "$library" fxc.dll

    # FXC has no libraries and stops at shader model 5.1. It also wants every resource in a register of its own.
    sed -i -e '/ lib_/d' -e 's/_6_0$/_5_1/' list.txt
    perl -pi -e 's/register\(([tbus])\d+(, space\d+)?\)/"register(${1}0, space" . ++$count . ")"/ge' ./*.hlsl
    run_under_wine fxc
}

step_amd() {
    debian mesa-vulkan-drivers libvulkan-dev gcc
    export_shaders_for radv
    gcc -Wall -Werror -o radv "$sources/radv.c" -lvulkan

    use_debians_driver radeon
    local family status=0
    # The Radeon RX 580 and the RX 6800. For the RX 7900, gfx1100, Mesa 22 uses only half of the vector registers.
    for family in ${RADV_FORCE_FAMILY:-polaris10 navi21}; do
        printf '\n%s\n' "$family"
        RADV_FORCE_FAMILY=$family RADV_DEBUG=nocache ./radv || status=1
    done
    return "$status"
}
