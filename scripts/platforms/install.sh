# shellcheck shell=bash
# Installs what a step needs, unless it is there already.

# Where the tools are installed.
cache=${FROXEL_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/froxel-platforms}

fail() {
    echo "$*" >&2
    exit 1
}

# debian PACKAGE...
debian() {
    command -v apt-get >/dev/null || fail "This step needs Debian's packages: $*"
    local package missing=() as_root=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    echo "Installing ${missing[*]}"
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >"$output/apt.log"
}

# conda_forge FOLDER PACKAGE... fills that folder of the cache, and fills it anew when the packages change.
conda_forge() {
    local folder=$cache/$1
    shift
    [ "$(cat "$folder/asked-for" 2>/dev/null)" != "$*" ] || return 0
    command -v micromamba >/dev/null || fail "This step needs micromamba on the PATH, to install from conda-forge: $*"

    echo "Installing $*"
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
    echo "$*" >"$folder/asked-for"
}

# Sets `mesa_26_driver` to the manifest of its software driver for Vulkan.
install_mesa_26() {
    conda_forge mesa 'mesa-lavapipe=26'
    # shellcheck disable=SC2034 # The caller reads it.
    mesa_26_driver=$cache/mesa/share/vulkan/icd.d/lvp_icd.x86_64.json
}

# Microsoft ships DXC 1.8.2502, the oldest that wgpu takes, in its ONNX runtime for Node.js. None of the rest is kept.
install_dxc() {
    local folder=$cache/dxc
    [ ! -f "$folder/dxcompiler.dll" ] || return 0
    command -v npm >/dev/null || debian npm

    echo "Installing DXC"
    mkdir -p "$folder/download"
    (cd "$folder/download" && npm pack --silent onnxruntime-node@1.31.1)
    tar -xzf "$folder"/download/*.tgz -C "$folder/download"
    mv "$folder"/download/package/bin/*/win32/x64/dxcompiler.dll "$folder"
    rm -r "$folder/download"
}
