#!/usr/bin/env bash
# Cross-compiles the CPU backend for AArch64 in build-aarch64/, and runs its element-wise and reduction tests,
# a brief measure of its accuracy and the test of libaf's stubs under qemu. Arguments go to the first of those.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

build=$root/build-aarch64
sysroot=$build/sysroot
libraries=$sysroot/usr/lib/aarch64-linux-gnu
arm_packages=(libboost-dev libhwy-dev libtbb-dev libsleef-dev libopenblas-dev liblapacke-dev libfftw3-dev
    libgtest-dev libgmock-dev)

# Installing them instead would need root, and could upgrade the system's own C library to match.
unpack_sysroot() {
    local state=$build/apt package link
    local options=(-o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::Cache=$state"
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "APT::Sandbox::User=$(id -un)")
    rm -rf "$state" "$sysroot"
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    touch "$state/status"
    # The hooks of the system's apt belong to the system's own lists.
    printf '#clear %s;\n' APT::Update::Post-Invoke APT::Update::Post-Invoke-Success >"$state/apt.conf"
    options+=(--config-file "$state/apt.conf")
    apt-get "${options[@]}" update || true
    apt-get "${options[@]}" install --download-only --yes --no-install-recommends "${arm_packages[@]}"
    for package in "$state"/archives/*.deb; do dpkg --extract "$package" "$sysroot"; done

    # Absolute links would lead out of the sysroot, and OpenBLAS's are made only when it is installed.
    find "$sysroot" -type l -lname '/*' | while read -r link; do
        ln --symbolic --force --no-dereference --relative "$sysroot$(readlink "$link")" "$link"
    done
    ln --symbolic --force --relative "$libraries"/openblas-pthread/lib* "$libraries"
    ln --symbolic --force --relative "$sysroot"/usr/include/aarch64-linux-gnu/openblas-pthread/* \
        "$sysroot/usr/include"
    rm -r "$state"
    echo "${arm_packages[*]}" >"$sysroot/packages"
}

install_packages cmake ninja-build g++-aarch64-linux-gnu qemu-user
if ! grep -qsxF "${arm_packages[*]}" "$sysroot/packages"; then unpack_sysroot; fi

cmake -S "$root" -B "$build" -G Ninja --toolchain "$root/cmake/AArch64.cmake" -DCMAKE_SYSROOT="$sysroot" \
    -DKILN_CUDA=OFF -DKILN_MPI=OFF -DKILN_WERROR=ON
cmake --build "$build" --target kiln_portable_tests kiln_accuracy kiln_stubs_tests \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}"

# A Cortex-A72 has only the NEON that every AArch64 processor has.
qemu=(qemu-aarch64 -cpu cortex-a72 -L "$sysroot")
"${qemu[@]}" "$build/bin/kiln_accuracy" 8192
"${qemu[@]}" "$build/bin/kiln_stubs_tests" --gtest_brief=1
seq 0 $((cores - 1)) |
    xargs --max-procs "$cores" -I '{}' env GTEST_TOTAL_SHARDS="$cores" GTEST_SHARD_INDEX='{}' \
        "${qemu[@]}" "$build/bin/kiln_portable_tests" --gtest_brief=1 "$@"
