#!/usr/bin/env bash
# Installs any missing packages, then builds everything and runs the tests. Arguments go to CMake.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

build_target all -DBUILD_TESTING=ON "$@"
ctest --test-dir "$build" --parallel "$cores" --output-on-failure --no-tests=error
