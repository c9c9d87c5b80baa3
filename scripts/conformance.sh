#!/bin/sh
# Installs the real tools that the product is compared with, then runs tests/conformance.
# Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."

PACKAGES='flux=2.8.8 kustomize=5.8.1 kubernetes-helm=4.2.0 opentofu=1.11.5
  terraform-provider-helm=3.1.2 terraform-provider-kubernetes=3.1.0'

tools=$PWD/build/conformance/tools
if [ "$(cat "$tools/packages" 2>/dev/null)" != "$PACKAGES" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "error: micromamba is not in PATH; it installs $PACKAGES" >&2
        exit 1
    fi
    echo "Installing $PACKAGES from conda-forge into $tools" >&2
    rm -rf "$tools"
    # shellcheck disable=SC2086 # It is a list of words.
    micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge \
        $PACKAGES >&2
    echo "$PACKAGES" >"$tools/packages"
fi

scripts/install-packages.sh test
python=$(scripts/find-python.sh pytest yaml)
"${MAKE:-make}" -s -j"$(getconf _NPROCESSORS_ONLN)" all build/conformance/objects
exec "$python" -m pytest -q tests/conformance "$@"
