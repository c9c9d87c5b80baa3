#!/bin/sh
# Measures the plugin beside its baselines and prints a Markdown table; see docs/performance.md.
# Usage: bench.sh [CASE]...   docs/performance.md lists the cases.
set -eu
cd "$(dirname "$0")/.."

scripts/install-packages.sh bench
scripts/install-tools.sh etcd kube-apiserver kubectl
python=$(scripts/find-python.sh yaml)
"${MAKE:-make}" -s -j"$(getconf _NPROCESSORS_ONLN)" all
PYTHONPATH=tests/e2e exec "$python" tests/bench "$@"
