#!/bin/sh
# Links each program into build/tools/bin (or $DRARBAC_TOOLS/bin). It is taken from
# KUBEBUILDER_ASSETS or PATH, else from conda-forge if micromamba is there, else from its project's
# own release, held to the checksum published beside it. Nothing is installed outside that folder.
# DRARBAC_MIRROR=URL fetches https://HOST/PATH as URL/HOST/PATH.
# Usage: install-tools.sh etcd|kube-apiserver|kube-controller-manager|kube-scheduler|kubectl|helm|actionlint...
set -eu

KUBERNETES=1.34.3
ETCD=3.6.5
HELM=4.2.0
ACTIONLINT=1.7.12

tools=${DRARBAC_TOOLS:-$(dirname "$0")/../build/tools}
mkdir -p "$tools/bin" "$tools/downloads"
tools=$(cd "$tools" && pwd)
scratch=$(mktemp -d "$tools/scratch.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM

fail() {
    echo "error: $*" >&2
    exit 1
}

conda_package() {
    case $1 in
    etcd) echo etcd ;;
    kube-apiserver | kube-controller-manager | kube-scheduler) echo "kubernetes-server=$KUBERNETES" ;;
    kubectl) echo "kubernetes-client=$KUBERNETES" ;;
    helm) echo "kubernetes-helm=$HELM" ;;
    actionlint) echo "actionlint=$ACTIONLINT" ;;
    *) fail "unknown program \"$1\"" ;;
    esac
}

# The tests need a server with resource.k8s.io/v1, and Helm's server-side apply.
is_recent() {
    case $1 in
    kube-apiserver) "$2" --version | grep -Eq ' v1\.(3[4-9]|[4-9][0-9])\.' ;;
    helm) "$2" version --short | grep -q '^v[4-9]' ;;
    esac
}

# link_from PROGRAM FOLDER:FOLDER...: links the first fit copy.
link_from() (
    IFS=:
    for folder in $2; do
        if [ ! -f "$folder/$1" ] || [ ! -x "$folder/$1" ]; then continue; fi
        folder=$(cd "$folder" && pwd)
        if [ "$folder" = "$tools/bin" ]; then continue; fi
        if is_recent "$1" "$folder/$1"; then
            ln -sf "$folder/$1" "$tools/bin/$1"
            exit 0
        fi
        echo "Passing over $folder/$1, which is too old." >&2
    done
    exit 1
)

# Where a program may already be. The rest of Kubernetes comes from wherever the server did: a
# kubectl on PATH may be of any age, or a cloud's wrapper.
places() {
    own=$tools/conda/bin:$tools/downloads
    case $1:$server in
    kube*:"$tools"/*) echo "${server%/*}:$own" ;;
    kube*:/*) echo "${server%/*}:${KUBEBUILDER_ASSETS:-}:$PATH:$own" ;;
    *) echo "${KUBEBUILDER_ASSETS:-}:$PATH:$own" ;;
    esac
}

install_from_conda() {
    command -v micromamba >/dev/null || return 1
    echo "Installing $(conda_package "$1") from conda-forge into $tools/conda" >&2
    if [ -d "$tools/conda/conda-meta" ]; then action=install; else action=create; fi
    micromamba "$action" --yes --quiet --prefix "$tools/conda" --override-channels \
        --channel conda-forge "$(conda_package "$1")" >&2 && link_from "$1" "$tools/conda/bin"
}

fetch() {
    curl --fail --silent --show-error --location --retry 2 --connect-timeout 20 \
        --output "$scratch/$2" "${DRARBAC_MIRROR:-https:/}/$1/$2" ||
        fail "could not download $2; put the program on PATH or in KUBEBUILDER_ASSETS"
}

# fetch_checked HOST/FOLDER FILE SUMS: SUMS holds a bare SHA-256, or lines of "SHA-256 NAME".
fetch_checked() {
    echo "Downloading $2 from ${DRARBAC_MIRROR:-https:/}/$1" >&2
    fetch "$1" "$3"
    fetch "$1" "$2"
    expected=$(awk -v file="$2" 'NF == 1 || $2 == file { print $1 }' "$scratch/$3")
    actual=$(openssl dgst -sha256 -r <"$scratch/$2")
    [ "${actual%% *}" = "$expected" ] || fail "$2 does not match its checksum in $3"
}

# fetch_archived HOST/FOLDER ARCHIVE SUMS MEMBER
fetch_archived() {
    fetch_checked "$1" "$2" "$3"
    tar -xzf "$scratch/$2" -C "$scratch" "$4"
    [ -f "$scratch/${4##*/}" ] || mv "$scratch/$4" "$scratch"
}

install_from_release() {
    os=$(uname -s | tr '[:upper:]' '[:lower:]')
    arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
    case $1 in
    kube*) fetch_checked "dl.k8s.io/release/v$KUBERNETES/bin/$os/$arch" "$1" "$1.sha256" ;;
    etcd)
        name=etcd-v$ETCD-$os-$arch
        fetch_archived "github.com/etcd-io/etcd/releases/download/v$ETCD" "$name.tar.gz" \
            SHA256SUMS "$name/etcd"
        ;;
    helm)
        name=helm-v$HELM-$os-$arch.tar.gz
        fetch_archived get.helm.sh "$name" "$name.sha256sum" "$os-$arch/helm"
        ;;
    actionlint)
        name=actionlint_$ACTIONLINT
        fetch_archived "github.com/rhysd/actionlint/releases/download/v$ACTIONLINT" \
            "${name}_${os}_$arch.tar.gz" "${name}_checksums.txt" actionlint
        ;;
    esac
    chmod +x "$scratch/$1"
    mv "$scratch/$1" "$tools/downloads"
    link_from "$1" "$tools/downloads" || fail "the downloaded $1 does not run here"
}

provide() {
    link_from "$1" "$(places "$1")" || install_from_conda "$1" || install_from_release "$1"
}

for program; do conda_package "$program" >/dev/null; done
server=
case " $* " in *" kube-apiserver "*) provide kube-apiserver ;; esac
server=$(readlink "$tools/bin/kube-apiserver" || true)
for program; do
    provide "$program"
done
