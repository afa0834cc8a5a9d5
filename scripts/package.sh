#!/usr/bin/env bash
# Installs any missing packages, then makes Kiln's tarballs and .debs in build-release/packages. Arguments go to CMake.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
build=$root/build-release

install_packages dpkg-dev file
build_target all -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF "$@"
cpack --config "$build/CPackConfig.cmake" -B "$build/packages"
