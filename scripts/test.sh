#!/bin/sh
# Installs what is missing, then runs the unit and end-to-end tests.
# Usage: test.sh [--sanitized] [ARGUMENT FOR PYTEST]...
set -eu
cd "$(dirname "$0")/.."

scripts/install-packages.sh test
scripts/install-tools.sh etcd kube-apiserver kube-controller-manager kube-scheduler kubectl helm
scripts/install-validators.sh
python=$(scripts/find-python.sh pytest xdist yaml h2 jsonschema)

if [ "${1-}" = --sanitized ]; then
    shift
    targets='sanitized sanitized-unit threaded-unit'
    export DRARBAC_BINARY=build/sanitized/kubectl-drarbac
    set -- -m 'not plain' "$@"
else
    targets='all unit'
    export DRARBAC_BINARY=build/kubectl-drarbac
fi
for target in $targets; do
    "${MAKE:-make}" -s -j"$(getconf _NPROCESSORS_ONLN)" "$target"
done

# Each worker has servers of its own. Tests often wait, so it takes three to keep two cores busy.
exec "$python" -m pytest -q --numprocesses=3 --dist=loadfile "$@"
