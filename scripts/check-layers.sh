#!/bin/sh
# Holds the #include lines to the layers of docs/architecture.md, and keeps calls of a check's two
# seams in a few files. Run from the root of a tree.
set -eu

find src include -name '*.[ch]' -exec awk '
    BEGIN {
        may_use["base"] = ""
        may_use["api"] = "base"
        may_use["kube"] = "base"
        may_use["rbac"] = "base api"
        may_use["diagnostic"] = "base api rbac"
        may_use["logs"] = "base api rbac"
        may_use["catalog"] = "base api rbac"
        may_use["workload"] = "base api rbac catalog"
        may_use["needs"] = may_use["workload"] " workload logs"
        may_use["patch"] = may_use["workload"] " workload diagnostic"
        may_use["check"] = may_use["needs"] " needs diagnostic patch"
        may_use["explain"] = may_use["check"] " check"
        may_use["plan"] = may_use["explain"] " explain"
        may_use["grants"] = may_use["plan"] " plan"
        may_use["report"] = may_use["grants"] " grants"
        may_use["input"] = "base api rbac diagnostic catalog workload"
        may_use["install"] = may_use["input"] " input"
        may_use["render"] = may_use["install"] " install"
        may_use["snapshot"] = may_use["install"] " install check"
        may_use["environment"] = may_use["snapshot"] " snapshot render"
        may_use["backend"] = may_use["plan"] " plan kube"
        may_use["cli"] = may_use["backend"] " backend report grants snapshot environment"
    }
    function refuse(why) {
        printf "%s:%d: %s\n", FILENAME, FNR, why
        failed = 1
    }
    FNR == 1 {
        split(FILENAME, path, "/")
        layer = path[1] == "src" ? path[2] : path[3]
        if (!(layer in may_use))
            refuse(layer " is no layer")
    }
    /(source|authorizer)(->|\.)[a-z_]+\(/ && FILENAME !~ /^src\/(check\/run|explain\/explain|grants\/list|snapshot\/today)\.c$/ {
        refuse("only check/run.c, explain/explain.c, grants/list.c and snapshot/today.c may call a source or an authorizer")
    }
    !/^[ \t]*#[ \t]*include/ { next }
    /\.\.\/\.\.\// || (/\.\.\// && layer != "kube") { refuse("a private header is for its own folder") }
    /<curl\// && FILENAME !~ /^src\/kube\/http/ { refuse("only src/kube/http may use libcurl") }
    /<openssl\// && layer !~ /^(base|kube)$/ { refuse("only base and kube may use OpenSSL") }
    /<yaml\.h>/ && layer != "base" { refuse("only base may use libyaml") }
    match($0, /drarbac\/[a-z]+/) {
        used = substr($0, RSTART + 8, RLENGTH - 8)
        if (!index(" " may_use[layer] " " layer " ", " " used " "))
            refuse(layer " may not use " used)
    }
    END { exit failed }
' {} +
