#!/bin/sh
# Prints a C file that defines FILE's bytes, NUL-terminated, as `embedded_<base name>`.
# Usage: embed.sh FILE
set -eu
symbol=embedded_$(basename "$1" | tr -c 'A-Za-z0-9\n' _)
printf 'extern const unsigned char %s[];\nconst unsigned char %s[] = {\n' "$symbol" "$symbol"
od -An -v -tu1 "$1" | sed 's/[0-9][0-9]*/&,/g'
printf '0};\n'
