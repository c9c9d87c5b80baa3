#!/usr/bin/env bash
# Builds the release binary for one platform, and puts it in FOLDER with the licences of its parts.
# Usage: binary.sh OS-ARCH FOLDER

# shellcheck source=scripts/dist/common.sh
. "$(dirname "$0")/common.sh"

(($# == 2)) || fail 'usage: binary.sh OS-ARCH FOLDER'
platform=$1 folder=$2
objects=build/dist/objects

[[ $(uname -sm) == 'Linux x86_64' ]] || fail 'releases are built on Debian for amd64' \
    'For a binary for this machine, run: make'
scripts/install-packages.sh dist
prefix=$(scripts/dist/libraries.sh "$platform")

flags='-s -Wl,--gc-sections' system_libraries=
# musl gives a thread the stack size named here, or else 128 KB.
[[ $platform != linux-* ]] || flags+=' -static -pie -Wl,-z,stack-size=8388608'
[[ $platform != darwin-* ]] || system_libraries=-liconv

echo "Building kubectl-drarbac for $platform"
make -s -j"$(nproc)" BUILD=$objects/host $objects/host/packer
# Always from scratch: make would not notice new libraries or flags.
rm -rf "${objects:?}/$platform"
PATH=$prefix/bin:$PATH make -s -j"$(nproc)" \
    PACKER=$objects/host/packer BUILD="$objects/$platform" CC=target-cc CFLAGS=-UNDEBUG CPPFLAGS= \
    LDLIBS="$system_libraries" LDFLAGS="$flags" PKG_CONFIG=true \
    LIBRARY_CFLAGS="-isystem ${prefix@Q}/include -isystem ${prefix@Q}/include/cjson" \
    LIBRARY_LIBS="-L${prefix@Q}/lib -lcurl -lnghttp2 -lssl -lcrypto -lz -lcjson -lyaml"
mkdir -p "$folder"
cp -R "$objects/$platform/kubectl-drarbac" "$prefix/licenses" "$folder/"
cp scripts/dist/sources.lock "$folder/licenses/VERSIONS.txt"
