#!/usr/bin/env bash
# check-gpu.sh BUILD_DIR [CHECK...]: runs the suite's CUDA cases on a GPU. The checks, by default all, are:
#   plain                                      as they are, and the tests of many threads on all cores
#   synccheck, racecheck, initcheck, memcheck  under that tool of compute-sanitizer, with exact sizes in the pool
#   ptx                                        through PTX for compute_75, and with few kernels kept loaded
# Logs go to BUILD_DIR/gpu-logs.
set -euo pipefail
build=$(cd "$1" && pwd)
checks=("${@:2}")
if ((${#checks[@]} == 0)); then checks=(plain synccheck racecheck initcheck memcheck ptx); fi
shards=$(nproc)
logs=$build/gpu-logs
export KILN_REQUIRE_GPU=1

# These repeat other cases many thousands of times or at huge sizes, or expect rounded sizes.
unsanitized='*AnyLength*:*EveryLength*:Huge.*:Repeatability.*:Soak.*:Pool.*'
unsanitized+=':Loops.AMillion*:Loops.AChainOfReductions*:Capture.UsesMemoryAgain*'
# These do their work in another process.
unsanitized+=':CudaCache.*:CudaProcess.Says*:CudaUnavailable.*:*Exit.*:*InAProcess*'
# On Hopper, initcheck does not see what cuBLASLt's kernels write, and racecheck fails in them.
tensor_cores='*Linear.*:LinearRules.*:NarrowOperands.*:AddedTypes.*Sums*:Matmul.*:Gemm.*:Einsum.*:*/products_cuda'
tensor_cores+=':ConvolveNNOfType.*f16*:MatmulOfType.*f16*:GemmOfType.*f16*:EinsumOfType.*f16*:LongAxis.Multiplies*'
tensor_cores+=':Guide.*precision*:Capture.ReplaysLibraryCalls*:CudaInterop.TheMathMode*'
# initcheck does not finish some of the libraries' solves, and reports reads inside cuSOLVER's eigensolvers.
solvers='Eig*OfType.*:Lstsq*:*SolveOfType.*:Solve.*:Pinverse*:LinalgRules.*:*Larger*/systems_cuda'

# run_shard CHECK NUMBER
run_shard() {
    local excluded=$unsanitized
    local tool=(env KILN_EXACT_POOL=1 compute-sanitizer --tool "$1" --error-exitcode 1 --report-api-errors no
        --target-processes application-only)
    # cuBLAS's trsm fails synccheck by itself.
    local own_kernels=(--kernel-name kns=kiln)
    case $1 in
        plain) excluded='' tool=() ;;
        ptx) excluded='' tool=(env KILN_CUDA_PTX=75 KILN_KERNELS_KEPT=16) ;;
        synccheck) tool+=("${own_kernels[@]}") ;;
        racecheck) tool+=("${own_kernels[@]}") excluded+=:$tensor_cores ;;
        initcheck) excluded+=:$tensor_cores:$solvers ;;
    esac
    KILN_NUM_THREADS=2 GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX=$2 \
        "${tool[@]}" "$build/bin/kiln_tests" --gtest_filter="*cuda*:Cuda*-$excluded" >"$logs/$1.$2" 2>&1 ||
        echo "$logs/$1.$2" >>"$logs/failed"
}

rm -rf "$logs"
mkdir "$logs"
# A check starts as the shards of the one before it end.
for check in "${checks[@]}"; do
    for ((shard = 0; shard < shards; ++shard)); do
        while (($(jobs -pr | wc -l) >= shards)); do wait -n; done
        run_shard "$check" "$shard" &
    done
done
wait

for check in "${checks[@]}"; do echo "$check: $(cat "$logs/$check".* | grep -c '^\[       OK') cases passed"; done
if [[ -e $logs/failed ]]; then
    echo "Failures are in:" && cat "$logs/failed"
    exit 1
fi
if [[ ${checks[*]} == *plain* ]]; then
    "$build/bin/kiln_thread_tests" --gtest_brief=1
    "$build/bin/kiln_tests" --gtest_brief=1 --gtest_filter='ThreadCounts.*'
fi
