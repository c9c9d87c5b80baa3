#!/bin/sh
# Installs the Debian packages that a job needs and this system lacks, after saying which.
# Without apt-get it names them and fails.
# Usage: install-packages.sh [build|demo|test|lint|fuzz|bench|dist|PACKAGE]...
set -eu
scripts=$(dirname "$0")

# Lines of "PACKAGE PROBE ARGUMENT". Probing, rather than asking dpkg, accepts a tool however it
# was installed; only `lint` and `dist` need Debian itself.
needs() {
    case $1 in
    build)
        echo "gcc has_program ${CC:-cc}
              libc6-dev has_header stdio.h
              make has_program make
              pkg-config has_program pkg-config
              libcurl4-openssl-dev has_library libcurl
              libssl-dev has_library libssl
              libcjson-dev has_library libcjson
              libyaml-dev has_library yaml-0.1"
        ;;
    demo)
        needs build
        echo "python3 has_program python3
              openssl has_program openssl
              curl has_program curl
              ca-certificates has_roots /etc/ssl/certs/ca-certificates.crt"
        ;;
    test)
        needs demo
        echo "libcmocka-dev has_library cmocka
              python3-pytest has_module pytest
              python3-pytest-xdist has_module xdist
              python3-yaml has_module yaml
              python3-h2 has_module h2
              python3-jsonschema has_module jsonschema
              cmark-gfm has_program cmark-gfm
              npm has_program npm
              tinyproxy-bin has_program tinyproxy
              microsocks has_program microsocks
              zsh has_program zsh
              fish has_program fish
              bash-completion has_file /usr/share/bash-completion/bash_completion
              git has_program git
              mandoc has_program mandoc
              strace has_program strace"
        ;;
    lint)
        needs build
        echo "libcmocka-dev has_library cmocka
              python3-pytest has_module pytest
              python3-typeshed has_package python3-typeshed
              clang has_program clang
              clang-format has_program clang-format
              clang-tidy has_program clang-tidy
              shellcheck has_program shellcheck
              flake8 has_program flake8
              mypy has_program mypy
              mandoc has_program mandoc"
        ;;
    fuzz)
        needs build
        echo "clang has_program ${FUZZ_CC:-clang}
              libclang-rt-dev has_fuzzer ${FUZZ_CC:-clang}"
        ;;
    bench)
        needs demo
        echo "python3-yaml has_module yaml
              python3-hpack has_module hpack
              time has_file /usr/bin/time"
        ;;
    dist)
        needs build
        echo "python3-yaml has_module yaml
              cmake has_program cmake
              perl has_package perl
              dpkg-dev has_program dpkg-source
              patch has_program patch
              xz-utils has_program xz
              bzip2 has_program bzip2
              binutils has_program strip
              debian-archive-keyring has_package debian-archive-keyring
              qemu-user-static has_program qemu-aarch64-static"
        ;;
    *) echo "$1 has_package $1" ;;
    esac
}

has_program() { command -v "$1"; }
has_file() { [ -f "$1" ]; }
has_roots() { [ ! -f /etc/debian_version ] || has_file "$1"; }
has_fuzzer() { ls "$("$1" -print-resource-dir)"/lib/*/libclang_rt.fuzzer*; }
has_header() { echo "#include <$1>" | "${CC:-cc}" -E -; }
has_library() { pkg-config --exists "$1"; }
has_package() { dpkg-query -W -f '${Status}' "$1" | grep ' installed$'; }
has_module() {
    "$scripts/find-python.sh" pytest xdist yaml h2 jsonschema ||
        PYTHON=/usr/bin/python3 "$scripts/find-python.sh" "$1"
}

missing=$(for group in "${@:-build}"; do needs "$group"; done |
    while read -r package probe argument; do
        "$probe" "$argument" </dev/null >/dev/null 2>&1 || echo "$package"
    done | sort -u | xargs)
[ -n "$missing" ] || exit 0

if ! has_program apt-get >/dev/null; then
    echo "error: install your system's equivalents of these Debian packages: $missing" >&2
    exit 1
fi
as_root=
if [ "$(id -u)" -ne 0 ]; then
    if ! has_program sudo >/dev/null; then
        echo "error: there is no sudo; as root, run: apt-get install $missing" >&2
        exit 1
    fi
    as_root=sudo
fi

echo "Installing with ${as_root:+sudo }apt-get: $missing" >&2
# One unreachable source fails the update; the install decides whether that mattered.
$as_root apt-get update -qq >&2 || true
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
    -o DPkg::Lock::Timeout=120 $missing >&2
