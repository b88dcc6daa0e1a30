#!/bin/sh
# Numba will not even read a cache in a folder that it cannot write to, so the kernels go to memory.
set -eu
mkdir -p "$NUMBA_CACHE_DIR"
cp -R "$(dirname "$0")/kernels/." "$NUMBA_CACHE_DIR"
exec "$@"
