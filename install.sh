#!/bin/sh
# Installs aisessions for one user. docs/install.md describes it.
#
#   INSTALL_DIR             where the program goes (default: ~/.aisessions/bin)
#   AISESSIONS_RELEASE_URL  a folder of release archives to download from, instead of building a checkout
set -eu

fail() {
    printf 'error: %s\n' "$1" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

platform() {
    case "$(uname -s)" in
        Linux) system=linux ;;
        Darwin) system=darwin ;;
        MINGW* | MSYS* | CYGWIN*) system=windows ;;
        *) system=$(uname -s) ;;
    esac
    case "$(uname -m)" in
        x86_64 | amd64) printf '%s-amd64' "$system" ;;
        aarch64 | arm64) printf '%s-arm64' "$system" ;;
        *) printf '%s-%s' "$system" "$(uname -m)" ;;
    esac
}

# Prints the checkout that this script is in. When it is piped to a shell, the current folder doesn't count.
checkout() {
    [ -f "$0" ] && [ "$(basename -- "$0")" = install.sh ] || return 1
    folder=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
    grep -qs '^name = "aisessions"' "$folder/Cargo.toml" && printf '%s' "$folder"
}

fetch() {
    url="${AISESSIONS_RELEASE_URL%/}/$1"
    if has curl; then
        curl --fail --silent --show-error --location --output "$work/$1" --url "$url"
    elif has wget; then
        wget --quiet -O "$work/$1" -- "$url"
    else
        fail "curl or wget is needed to download a release"
    fi || fail "$url could not be downloaded"
}

sha256() {
    if has sha256sum; then
        sha256sum
    elif has shasum; then
        shasum -a 256
    else
        fail "sha256sum or shasum is needed to check a release"
    fi
}

# Both of these leave the program in $work/bin.
download() {
    archive="aisessions-$(platform).tar.gz"
    fetch SHA256SUMS
    expected=$(tr -d '\r' <"$work/SHA256SUMS" | awk -v name="$archive" '$2 == name || $2 == "*" name { print tolower($1) }')
    [ -n "$expected" ] || fail "this release has no $archive in its SHA256SUMS. Run install.sh in a checkout to build one"
    fetch "$archive"
    actual=$(sha256 <"$work/$archive")
    [ "${actual%% *}" = "$expected" ] || fail "$archive does not match its SHA-256, so nothing was installed"
    mkdir "$work/bin"
    (cd "$work/bin" && tar -xzf "../$archive" "$program") || fail "$archive does not hold $program"
}

build() {
    has cargo || fail "cargo is needed to build a checkout. Install Rust, or set AISESSIONS_RELEASE_URL"
    # With its folder on PATH, cargo doesn't tell the user to add it.
    PATH="$PATH:$work/bin" cargo install --locked --path "$1" --root "$work" || fail "the build failed"
}

advise() {
    # shellcheck disable=SC2016 # The user's shell expands $PATH.
    case ":$PATH:" in
        *":$target:"* | *":$target/:"*)
            first=$(command -v aisessions || true)
            cmp -s "$first" "$target/$program" || printf '\nAnother aisessions comes first on PATH: %s\n' "$first"
            ;;
        *)
            quoted="'$(printf '%s' "$target" | sed "s/'/'\\\\''/g")'"
            printf '\nThat folder is not on PATH. '
            case "${SHELL:-}" in
                */fish) printf 'Run:\n  fish_add_path %s\n' "$quoted" ;;
                */zsh) printf 'Add to ~/.zshrc:\n  export PATH=%s:"$PATH"\n' "$quoted" ;;
                */bash) printf 'Add to ~/.bashrc (on macOS, ~/.bash_profile):\n  export PATH=%s:"$PATH"\n' "$quoted" ;;
                *) printf 'Add to ~/.profile:\n  export PATH=%s:"$PATH"\n' "$quoted" ;;
            esac
            ;;
    esac
    printf '\nThen:\n  aisessions setup     lets your agents search your sessions\n'
    printf '  aisessions browse    finds one yourself\n'
}

main() {
    source=
    [ -n "${AISESSIONS_RELEASE_URL:-}" ] || source=$(checkout) ||
        fail "nothing to install from. Run install.sh in a checkout, or set AISESSIONS_RELEASE_URL to the address of a release's files"
    case "$(platform)" in
        windows-*) program=aisessions.exe ;;
        *) program=aisessions ;;
    esac
    target=${INSTALL_DIR:-$HOME/.aisessions/bin}
    # The shell leaves a quoted ~ as it is.
    case "$target" in
        \~ | \~/*) target="$HOME${target#\~}" ;;
    esac
    # The token is kept in this folder too.
    [ -n "${INSTALL_DIR:-}" ] || (umask 077 && mkdir -p "$HOME/.aisessions")
    mkdir -p -- "$target" || fail "$target cannot be made. Set INSTALL_DIR to another folder"
    target=$(CDPATH='' cd -- "$target" && pwd)
    [ ! -d "$target/$program" ] || fail "$target/$program is a folder"

    # On the same file system, the last step is a rename, and a copy that is running is not disturbed.
    work=$(mktemp -d "$target/.install.XXXXXX") || fail "$target cannot be written. Set INSTALL_DIR to another folder"
    trap 'rm -rf "$work"' EXIT
    trap 'exit 1' HUP INT TERM
    if [ -n "$source" ]; then build "$source"; else download; fi
    chmod 755 "$work/bin/$program"
    version=$("$work/bin/$program" --version </dev/null) || fail "the program does not run here, so nothing was installed"
    mv -f "$work/bin/$program" "$target/$program"
    printf 'Installed %s in %s\n' "$version" "$target"
    advise
}

# Last, so that a download of this script that was cut short does nothing.
main
