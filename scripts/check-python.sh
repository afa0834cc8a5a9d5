#!/usr/bin/env bash
# check-python.sh BUILD_DIR: runs the tests that judge Kiln by NumPy 2.1 or later, and on a GPU by PyTorch too.
# They use the python3 on the path.
set -euo pipefail
KILN_LIBRARY=$(cd "$1" && pwd)/lib/libkiln.so
export KILN_LIBRARY
for tests in "$(dirname "$0")"/../test/python/*_test.py; do python3 "$tests"; done
