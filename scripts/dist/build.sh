#!/usr/bin/env bash
# Builds the release into dist/. CONTRIBUTING.md describes the variables that it reads.

# shellcheck source=scripts/dist/common.sh
. "$(dirname "$0")/common.sh"

read -ra platforms <<<"${PLATFORMS:-linux-amd64 linux-arm64 darwin-amd64 darwin-arm64}"
staging=build/dist

rm -rf dist "$staging"
for platform in "${platforms[@]}"; do
    scripts/dist/binary.sh "$platform" "$staging/$platform"
done
python=$(scripts/find-python.sh yaml)
"$python" scripts/dist/pack.py --output dist --release-url "${RELEASE_URL-}" \
    --homepage "${HOMEPAGE-}" --tag "${TAG-}" "${platforms[@]/#/$staging/}"
ls -l dist
