#!/usr/bin/env bash
# Installs any missing packages, then builds and runs the benchmarks, and keeps their table and its chart in the
# build folder. Arguments go to kiln_bench, as in --benchmark_filter=cpu/fused.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

packages+=(libbenchmark-dev libopencv-imgproc-dev gnuplot-nox)
build_target kiln_bench -DKILN_BENCHMARKS=ON
"$build/bin/kiln_bench" "$@" | tee "$build/bench.txt"
echo "The table is in $build/bench.txt"
if grep -qE '^[a-z]+/(sweep|fused)/\S+ ' "$build/bench.txt"; then
    "$root/bench/chart.sh" "$build/bench.txt" >"$build/bench.svg"
    echo "The chart is in $build/bench.svg"
fi
