# shellcheck shell=bash
# Shared by the release scripts, which source it. Leaves the shell at the repository's root.

set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
export LC_ALL=C

# Outside the checkout, so that `make clean` does not cost a rebuild of OpenSSL.
cache=${DIST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kubectl-drarbac/dist}
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)

fail() {
    printf 'error: %s\n' "$1" >&2
    shift
    (($# == 0)) || printf '%s\n' "$@" >&2
    exit 1
}

sha256() {
    sha256sum | cut -d' ' -f1
}
