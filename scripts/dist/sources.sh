#!/usr/bin/env bash
# The sources of the linked libraries: Debian's source packages, pinned in sources.lock.
# Usage: sources.sh unpack PACKAGE DIR   fetch, verify, and unpack with Debian's patches applied
#        sources.sh update               pin the newest versions that Debian offers
#        sources.sh check                fail unless every pin is confirmed to be the newest

# shellcheck source=scripts/dist/common.sh
. "$(dirname "$0")/common.sh"

SUITE=trixie
LOCK=$PWD/scripts/dist/sources.lock
KEYRING=${DIST_KEYRING:-/usr/share/keyrings/debian-archive-keyring.gpg}

apt_state=$cache/apt
downloads=$cache/sources
apt_options=(-qq -o "Dir::Etc::SourceList=$apt_state/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$apt_state/lists" -o "Dir::Cache=$apt_state"
    -o "APT::Sandbox::User=$(id -un)")

# The mirror that this machine uses for the archive with that label.
mirror() {
    local uri
    # shellcheck disable=SC2016 # apt expands the field
    uri=$(apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p)
    [[ $uri ]] || fail "apt knows no archive labelled $1" 'Build on Debian, after apt-get update.'
    echo "$uri"
}

# Keeps its own lists, so it needs no root and leaves the system's sources alone.
# Usage: refresh_index [APT_OPTION]...
refresh_index() {
    local main security
    main=$(mirror Debian) && security=$(mirror Debian-Security) || return
    mkdir -p "$apt_state/lists/partial"
    printf "deb-src [signed-by=$KEYRING] %s %s main\n" \
        "$main" "$SUITE" "$main" "$SUITE-updates" "$security" "$SUITE-security" \
        >"$apt_state/sources.list"
    apt-get "${apt_options[@]}" "$@" --error-on=any update
}

# The .dsc holds the checksums of the package's other files, so its own checksum pins them all.
dsc_path() {
    echo "$downloads/$1_${2#*:}.dsc"
}

download() {
    mkdir -p "$downloads"
    (cd "$downloads" && apt-get "${apt_options[@]}" source --only-source --download-only "$1=$2") >&2
}

apply_patches() {
    local series=$1/debian/patches/series name
    [[ -f $series ]] || return 0
    while read -r name _; do
        [[ -z $name || $name == '#'* ]] ||
            patch --silent --force --fuzz=0 -p1 -d "$1" -i "debian/patches/$name"
    done <"$series"
}

unpack() {
    local package version checksum dsc
    read -r package version checksum < <(grep "^$1 " "$LOCK") || fail "$1 is not in $LOCK"
    dsc=$(dsc_path "$package" "$version")
    if [[ ! -f $dsc ]]; then
        refresh_index
        download "$package" "$version" || {
            rm -f "$dsc"
            fail "cannot fetch $package $version" \
                'If Debian has replaced it, take its fixes with: scripts/dist/sources.sh update' \
                "To rebuild an old release, unpack that release's library sources in $downloads."
        }
    fi
    [[ $(sha256 <"$dsc") == "$checksum" ]] || fail "$dsc does not have the pinned checksum"
    # The pin stands in for the maintainer's signature, which dpkg-source warns that it cannot check.
    dpkg-source -q --require-strong-checksums --skip-patches --no-copy -x "$dsc" "$2" >/dev/null
    apply_patches "$2"
}

newest_version() {
    local version newest=
    for version in "$@"; do
        if dpkg --compare-versions "$version" gt "$newest"; then
            newest=$version
        fi
    done
    echo "$newest"
}

listed_versions() {
    apt-cache "${apt_options[@]}" showsrc --only-source "$1" | sed -n 's/^Version: //p'
}

# Prints the pin of the newest version that the mirror delivers. A mirror can lag behind its index.
newest_pin() {
    local versions version
    mapfile -t versions < <(listed_versions "$1" | sort -u)
    while ((${#versions[@]})); do
        version=$(newest_version "${versions[@]}")
        if download "$1" "$version"; then
            echo "$1 $version $(sha256 <"$(dsc_path "$1" "$version")")"
            return
        fi
        echo "warning: the mirror lacks $1 $version; a release needs its fixes" >&2
        mapfile -t versions < <(printf '%s\n' "${versions[@]}" | grep -vxF "$version")
    done
    fail "cannot fetch any version of $1"
}

update() {
    local package pins
    refresh_index
    pins=$(grep '^#' "$LOCK")
    while read -r package _; do
        pins+=$'\n'$(newest_pin "$package")
    done < <(grep -v '^#' "$LOCK")
    echo "$pins" >"$LOCK"
}

# Prints what is wrong with one line of the lock, if anything is.
pin_fault() {
    local package=$1 version=$2 checksum=$3 versions newest listing
    mapfile -t versions < <(listed_versions "$package")
    newest=$(newest_version "${versions[@]}")
    listing=$(apt-cache "${apt_options[@]}" showsrc --only-source "$package")
    if [[ $version != "$newest" ]]; then
        echo "$package is pinned at $version, but the newest in $SUITE is ${newest:-none}"
    elif [[ $listing != *" $checksum "+([0-9])" ${package}_${version#*:}.dsc"* ]]; then
        echo "$package $version has another checksum in $SUITE"
    fi
}

# Only signed indexes that have not expired count, whatever this machine's apt would accept. The
# suite's own index never expires, so that of its -updates shows whether the mirror is alive.
check() {
    local package version checksum faults
    rm -rf "$apt_state"
    refresh_index -o Acquire::Check-Date=true -o Acquire::Check-Valid-Until=true \
        -o Acquire::AllowInsecureRepositories=false ||
        fail "cannot confirm that the pins are current: no signed, unexpired index of $SUITE" \
            'Check the clock and the Debian mirror, and run this again.'
    [[ $(apt-get "${apt_options[@]}" indextargets "Codename: $SUITE" 'Suite: stable') ]] ||
        fail "$SUITE is not Debian's stable release" \
            'Set SUITE in scripts/dist/sources.sh, and run: scripts/dist/sources.sh update'
    faults=$(grep -v '^#' "$LOCK" | while read -r package version checksum; do
        pin_fault "$package" "$version" "$checksum"
    done)
    [[ -z $faults ]] || fail 'the pins are not current' "$faults" \
        'Run: scripts/dist/sources.sh update' \
        'If that warns that the mirror lacks a version, use another Debian mirror.'
    echo "Every pin is the newest in $SUITE."
}

case ${1-}:$# in
unpack:3) unpack "$2" "$3" ;;
update:1) update ;;
check:1) check ;;
*) fail 'usage: sources.sh unpack PACKAGE DIR | update | check' ;;
esac
