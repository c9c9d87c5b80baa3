#!/usr/bin/env bash
# Builds the release into dist/. docs/releasing.md describes the variables that it reads.

# shellcheck source=scripts/dist/common.sh
. "$(dirname "$0")/common.sh"

read -ra platforms <<<"${PLATFORMS:-linux-amd64 linux-arm64 darwin-amd64 darwin-arm64}"
staging=build/dist
packer=$staging/objects/host/packer

# Always from scratch: make would not notice new libraries or flags.
build_binary() {
    local platform=$1 prefix flags='-s -Wl,--gc-sections' system_libraries=
    prefix=$(scripts/dist/libraries.sh "$platform")
    # musl gives a thread the stack size named here, or else 128 KB.
    [[ $platform != linux-* ]] || flags+=' -static -pie -Wl,-z,stack-size=8388608'
    [[ $platform != darwin-* ]] || system_libraries=-liconv
    echo "Building kubectl-drarbac for $platform"
    PATH=$prefix/bin:$PATH make -s -j"$(nproc)" \
        PACKER="$packer" BUILD="$staging/objects/$platform" CC=target-cc CFLAGS=-UNDEBUG CPPFLAGS= \
        LDLIBS="$system_libraries" LDFLAGS="$flags" PKG_CONFIG=true \
        LIBRARY_CFLAGS="-isystem ${prefix@Q}/include -isystem ${prefix@Q}/include/cjson" \
        LIBRARY_LIBS="-L${prefix@Q}/lib -lcurl -lnghttp2 -lssl -lcrypto -lz -lcjson -lyaml"
    mkdir -p "$staging/$platform"
    cp -R "$staging/objects/$platform/kubectl-drarbac" "$prefix/licenses" "$staging/$platform/"
    cp scripts/dist/sources.lock "$staging/$platform/licenses/VERSIONS.txt"
}

[[ $(uname -sm) == 'Linux x86_64' ]] || fail 'releases are built on Debian for amd64' \
    'For a binary for this machine, run: make'
scripts/install-packages.sh dist
python=$(scripts/find-python.sh yaml)
rm -rf dist "$staging"
make -s -j"$(nproc)" BUILD="${packer%/*}" "$packer"
for platform in "${platforms[@]}"; do
    build_binary "$platform"
done
"$python" scripts/dist/pack.py --output dist --release-url "${RELEASE_URL-}" \
    --homepage "${HOMEPAGE-}" --tag "${TAG-}" "${platforms[@]/#/$staging/}"
ls -l dist
