# shellcheck shell=bash
# What the tests that are scripts share. It sets $checkout, and $work, which goes when the script ends.
set -euo pipefail
checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-/tmp}
export checkout

# Usage: check WHAT COMMAND...
check() {
    "${@:2}" >"$work/output" 2>&1 || { cat "$work/output" && echo "FAILED: $1" && exit 1; }
    echo "ok: $1"
}

# Usage: prints TEXT COMMAND...
prints() {
    local output
    output=$("${@:2}" 2>&1) || true
    echo "$output"
    [[ $output == *"$1"* ]]
}

# Usage: cmake_build SOURCE FOLDER OPTION...
cmake_build() { cmake -S "$1" -B "$2" "${@:3}" && cmake --build "$2" --parallel "$(nproc)"; }
