#!/usr/bin/env bash
# mpirun.sh RANKS PROGRAM [ARGUMENT...]: mpirun as the tests need it, on any number of cores and in a container.
set -euo pipefail
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
# A rank that waits must not keep another from its core.
export OMPI_MCA_mpi_yield_when_idle=1
# Containers often forbid reading another process's memory.
export OMPI_MCA_btl_vader_single_copy_mechanism=none
exec "${MPIRUN:-mpirun}" --bind-to none -n "$@"
