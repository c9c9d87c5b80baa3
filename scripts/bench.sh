#!/bin/sh
# Measures the release binary beside its baselines, and prints a Markdown table.
# Usage: bench.sh [CASE]...   docs/performance.md lists the cases.
set -eu
cd "$(dirname "$0")/.."

scripts/install-packages.sh bench
scripts/install-tools.sh etcd kube-apiserver kubectl >&2
python=$(scripts/find-python.sh yaml hpack)
if [ -z "${DRARBAC_BINARY-}" ]; then
    scripts/dist/binary.sh linux-amd64 build/bench >&2 || {
        echo 'To measure a binary that is already built, set DRARBAC_BINARY to its path.' >&2
        exit 1
    }
    export DRARBAC_BINARY=build/bench/kubectl-drarbac
fi
PYTHONPATH=tests/e2e exec "$python" tests/bench "$@"
