#!/bin/sh
# Installs what is missing, then runs the unit tests under sanitizers and the end-to-end tests
# against the sanitized or the plain binary, as each is marked. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."

scripts/install-packages.sh test
scripts/install-tools.sh etcd kube-apiserver kube-controller-manager kube-scheduler kubectl helm
scripts/install-validators.sh
python=$(scripts/find-python.sh pytest xdist yaml h2 jsonschema)
"${MAKE:-make}" -s -j"$(getconf _NPROCESSORS_ONLN)" all sanitized
"${MAKE:-make}" -s -j"$(getconf _NPROCESSORS_ONLN)" sanitized-unit
"${MAKE:-make}" -s -j"$(getconf _NPROCESSORS_ONLN)" threaded-unit

# The two passes run side by side, each worker with servers of its own. Tests often wait, so it
# takes three workers to keep two cores busy. Both passes are background jobs, so that a signal is
# acted on at once; TERM makes pytest stop its servers.
log=build/e2e.log
DRARBAC_BINARY=build/kubectl-drarbac \
    "$python" -m pytest -q -m 'plain or each_build' "$@" >"$log" 2>&1 &
plain=$!
echo "End-to-end tests, under ASan and UBSan:"
DRARBAC_BINARY=build/sanitized/kubectl-drarbac \
    "$python" -m pytest -q -m 'not plain' --numprocesses=3 --dist=loadfile "$@" &
sanitized=$!
trap 'kill $plain $sanitized 2>/dev/null; wait; exit 130' HUP INT TERM

wait "$sanitized" && statuses=0 || statuses=$?
sanitized=
echo "End-to-end tests, plain binary:"
wait "$plain" && statuses="$statuses 0" || statuses="$statuses $?"
cat "$log"
# pytest exits with 5 when nothing is selected, which the arguments may mean for one pass.
case $statuses in
'0 0') ;;
'0 5' | '5 0') [ $# -gt 0 ] ;;
*) exit 1 ;;
esac
