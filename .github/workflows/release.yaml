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
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Confirm that the libraries' pins are current
        run: scripts/dist/sources.sh check
      - uses: mamba-org/setup-micromamba@v3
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
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: dist

  # The darwin archives are cross-compiled, so this is the first time that they run.
  macos:
    needs: build
    strategy:
      matrix:
        include:
          - {arch: arm64, runner: macos-latest}
          - {arch: amd64, runner: macos-26-intel}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: dist
          path: dist
      - name: Find the gaps in the fixtures
        env:
          ARCH: ${{ matrix.arch }}
        run: |
          mkdir archive
          tar -xzf dist/*_darwin_"$ARCH".tar.gz -C archive
          archive/kubectl-drarbac fix --dry-run -f tests/fixtures/outages >patch.yaml
          grep resourceclaims patch.yaml

  publish:
    needs: macos
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
          path: dist
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
