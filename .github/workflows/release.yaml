name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init
    timeout-minutes: 90
    steps:
      - name: Install what the next steps need
        run: apt-get update -qq && apt-get install -qq -y bzip2 ca-certificates git make
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
          generate-run-shell: false
      - name: Test and lint
        run: git config --global --add safe.directory '*' && .ci/run
      - name: Build and run the archives
        env:
          TAG: ${{ github.ref_name }}
          HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
          DIST_CACHE: /tmp/dist-cache
        run: |
          make dist RELEASE_URL="$HOMEPAGE/releases/download/$TAG"
          make distcheck
          tar -cf dist/library-sources.tar -C "$DIST_CACHE/sources" .
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  # The darwin archives are cross-compiled, so this is the first time that they run.
  macos:
    needs: build
    runs-on: macos-14
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Find the gaps in the fixtures
        run: |
          for arch in amd64 arm64; do
            mkdir "$arch"
            tar -xzf dist/*_darwin_"$arch".tar.gz -C "$arch"
            "$arch/kubectl-drarbac" fix --dry-run -f tests/fixtures/outages >patch.yaml
            grep resourceclaims patch.yaml
          done

  publish:
    needs: macos
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
