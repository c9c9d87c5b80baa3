#!/bin/sh
# Installs what is missing, then runs the unit tests under sanitizers and the end-to-end tests
# against both the plain and the sanitized binary. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."

scripts/install-packages.sh test
scripts/install-tools.sh etcd kube-apiserver kube-controller-manager kube-scheduler kubectl helm
scripts/install-validators.sh
python=$(scripts/find-python.sh pytest yaml h2 jsonschema)
"${MAKE:-make}" -s -j"$(getconf _NPROCESSORS_ONLN)" all sanitized
"${MAKE:-make}" -s -j"$(getconf _NPROCESSORS_ONLN)" sanitized-unit
"${MAKE:-make}" -s -j"$(getconf _NPROCESSORS_ONLN)" threaded-unit

# The two passes run side by side, each with servers of its own. Both are background jobs, so that
# a signal is acted on at once; TERM makes pytest stop its servers.
log=build/sanitized/e2e.log
DRARBAC_BINARY=build/sanitized/kubectl-drarbac \
    "$python" -m pytest -q -m 'not once' "$@" >"$log" 2>&1 &
sanitized=$!
echo "End-to-end tests, plain binary:"
DRARBAC_BINARY=build/kubectl-drarbac "$python" -m pytest -q "$@" &
plain=$!
trap 'kill $plain $sanitized 2>/dev/null; wait; exit 130' HUP INT TERM

status=0
wait "$plain" || status=1
plain=
echo "End-to-end tests, under ASan and UBSan:"
wait "$sanitized" || status=1
cat "$log"
exit "$status"
