# shellcheck shell=bash
# What scripts/run, scripts/test and scripts/lint share: installing packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${PROFUSE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/profuse}

# The packages that scripts/packages.txt lists under these groups.
packages_of() {
  local group
  for group; do
    awk -v group="$group:" '$1 == group { for (i = 2; i <= NF; i++) print $i }' "$root/scripts/packages.txt"
  done
}

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

# Those of the packages that this system can install. apt-cache is slow to start, so it is asked once.
offered_among() {
  LC_ALL=C apt-cache policy "$@" 2>/dev/null | awk -F: '/^[^ ]/ { name = $1 } /^ +Candidate: [0-9]/ { print name }'
}

# Installs what is missing from the named groups. What this system does not offer is named, and left for
# CMake or the tests to miss.
install_groups() {
  local wanted missing=() offered=() package
  mapfile -t wanted < <(packages_of "$@" | sort -u)
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not a Debian system. Install your system's equivalents of: ${wanted[*]}" >&2
    return
  fi
  for package in "${wanted[@]}"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2 </dev/null || echo "The package lists could not all be updated." >&2
  mapfile -t offered < <(offered_among "${missing[@]}")
  for package in "${missing[@]}"; do
    [[ " ${offered[*]} " == *" $package "* ]] || echo "This system has no $package." >&2
  done
  ((${#offered[@]} > 0)) || return 0
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${offered[@]}" >&2 </dev/null
}

# install_from_conda NAME PACKAGE...: a tool that Debian lacks, into the cache, where the tests look for it.
install_from_conda() {
  local prefix=$cache/tools/$1
  shift
  [[ $(cat "$prefix/installed" 2>/dev/null) != "$*" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "Without micromamba, the tests that need $* are skipped." >&2
    return
  fi
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2
  echo "$*" >"$prefix/installed"
}

# unpack_sysroot DIRECTORY ARCHITECTURE PACKAGE...: Debian's packages for another processor, with all that they need.
# They are not installed beside the host's own, because apt would then remove the host's ISA-L and upgrade its C library.
unpack_sysroot() {
  local sysroot=$1 architecture=$2 package link
  shift 2
  [[ $(cat "$sysroot/installed" 2>/dev/null) != "$*" ]] || return 0
  echo "Unpacking Debian's $architecture libraries into $sysroot" >&2
  rm -rf "$sysroot"
  mkdir -p "$sysroot"/apt/{lists,archives}/partial
  local apt=(apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
    -o "Dir::State=$sysroot/apt" -o Dir::State::status=/dev/null -o "Dir::Cache=$sysroot/apt"
    -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
  "${apt[@]}" update >&2 </dev/null || echo "The package lists could not all be updated." >&2
  "${apt[@]}" install -y --download-only --no-install-recommends "$@" >&2 </dev/null
  for package in "$sysroot"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$sysroot"; done
  rm -r "$sysroot/apt"
  find "$sysroot" -lname '/*' -print0 | while read -rd '' link; do
    ln -sfn "$sysroot$(readlink "$link")" "$link"
  done
  echo "$*" >"$sysroot/installed"
}

# configure PRESET CMAKE-OPTION...: sets up build/PRESET, as CMakePresets.json describes it.
configure() {
  local preset=$1 options=()
  shift
  if [[ ! -e $root/build/$preset/CMakeCache.txt ]] && command -v ninja >/dev/null; then options+=(-G Ninja); fi
  if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  cmake -S "$root" --preset "$preset" --log-level=WARNING "${options[@]}" "$@" >/dev/null
}

# A sanitizer's report must not pass for the status with which profuse refuses a file.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1

processors() {
  nproc 2>/dev/null || getconf _NPROCESSORS_ONLN
}

# Builds on standard error, so that standard output is left for profuse.
build() {
  CCACHE_BASEDIR=$root CCACHE_SLOPPINESS=pch_defines,time_macros cmake --build "$@" --parallel "$(processors)" >&2 </dev/null
}
