#!/usr/bin/env bash
# Installs the linters that are missing, runs them all, and fails if any of them did.
# Usage: lint.sh [LINTER]...
set -euo pipefail
cd "$(dirname "$0")/.."

LINTERS=(format layers shell python types workflows manual gcc clang tidy)
jobs=$(getconf _NPROCESSORS_ONLN)

lint_format() {
    find include src tests -name '*.[ch]' -exec clang-format --dry-run --Werror {} +
}

lint_layers() {
    scripts/check-layers.sh
}

lint_shell() {
    find scripts tests -name '*.sh' -print0 |
        xargs -0 shellcheck -x .ci/run completions/*.bash completions/kubectl_complete-*
}

lint_python() {
    flake8 scripts tests
}

lint_types() {
    mypy --strict --cache-dir build/lint/mypy scripts
}

lint_workflows() {
    scripts/install-tools.sh actionlint &&
        "${DRARBAC_TOOLS:-build/tools}/bin/actionlint" .github/workflows/*.yaml \
            examples/github-*.yaml
}

lint_manual() {
    mandoc -T lint man/*.1
}

# gcc finds some faults only while it optimises.
lint_gcc() {
    make -s -k -j"$jobs" CC=gcc BUILD=build/lint/gcc CFLAGS='-O2 -Werror' objects
}

lint_clang() {
    make -s -k -j"$jobs" CC=clang BUILD=build/lint/clang CFLAGS=-Werror objects
}

lint_tidy() {
    local flags
    read -ra flags < <(make -s print-cflags)
    find src tests -name '*.c' -print0 |
        xargs -0 -P "$jobs" -I{} clang-tidy --quiet {} -- "${flags[@]}" -fno-caret-diagnostics
}

(($#)) || set -- "${LINTERS[@]}"
scripts/install-packages.sh lint
failed=()
for linter; do
    echo "Lint: $linter"
    "lint_$linter" || failed+=("$linter")
done
if ((${#failed[@]})); then
    echo "error: these linters failed: ${failed[*]}" >&2
    exit 1
fi
