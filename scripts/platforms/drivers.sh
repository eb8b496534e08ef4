# shellcheck shell=bash
# The steps that run the program on other drivers, and under Wayland.

# Sets `froxel` to the program's path. FROXEL names one that is built already.
build_froxel() {
    if [ -z "${FROXEL:-}" ]; then
        # With an example, the dependencies get the features that they have for the tests, and are not built twice.
        cargo build --quiet --locked --bin froxel --example spatial
    fi
    froxel=$(realpath "${FROXEL:-$target/debug/froxel}")
}

# use_vulkan_driver MANIFEST hides all other drivers.
use_vulkan_driver() {
    [ -f "$1" ] || fail "There is no Vulkan driver at $1."
    export WGPU_BACKEND=vulkan VK_ICD_FILENAMES=$1 VK_DRIVER_FILES=$1
}

# Beside a 32-bit Mesa, the name of each driver's file ends with its architecture.
use_debians_driver() {
    local stem=/usr/share/vulkan/icd.d/$1_icd
    if [ -f "$stem.x86_64.json" ]; then use_vulkan_driver "$stem.x86_64.json"; else use_vulkan_driver "$stem.json"; fi
}

use_debians_mesa() {
    debian libvulkan1 mesa-vulkan-drivers
    use_debians_driver lvp
}

use_mesa_26() {
    debian libvulkan1
    install_mesa_26
    use_vulkan_driver "$mesa_26_driver"
}

# selftest NAME ADAPTER runs it, and leaves its report in the output folder.
selftest() {
    printf '\n%s\n' "$1"
    "$froxel" selftest --adapter "$2" --report "$output/selftest-$1.json"
}

step_drivers() {
    debian chromium libegl1 libegl-mesa0 libgl1-mesa-dri
    build_froxel
    local failed=()

    use_debians_mesa
    selftest debian-mesa llvmpipe || failed+=(debian-mesa)
    use_mesa_26
    selftest mesa-26 llvmpipe || failed+=(mesa-26)
    use_vulkan_driver /usr/lib/chromium/vk_swiftshader_icd.json
    selftest swiftshader swiftshader || failed+=(swiftshader)
    WGPU_BACKEND=gl LIBGL_ALWAYS_SOFTWARE=1 selftest opengl llvmpipe || failed+=(opengl)

    [ ${#failed[@]} = 0 ] || fail "The self-test failed on: ${failed[*]}"
}

# validated_selftest NAME MANIFEST_FOLDER MUTED_MESSAGE fails on any message of the layer's, other than information.
validated_selftest() {
    local log=$output/$1.log
    rm -f "$log"
    cat >"$output/vk_layer_settings.txt" <<END
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = $log
khronos_validation.report_flags = error,warn,perf,info
khronos_validation.message_id_filter = $3
END
    VK_LAYER_PATH=$2 VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LAYER_SETTINGS_PATH=$output selftest "$1" llvmpipe

    # The layer greets through the same channel as its errors, so this shows that they would be seen.
    grep -q 'Khronos Validation Layer Active' "$log" || fail "The validation layer was not loaded."
    grep -q SYNCHRONIZATION_VALIDATION "$log" || fail "The validation layer did not check synchronization."
    if grep -E -A 2 'Validation (Error|Warning|Performance)' "$log"; then
        fail "The validation layer has messages, in $log."
    fi
    echo "The validation layer is silent."
}

step_validation() {
    debian vulkan-validationlayers
    conda_forge validation vulkan-validation-layers=1.4.341
    use_mesa_26
    build_froxel
    # Otherwise wgpu would configure the layer too, in a debug build.
    export WGPU_VALIDATION=0

    # Debian's layer has nothing muted. The cache would let it skip the shaders that it has seen.
    VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT \
        VK_LAYER_DISABLES=VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT \
        validated_selftest debian-layer /usr/share/vulkan/explicit_layer.d ""

    # conda-forge's manifest names its library without a folder.
    mkdir -p "$output/layer"
    sed "s|\"libVkLayer|\"$cache/validation/lib/libVkLayer|" \
        "$cache/validation/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json" >"$output/layer/validation.json"
    # This newer layer objects that naga gives a local variable's type the layout that it has in a buffer. wgpu mutes
    # that one message too: https://github.com/gfx-rs/wgpu/issues/7696
    VK_LAYER_VALIDATE_SYNC=1 VK_LAYER_CHECK_SHADERS_CACHING=0 \
        validated_selftest new-layer "$output/layer" VUID-StandaloneSpirv-None-10684
}

screen_shows_capture() {
    rm -f wayland-screenshot*.png
    weston-screenshooter
    /usr/bin/python3 "$sources/shows.py" wayland-screenshot*.png expected.png >verdict.txt 2>&1
}

step_wayland() {
    debian weston python3-pil
    # conda-forge's Mesa has no Wayland surfaces.
    use_debians_mesa
    build_froxel
    cargo test --quiet --locked --test frames window::wayland -- --ignored
    rm -rf "$output/wayland"
    mkdir "$output/wayland"
    cd "$output/wayland" || exit

    local scene=(thousand-lights --size 800x600 --set pause=true --set render_scale=1 --set msaa=1 --set panel=none)
    "$froxel" capture "${scene[@]}" -o expected.png

    # A socket's path must be short, which the output folder's may not be.
    XDG_RUNTIME_DIR=$(mktemp -d)
    export XDG_RUNTIME_DIR WAYLAND_DISPLAY=froxel
    unset DISPLAY
    in_background weston --no-config --backend=headless-backend.so --use-pixman --debug \
        --width=1200 --height=900 --socket="$WAYLAND_DISPLAY" >weston.log 2>&1
    wait_until 30 "Weston to start" test -S "$XDG_RUNTIME_DIR/$WAYLAND_DISPLAY"
    in_background "$froxel" "${scene[@]}" 2>froxel.log
    wait_until 120 "the screen to show $PWD/expected.png" screen_shows_capture
    cat verdict.txt
    rm -r "$XDG_RUNTIME_DIR"
}
