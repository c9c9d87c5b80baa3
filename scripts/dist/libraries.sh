#!/usr/bin/env bash
# Cross-compiles the static libraries for one platform, unless they are cached, and prints their
# folder. It holds include/, lib/, licenses/, and the compiler as bin/target-cc.
# Usage: libraries.sh OS-ARCH

# shellcheck source=scripts/dist/common.sh
. "$(dirname "$0")/common.sh"

ZIG_VERSION=0.15.2
ZIG_BUILD=h79395d0_15
# Each may use those before it.
PACKAGES=(openssl zlib nghttp2 curl cjson libyaml)

platform=${1-}
case $platform in
linux-amd64) target=x86_64-linux-musl system=Linux openssl_target=linux-x86_64 ;;
linux-arm64) target=aarch64-linux-musl system=Linux openssl_target=linux-aarch64 ;;
darwin-amd64) target=x86_64-macos.11.0 system=Darwin openssl_target=darwin64-x86_64-cc ;;
darwin-arm64) target=aarch64-macos.11.0 system=Darwin openssl_target=darwin64-arm64-cc ;;
*) fail "unknown platform \"$platform\"" 'Use linux or darwin, a hyphen, and amd64 or arm64.' ;;
esac
toolchain=$cache/zig-$ZIG_VERSION
prefix=$cache/$platform
work=$cache/work-$platform
jobs=$(nproc)

install_zig() {
    [[ ! -f $toolchain/LICENSE ]] || return 0
    command -v micromamba >/dev/null || fail 'micromamba is needed to install zig from conda-forge'
    echo "Installing zig $ZIG_VERSION from conda-forge in $toolchain"
    micromamba create --quiet --yes --prefix "$toolchain" --override-channels \
        --channel conda-forge "zig_impl_linux-64=$ZIG_VERSION=$ZIG_BUILD"
    # Parts of zig's runtime are linked, and conda leaves a package's licence in its own cache.
    local package
    package=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$toolchain"/conda-meta/zig_*)
    cp "$package/info/licenses/zig-source/LICENSE" "$toolchain/"
}

# The libraries' builds find these on PATH, so no path of this machine gets into a binary.
write_tools() {
    local tool flags
    mkdir -p "$prefix"/{bin,include,lib,licenses,stamps}
    for tool in cc ar ranlib; do
        flags=
        [[ $tool != cc ]] || flags="-target $target -O2 -g0 -fPIE -fstack-protector-strong \
-ffunction-sections -fdata-sections -ffile-prefix-map=${work@Q}=."
        printf '#!/usr/bin/env bash\nZIG_GLOBAL_CACHE_DIR=%q ZIG_LOCAL_CACHE_DIR=%q exec %q %s "$@"\n' \
            "$cache/zig-cache" "$cache/zig-cache" "$toolchain/bin/x86_64-conda-linux-gnu-zig" \
            "$tool $flags" >"$prefix/bin/target-$tool"
        chmod +x "$prefix/bin/target-$tool"
    done
}

# Usage: cmake_build TARGET OPTION...
cmake_build() {
    cmake -S . -B out -DCMAKE_SYSTEM_NAME="$system" -DCMAKE_FIND_ROOT_PATH="$prefix" \
        -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY -DCMAKE_PREFIX_PATH="$prefix" \
        -DCMAKE_C_COMPILER="$prefix/bin/target-cc" -DCMAKE_AR="$prefix/bin/target-ar" \
        -DCMAKE_RANLIB="$prefix/bin/target-ranlib" -DCMAKE_INSTALL_NAME_TOOL=false \
        -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:2}"
    cmake --build out --parallel "$jobs" --target "$1"
}

# Usage: archive LIBRARY ARGUMENT... For a library that needs no configuring.
archive() {
    target-cc -c "${@:2}"
    rm -f "$prefix/lib/$1"
    target-ar rcs "$prefix/lib/$1" ./*.o
}

# The host's openssl.cnf and modules belong to another build of OpenSSL, so none is loaded.
build_openssl() {
    ./Configure "$openssl_target" CC=target-cc AR=target-ar RANLIB=target-ranlib CFLAGS=-O2 \
        --prefix=/usr --openssldir=/etc/ssl CPPFLAGS=-DOPENSSL_NO_APPLE_CRYPTO_RANDOM \
        no-{shared,module,dso,engine,legacy,autoload-config,tests,ui-console,async,comp,dtls} \
        no-{apps,docs,quic,thread-pool,slh-dsa} \
        no-{cmp,cms,ct,ts,srp,srtp,psk,nextprotoneg,ec2m,gost,sm2,sm3,sm4,siv,ocb} \
        no-{aria,bf,blake2,camellia,cast,idea,md4,mdc2,rc2,rc4,rmd160,seed,whirlpool}
    make -j "$jobs" build_libs
    cp libssl.a libcrypto.a "$prefix/lib/"
    cp -R include/openssl "$prefix/include/"
}

# Decompression only.
build_zlib() {
    archive libz.a -DHAVE_UNISTD_H adler32.c crc32.c inf{back,fast,late,trees}.c zutil.c
    cp zlib.h zconf.h "$prefix/include/"
}

build_nghttp2() {
    mkdir -p "$prefix/include/nghttp2"
    local version number
    version=$(sed -n 's/^project(nghttp2 VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
    # shellcheck disable=SC2086 # the version's three parts are three arguments
    printf -v number '0x%02x%02x%02x' ${version//./ }
    sed -e "s/@PACKAGE_VERSION@/$version/" -e "s/@PACKAGE_VERSION_NUM@/$number/" \
        lib/includes/nghttp2/nghttp2ver.h.in >lib/includes/nghttp2/nghttp2ver.h
    archive libnghttp2.a -DHAVE_ARPA_INET_H -DHAVE_NETINET_IN_H -DHAVE_TIME_H -DHAVE_CLOCK_GETTIME \
        -DHAVE_DECL_CLOCK_MONOTONIC -Ilib/includes lib/*.c
    cp lib/includes/nghttp2/*.h "$prefix/include/nghttp2/"
}

# No CA path is compiled in: the machine that runs the plugin decides where its bundle is.
build_curl() {
    # Apple's SystemConfiguration framework is not in zig. curl calls it only so that an IPv4
    # literal works on an IPv6-only network.
    sed -i '/define CURL_MACOS_CALL_COPYPROXIES/d' lib/curl_setup.h
    cmake_build libcurl_static -D{SYSTEMCONFIGURATION,COREFOUNDATION,CORESERVICES}_FRAMEWORK=unused \
        -DBUILD_{CURL_EXE,EXAMPLES,LIBCURL_DOCS,MISC_DOCS}=OFF -DENABLE_CURL_MANUAL=OFF \
        -DPICKY_COMPILER=OFF -DHTTP_ONLY=ON -DCURL_USE_PKGCONFIG=OFF -DCURL_{BROTLI,ZSTD}=OFF \
        -DCURL_USE_OPENSSL=ON -DUSE_NGHTTP2=ON -DCURL_ZLIB=ON -DUSE_LIBIDN2=OFF \
        -DCURL_USE_{LIBPSL,LIBSSH2}=OFF -DENABLE_UNIX_SOCKETS=OFF \
        -DCURL_DISABLE_{ALTSVC,COOKIES,DOH,HSTS,MIME,NETRC,NTLM,OPENSSL_AUTO_LOAD_CONFIG}=ON \
        -DCURL_DISABLE_{AWS,WEBSOCKETS}=ON -DCURL_CA_{BUNDLE,PATH}=none -DCURL_CA_FALLBACK=ON
    cp out/lib/libcurl.a "$prefix/lib/"
    cp -R include/curl "$prefix/include/"
}

build_cjson() {
    archive libcjson.a cJSON.c
    mkdir -p "$prefix/include/cjson"
    cp cJSON.h "$prefix/include/cjson/"
}

build_libyaml() {
    cmake_build yaml
    cp out/libyaml.a "$prefix/lib/"
    cp include/yaml.h "$prefix/include/"
}

build() {
    local package=$1 license
    scripts/dist/sources.sh unpack "$package" "$work/$package"
    cd "$work/$package"
    "build_$package"
    for license in COPYING LICENSE LICENSE.txt License; do
        [[ ! -f $license ]] || break
    done
    cp "$license" "$prefix/licenses/$package.txt"
}

# A library is rebuilt when its pin, its recipe, the compiler or an earlier library changes.
build_stale() {
    local package key log
    key=$(cat "$prefix/bin/target-cc")
    for package in "${PACKAGES[@]}"; do
        key=$({
            echo "$key"
            grep "^$package " scripts/dist/sources.lock
            declare -f "build_$package" archive cmake_build
        } | sha256)
        [[ ! -f $prefix/stamps/$package || $(<"$prefix/stamps/$package") != "$key" ]] || continue
        log=$cache/$platform-$package.log
        echo "Building $package for $platform; log in $log"
        rm -rf "$work" "$prefix/stamps/$package"
        mkdir "$work"
        (build "$package") >"$log" 2>&1 &
        wait $! || fail "cannot build $package for $platform" "$(tail -n 20 "$log")"
        echo "$key" >"$prefix/stamps/$package"
    done
    rm -rf "$work"
}

# macOS has iconv in a library of its own, which zig has no description of.
describe_system_iconv() {
    cat >"$prefix/lib/libiconv.tbd" <<'END'
--- !tapi-tbd
tbd-version: 4
targets: [x86_64-macos, arm64-macos]
install-name: '/usr/lib/libiconv.2.dylib'
current-version: 7
compatibility-version: 7
exports:
  - targets: [x86_64-macos, arm64-macos]
    symbols: [_iconv, _iconv_close, _iconv_open]
...
END
}

copy_runtime_licenses() {
    cp "$toolchain/LICENSE" "$prefix/licenses/zig.txt"
    [[ $system != Linux ]] || cp "$toolchain/lib/zig/libc/musl/COPYRIGHT" "$prefix/licenses/musl.txt"
}

# OpenSSL records when it was built, and each build would take in the caller's flags.
export SOURCE_DATE_EPOCH=1 PATH=$prefix/bin:$PATH PKG_CONFIG_LIBDIR=$prefix/lib
unset CFLAGS CPPFLAGS LDFLAGS LDLIBS MAKEFLAGS PKG_CONFIG_PATH
{
    # Two checkouts may share the cache.
    flock 9
    install_zig
    write_tools
    build_stale
    [[ $system != Darwin ]] || describe_system_iconv
    copy_runtime_licenses
} >&2 9>"$cache/lock"
echo "$prefix"
