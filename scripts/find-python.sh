#!/bin/sh
# Prints the first Python that has all the modules. Debian's packages serve /usr/bin/python3,
# which need not be the first on PATH.
# Usage: find-python.sh MODULE...
set -eu
for python in ${PYTHON:-python3 /usr/bin/python3}; do
    if "$python" -c 'import sys; [__import__(name) for name in sys.argv[1:]]' "$@" 2>/dev/null; then
        command -v "$python"
        exit 0
    fi
done
echo "error: no Python has all of these modules: $*" >&2
exit 1
