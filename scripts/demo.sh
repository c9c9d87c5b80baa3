#!/bin/sh
# Finds and mends three outages on a throw-away API server, with the plugin run through kubectl.
set -eu
cd "$(dirname "$0")/.."

if [ "${1:-}" != --on-throw-away-cluster ]; then
    scripts/install-packages.sh demo
    scripts/install-tools.sh etcd kube-apiserver kubectl
    "${MAKE:-make}" -s -j"$(getconf _NPROCESSORS_ONLN)" all
    echo "Starting etcd and kube-apiserver on loopback. Your own kubeconfig is not used."
    PYTHONPATH=tests/e2e exec python3 -m harness scripts/demo.sh --on-throw-away-cluster
fi

# The harness sets both, so that nothing below can reach the user's cluster or ~/.kube.
export KUBECONFIG="${DRARBAC_CLUSTER:?run this script with no argument}/admin.kubeconfig"
export HOME="$DRARBAC_CLUSTER"
PATH=$PWD/build:${DRARBAC_TOOLS:-$PWD/build/tools}/bin:$PATH

# show EXIT COMMAND: prints the command, runs it, and stops the demo if it exits otherwise.
show() {
    printf '\n$ %s\n' "$2"
    status=0
    sh -c "$2" || status=$?
    if [ "$status" -ne "$1" ]; then
        echo "error: that exited with $status, not $1" >&2
        exit 1
    fi
}

heading() { printf '\n== %s\n' "$1"; }

heading "Two outages: Cluster Autoscaler moved to 1.35, and Karpenter had DRA switched on"
show 0 "kubectl apply -f tests/fixtures/outages"
show 0 "kubectl wait --for=condition=Established customresourcedefinitions --all"
heading "What is missing, and the patch"
show 1 "kubectl drarbac check"
heading "Apply the patch"
show 0 "kubectl drarbac fix --dry-run | kubectl apply -f -"
heading "No autoscaler runs here, so write the status that it would write once it has recovered"
show 0 "kubectl patch -n kube-system configmap cluster-autoscaler-status \\
  -p '{\"data\": {\"status\": \"autoscalerStatus: Running\"}}'"
heading "Check again"
show 0 "kubectl drarbac check"

heading "A third outage: a flag renames Cluster Autoscaler's lease, and its Role names the old one"
show 0 "kubectl patch -n kube-system deployment cluster-autoscaler --type=json -p '[{\"op\": \"add\",
  \"path\": \"/spec/template/spec/containers/0/command/-\",
  \"value\": \"--leader-elect-resource-name=scaler-lock\"}]'"
show 1 "kubectl drarbac check --component cluster-autoscaler"
heading "A write is granted only to a named account, and only when asked for"
show 0 "kubectl drarbac fix --service-account kube-system/cluster-autoscaler --allow-writes --yes"
show 0 "kubectl drarbac check --component cluster-autoscaler"
