#!/usr/bin/env bash
# check-gpu.sh BUILD_DIR [CHECK...]: runs the suite's CUDA cases on a GPU. The checks, by default all, are:
#   plain                                      as they are, and the tests of many threads on all cores
#   memcheck, racecheck, initcheck, synccheck  under that tool of compute-sanitizer, with exact sizes in the pool
#   ptx                                        through PTX for compute_75, and with few kernels kept loaded
# Logs go to BUILD_DIR/gpu-logs. Run `plain` first: the sanitizer is slow to compile kernels.
set -euo pipefail
build=$(cd "$1" && pwd)
checks=("${@:2}")
if ((${#checks[@]} == 0)); then checks=(plain memcheck racecheck initcheck synccheck ptx); fi
shards=$(nproc)
export KILN_REQUIRE_GPU=1 KILN_NUM_THREADS=2
mkdir -p "$build/gpu-logs"

# suite NAME EXCLUDED [TOOL...]
suite() {
    local log=$build/gpu-logs/$1 filter="*cuda*:Cuda*-$2" shard job jobs=() failures=0
    for ((shard = 0; shard < shards; ++shard)); do
        GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX=$shard \
            "${@:3}" "$build/bin/kiln_tests" --gtest_filter="$filter" >"$log.$shard" 2>&1 &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do wait "$job" || ((++failures)); done
    grep -hE '^\[  FAILED  \].*\)$|^=========.* SUMMARY: [1-9]' "$log".* || true
    echo "$1: $(cat "$log".* | grep -c '^\[       OK') cases passed, $failures of $shards shards failed, at $SECONDS s"
    ((failures == 0))
}

# These repeat other cases tens of thousands of times or at huge sizes, expect rounded sizes, or do their work
# in another process.
unsanitized='*AnyLength*:*EveryLength*:Huge.*:Repeatability.*:Soak.*:Pool.*'
unsanitized+=':CudaCache.*:CudaProcess.Says*:CudaUnavailable.*:CleanExit.*:*InAProcess*'

status=0
for check in "${checks[@]}"; do
    case $check in
        plain)
            suite plain '' && "$build/bin/kiln_thread_tests" --gtest_brief=1 &&
                KILN_NUM_THREADS='' "$build/bin/kiln_tests" --gtest_brief=1 --gtest_filter='ThreadCounts.*'
            ;;
        ptx) KILN_CUDA_PTX=75 KILN_KERNELS_KEPT=16 suite ptx '' ;;
        *) KILN_EXACT_POOL=1 suite "$check" "$unsanitized" compute-sanitizer --tool "$check" --error-exitcode 1 \
            --report-api-errors no --target-processes application-only ;;
    esac || status=1
done
exit $status
