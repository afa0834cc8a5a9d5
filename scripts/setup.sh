# Sourced by the other scripts: installs what the build needs, and builds in build/.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
cores=$(nproc)

packages=(g++ cmake make ninja-build libboost-dev libboost-context-dev libhwy-dev libtbb-dev libopenblas-dev
    liblapacke-dev libfftw3-dev libpng-dev libjpeg-dev libgtest-dev libgmock-dev libdlpack-dev
    libopenmpi-dev openmpi-bin)
# On x86-64 the vector maths functions come with glibc.
if [[ $(uname -m) == aarch64 ]]; then packages+=(libsleef-dev); fi

# Installs those of the named packages that are missing. If none is, it needs no password and no network.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so install your system's equivalents of: $*" >&2
        return
    fi
    for package in "$@"; do
        if ! dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then return; fi

    echo "Installing ${missing[*]}"
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "sudo is missing. As root, run: apt-get update && apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    # One unreachable third-party source fails the update, yet leaves the system's own lists usable.
    "${as_root[@]}" apt-get update || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
}

# build_target TARGET [CMAKE_OPTION...]
build_target() {
    install_packages "${packages[@]}"
    # Unlike -G, the variable leaves a folder that already has another generator alone.
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" "${@:2}"
    cmake --build "$build" --target "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}"
}
