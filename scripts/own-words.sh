#!/bin/sh
# Prints, in lower case, the text that the program holds: the strings of its C files, and its
# catalog. No sensitive value is given away by a word that the program can print unprompted.
# Usage: own-words.sh FILE...
set -eu
export LC_ALL=C
awk 'FILENAME !~ /\.[ch]$/ { if (!/^ *#/) print; next }
     !/^#include/ { while (match($0, /"([^"\\]|\\.)*"/)) {
         print substr($0, RSTART + 1, RLENGTH - 2); $0 = substr($0, RSTART + RLENGTH) } }' "$@" |
    tr '[:upper:]' '[:lower:]' | sort -u
