#!/usr/bin/env bash
# check-gpu.sh BUILD_DIR [CHECK...]: runs the suite's CUDA cases on a GPU. The checks, by default all, are:
#   plain                                      as they are, with the tests of many threads, PyTorch and MPI
#   synccheck, racecheck, initcheck, memcheck  under that tool of compute-sanitizer, with exact sizes in the pool
#   ptx                                        through PTX for compute_75, and with few kernels kept loaded
# CASES='Qr*cuda:Svd*cuda' chooses the cases. Logs go to BUILD_DIR/gpu-logs.
set -euo pipefail
build=$(cd "$1" && pwd)
checks=("${@:2}")
if ((${#checks[@]} == 0)); then checks=(plain synccheck racecheck initcheck memcheck ptx); fi
cases=${CASES:-'*cuda*:Cuda*'}
shards=$(nproc)
export KILN_REQUIRE_GPU=1

# These repeat other cases many thousands of times or at huge sizes, or expect rounded sizes.
unsanitized='*AnyLength*:*EveryLength*:Huge.*:Repeatability.*:Soak.*:Pool.*'
unsanitized+=':Loops.AMillion*:Loops.AChainOfReductions*:Capture.UsesMemoryAgain*'
# These do their work in another process.
unsanitized+=':CudaCache.*:CudaProcess.Says*:CudaUnavailable.*:*Exit.*:*InAProcess*:Fork.*'
# The tools run one kernel at a time.
unsanitized+=':CudaStreams.ACopyOverlaps*'
# On Hopper, initcheck does not see what cuBLASLt's kernels write, and they fault under a racecheck that skips them.
tensor_cores='*Linear.*:LinearRules.*:NarrowOperands.*:AddedTypes.*Sums*:Matmul.*:Gemm.*:Einsum.*:*/products_cuda'
tensor_cores+=':ConvolveNNOfType.*f16*:MatmulOfType.*f16*:GemmOfType.*f16*:EinsumOfType.*f16*:LongAxis.Multiplies*'
tensor_cores+=':Guide.*precision*:Capture.ReplaysLibraryCalls*:CudaInterop.TheMathMode*'
# racecheck loses track of launches from several threads, and takes minutes to repeat a call for each allocation.
beyond_racecheck='*ThreadsShareOut*:OutOfMemory*'

run_check() {
    local log=$build/gpu-logs/$1 excluded=$unsanitized shard jobs=() failures=0 passed
    local tool=(env KILN_EXACT_POOL=1 compute-sanitizer --tool "$1" --error-exitcode 1 --report-api-errors no
        --target-processes application-only)
    # cuBLAS's trsm fails synccheck by itself.
    local own_kernels=(--kernel-name kns=kiln)
    case $1 in
        plain) excluded='' tool=() ;;
        ptx) excluded='' tool=(env KILN_CUDA_PTX=75 KILN_KERNELS_KEPT=16) ;;
        synccheck) tool+=("${own_kernels[@]}") ;;
        racecheck) tool+=("${own_kernels[@]}") excluded+=:$tensor_cores:$beyond_racecheck ;;
        initcheck) excluded+=:$tensor_cores ;;
        memcheck) ;;
        *) echo "check-gpu.sh: '$1' is not a check" >&2 && exit 2 ;;
    esac

    rm -f "$log".*
    for ((shard = 0; shard < shards; ++shard)); do
        KILN_NUM_THREADS=2 GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX=$shard \
            "${tool[@]}" "$build/bin/kiln_tests" --gtest_filter="$cases-$excluded" >"$log.$shard" 2>&1 &
        jobs+=($!)
    done
    for shard in "${!jobs[@]}"; do
        wait "${jobs[shard]}" || { echo "$1: see the failure in $log.$shard" && ((++failures)); }
    done
    passed=$(cat "$log".* | grep -c '^\[       OK')
    echo "$1: $passed cases passed"
    ((failures == 0 && passed > 0))
}

mkdir -p "$build/gpu-logs"
status=0
# One at a time: processes take turns on the GPU, and racecheck's long kernels would starve the others.
for check in "${checks[@]}"; do run_check "$check" || status=1; done
if [[ ${checks[*]} == *plain* && -z ${CASES:-} ]]; then
    "$build/bin/kiln_thread_tests" --gtest_brief=1
    "$build/bin/kiln_tests" --gtest_brief=1 --gtest_filter='ThreadCounts.*'
    "$(dirname "$0")/check-python.sh" "$build"
    for ranks in 1 2 3; do
        [[ -x $build/bin/kiln_mpi_tests ]] || break
        "$(dirname "$0")/mpirun.sh" $ranks "$build/bin/kiln_mpi_tests" --gtest_brief=1 \
            --gtest_filter='*/cuda*:*/nccl-Large.*'
    done
fi
exit $status
