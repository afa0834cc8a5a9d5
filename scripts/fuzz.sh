#!/usr/bin/env bash
# Fuzzes the file readers with libFuzzer, under the address and undefined-behaviour sanitizers.
# Usage: scripts/fuzz.sh [SECONDS [READER...]]. The default is ten minutes for each of them.
# A reader's corpus, and any input that breaks it, are kept in build/fuzz/READER/.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

build=${KILN_BUILD:-$build}
seconds=${1:-600}
readers=("${@:2}")
if ((${#readers[@]} == 0)); then readers=(array_file csv image_file kernel_cache npy_file); fi
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
    echo "SECONDS is \"$seconds\", but must be a positive whole number" >&2
    exit 2
fi

install_packages clang libclang-rt-dev
build_target kiln_fuzz -DBUILD_TESTING=ON

# Each append waits for the disk, unless the file is in memory.
if [[ -w /dev/shm ]]; then export TMPDIR=/dev/shm; fi
for reader in "${readers[@]}"; do
    echo "== $reader"
    mkdir -p "$build/fuzz/$reader"
    cd "$build/fuzz/$reader"
    KILN_FUZZ_READER=$reader "$build/lib/kiln_fuzzer" corpus -max_total_time="$seconds" -max_len=4096 \
        -malloc_limit_mb=64 -timeout=20 -verbosity=0 -print_funcs=0 -print_final_stats=1
done
