#!/usr/bin/env bash
# Installs any missing packages, then builds the reference from the public headers. A warning is an error.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_packages doxygen python3
cd "$root"
rm -rf build/reference
mkdir -p build
doxygen docs/Doxyfile
echo "The reference is $build/reference/index.html"
