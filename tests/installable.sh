#!/usr/bin/env bash
# Installs the committed skillhost outside the checkout, from git and from its packaged crates, and
# runs the main job with each. Then checks that each cargo feature builds alone.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Dependencies that the tests have compiled need not be compiled again.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}

try_installed() {
    local root=$1
    cp -r "$checkout/examples/team" "$root/team"
    local skillhost=(env HOME="$root" SKILLHOST_HOME="$root/own" "$root/bin/skillhost" -C "$root/team")
    "${skillhost[@]}" sync --locked --offline | grep 'commit-messages'
    "${skillhost[@]}" verify

    local url status=0
    coproc page { exec "${skillhost[@]}" ui --no-open; }
    read -r url <&"${page[0]}"
    curl --silent --show-error --fail --noproxy '*' --output /dev/null "${url}app.css" || status=$?
    kill "$page_PID"
    wait "$page_PID" || true
    return $status
}

echo "== from git"
(cd "$scratch" && cargo install --quiet --debug --locked --root from-git \
    --git "file://$checkout" --rev "$(git -C "$checkout" rev-parse HEAD)" skillhost-cli)
try_installed "$scratch/from-git"

echo "== from the packaged crates"
cargo package --quiet --workspace --locked --no-verify --allow-dirty
version=$(cargo pkgid skillhost-cli | sed 's/.*[#@]//')
mkdir "$scratch/crates"
patches=()
for crate in "$CARGO_TARGET_DIR"/package/skillhost*-"$version".crate; do
    tar -xzmf "$crate" -C "$scratch/crates"
    name=$(basename "$crate" "-$version.crate")
    patches+=(--config "patch.crates-io.$name.path='$scratch/crates/$name-$version'")
done
# A package has no profiles. Without the workspace's, every dependency would be compiled again.
(cd "$scratch" && cargo install --quiet --debug --locked --root from-crates "${patches[@]}" \
    --config "$checkout/Cargo.toml" --path "crates/skillhost-cli-$version")
# Nothing may be read from the sources at run time.
rm -r "$scratch/crates"
try_installed "$scratch/from-crates"

for feature in "" plugins registry sandbox search watch; do
    echo "== with only: ${feature:-no feature}"
    cargo clippy --quiet --locked --package skillhost --no-default-features --features "$feature" \
        -- -D warnings
done
if cargo tree --locked --package skillhost --no-default-features --prefix none | grep -E '^(cc|rustls) '; then
    echo "with no feature, skillhost must build no C code and no TLS" >&2
    exit 1
fi
