#!/usr/bin/env bash
# Installs any missing packages, then builds and runs examples/regress. Arguments go to the example.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

build_target regress >&2
exec "$build/examples/regress" "$@"
