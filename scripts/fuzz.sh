#!/bin/sh
# Usage: scripts/fuzz.sh [NAME...]
# Runs tests/fuzz/fuzz_NAME.c, or every target, under libFuzzer with AddressSanitizer and
# UndefinedBehaviorSanitizer, each for FUZZ_SECONDS (300).
# Corpora grow in build/fuzz/corpus; an input that fails is saved in build/fuzz/findings.
set -eu
cd "$(dirname "$0")/.."

scripts/install-packages.sh fuzz

build=build/fuzz
sanitize='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

if [ $# -eq 0 ]; then
    for source in tests/fuzz/fuzz_*.c; do
        name=${source#tests/fuzz/fuzz_}
        set -- "$@" "${name%.c}"
    done
fi

for name; do
    if [ ! -f "tests/fuzz/fuzz_$name.c" ]; then
        echo "error: there is no tests/fuzz/fuzz_$name.c" >&2
        exit 2
    fi
    make -s -f Makefile -f tests/fuzz/fuzz.mk BUILD=$build CC="${FUZZ_CC:-clang}" \
        CFLAGS="-O1 -g -fno-omit-frame-pointer $sanitize" "$build/fuzz_$name"
done

status=0
for name; do
    log=$build/$name.log
    mkdir -p "$build/corpus/$name" "$build/findings"
    if "$build/fuzz_$name" -max_total_time="${FUZZ_SECONDS:-300}" -timeout=25 \
        -artifact_prefix="$build/findings/$name-" \
        "$build/corpus/$name" "tests/fuzz/seeds/$name" >"$log" 2>&1; then
        echo "$name: $(tail -n 1 "$log")"
    else
        tail -n 60 "$log" >&2
        echo "$name: FAILED; the whole log is $log" >&2
        status=1
    fi
done
exit $status
