#!/usr/bin/env bash
# Runs the tests of many threads under ThreadSanitizer, on the CPU and oracle backends, in build-threads/.
# Its arguments go to the test program.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
build=$root/build-threads

# Clang takes half of GCC's time, as its precompiled headers keep the templates that they instantiate.
install_packages clang libclang-rt-dev
export CXX=clang++

# One instruction set is enough: they all share out their work alike.
build_target kiln_thread_tests -DKILN_CUDA=OFF -DKILN_MPI=OFF -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_FLAGS="-fsanitize=thread -g1 -DHWY_COMPILE_ONLY_STATIC"

# The sanitizer cannot see how OpenBLAS's own threads wait for each other.
export OPENBLAS_NUM_THREADS=1
export TSAN_OPTIONS="halt_on_error=1 ${TSAN_OPTIONS:-}"
"$build/bin/kiln_thread_tests" --gtest_brief=1 --gtest_filter='-*/cuda' "$@"
