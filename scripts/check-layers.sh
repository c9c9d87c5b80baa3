#!/bin/sh
# Holds the #include lines to the layers of docs/architecture.md. Run from the root of a tree.
set -eu

find src include -name '*.[ch]' -exec awk '
    BEGIN {
        may_use["base"] = "base"
        may_use["core"] = "base core"
        may_use["kube"] = "base kube"
        may_use["render"] = "base core render"
        may_use["backend"] = "base core kube backend"
        may_use["cli"] = "base core kube backend render cli"
    }
    function refuse(why) {
        printf "%s:%d: %s\n", FILENAME, FNR, why
        failed = 1
    }
    FNR == 1 {
        depth = split(FILENAME, path, "/")
        layer = path[depth - 1]
    }
    !/^[ \t]*#[ \t]*include/ { next }
    /\.\.\// { refuse("a private header is for its own folder") }
    /<curl\// && FILENAME !~ /^src\/kube\/http/ { refuse("only src/kube/http* may use libcurl") }
    /<openssl\// && layer !~ /^(base|kube)$/ { refuse("only base and kube may use OpenSSL") }
    /<yaml\.h>/ && layer != "base" { refuse("only base may use libyaml") }
    match($0, /drarbac\/[a-z]+/) {
        used = substr($0, RSTART + 8, RLENGTH - 8)
        if (!index(" " may_use[layer] " ", " " used " "))
            refuse(layer " may not use " used)
    }
    END { exit failed }
' {} +
