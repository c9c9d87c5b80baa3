#!/usr/bin/env bash
# Runs the archives that `make dist` left in dist/. Arguments go to the end-to-end tests' pytest.

# shellcheck source=scripts/dist/common.sh
. "$(dirname "$0")/common.sh"

[[ -f dist/drarbac.yaml ]] || fail 'there is no dist/drarbac.yaml' 'Run: make dist'
scripts/install-packages.sh test dist gpg gpg-agent
scripts/install-tools.sh etcd kube-apiserver kube-controller-manager kubectl helm
python=$(scripts/find-python.sh pytest yaml h2)
kubectl=$(realpath "${DRARBAC_TOOLS:-build/tools}/bin/kubectl")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/archive"
tar -xzf dist/*_linux_amd64.tar.gz -C "$scratch/archive"

# Stands for the binary, so that a run with a KUBECONFIG goes through kubectl, unless kubectl would
# get in the way: it adds its own trace to that of -v, refuses a broken --kuberc itself, and cannot
# start under a cap on its addresses.
cat >"$scratch/kubectl-drarbac" <<END
#!/bin/sh
case " \$*" in *" -v"* | *" --v="* | *" --v "* | *" --kuberc"*) direct=yes ;; *) direct= ;; esac
[ -n "\${KUBECONFIG-}" ] && [ -z "\$direct" ] && [ "\$(ulimit -v)" = unlimited ] ||
    exec ${scratch@Q}/archive/kubectl-drarbac "\$@"
PATH=${scratch@Q}/archive:\$PATH exec ${kubectl@Q} drarbac "\$@"
END
chmod +x "$scratch/kubectl-drarbac"

"$python" -m pytest -q -rP tests/e2e/release_checks.py tests/e2e/pin_checks.py
DRARBAC_BINARY=$scratch/kubectl-drarbac "$python" -m pytest -q -m 'not plain' "$@"
