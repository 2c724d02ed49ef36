# shellcheck shell=bash
# What lint/run, tests/run and the pre-commit hook share: finding missing packages, and building.
# Everything here prints to standard error, which leaves standard output to the report.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
minimum_llvm=19

say() { echo "cudalint: $*" >&2; }

die() {
    say "$@"
    exit 2
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

is_available() { apt-cache policy "$1" 2>/dev/null | grep 'Candidate: [0-9]' >/dev/null; }

# The newest libclang that is installed with its headers, or else the oldest that is supported.
llvm_version() {
    local header version newest=$minimum_llvm
    for header in /usr/lib/llvm-*/include/clang-c/Index.h; do
        version=${header//[^0-9]/}
        ((${version:-0} > newest)) && newest=$version
    done
    echo "$newest"
}

# Prints those of the packages that are not installed; nothing on a system without dpkg.
missing_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package
    for package; do
        is_installed "$package" || echo "$package"
    done
}

missing_libclang_packages() { missing_packages "libclang-$1-dev" "libclang-common-$1-dev"; }

# g++ brings the C++ library's headers, which every CUDA file is parsed with.
missing_build_packages() {
    missing_packages gcc g++ make libglib2.0-dev libjansson-dev libyaml-dev
    command -v cmake >/dev/null || missing_packages cmake
    command -v pkg-config >/dev/null || missing_packages pkg-config
    [[ -n ${LLVM_ROOT-} ]] || missing_libclang_packages "$(llvm_version)"
}

ask_to_install() {
    say "packages are missing; install them with"
    echo "  sudo apt-get update && sudo apt-get install $*" >&2
    exit 2
}

install_packages() {
    (($#)) || return 0
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    if ((EUID != 0)); then
        sudo -n true 2>/dev/null || ask_to_install "$@"
        apt=(sudo -n "${apt[@]}")
    fi
    say "installing $*"
    # One unreachable third-party source fails the update, but need not fail the installation.
    "${apt[@]}" update >/dev/null 2>&1 </dev/null || true
    quietly "${apt[@]}" install -y --no-install-recommends "$@" ||
        die "could not install $*; on a release without libclang $minimum_llvm, add apt.llvm.org first"
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return 0
    echo "$output" >&2
    return 1
}

# Brings build/cudalint up to date. The lock is for runs that start together.
build_cudalint() (
    mkdir -p "$root/build"
    exec 9>"$root/build/.lock"
    flock 9
    if [[ ! -x $root/build/cudalint ]]; then
        say "building in $root/build"
        quietly cmake -S "$root" -B "$root/build" ${LLVM_ROOT:+"-DLLVM_ROOT=$LLVM_ROOT"} ||
            die "could not configure; the build needs libclang $minimum_llvm or later, GLib, Jansson and libyaml"
    fi
    quietly cmake --build "$root/build" -j "$(nproc)" --target cudalint cudalint-run || die "the build failed"
)
