#!/usr/bin/env bash
# Makes the plots, and the text between <!-- bench NAME --> and <!-- /bench --> in every page, from
# performance.csv, which scripts/measure.sh fills. Each case's last row counts.
# Usage: scripts/plot.sh [FOLDER]   (default: docs/, and then the README too)
set -euo pipefail
export LC_ALL=C
root=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")
docs=${1:-$root/docs}

die() {
    echo "plot.sh: $*" >&2
    exit 1
}

command -v gnuplot >/dev/null || die "gnuplot is missing; Debian's package is gnuplot-nox"
[[ -r $docs/performance.csv ]] || die "cannot read $docs/performance.csv"
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT

awk -f "$root/bench/latest.awk" <"$docs/performance.csv" >"$scratch/latest.csv"
(($(wc -l <"$scratch/latest.csv") > 1)) || die "$docs/performance.csv has no untuned results"

# draw SCRIPT PICTURE
draw() {
    (cd -- "$scratch" && LC_ALL=C.UTF-8 gnuplot "$root/bench/$1" >"$2")
    cp -- "$scratch/$2" "$docs/$2"
}

draw plot.gp performance.svg
for suite in orders bands; do
    if grep -q "^$suite," "$scratch/latest.csv"; then
        draw "$suite.gp" "$suite.svg"
    fi
done

pages=("$docs"/*.md)
(($#)) || pages+=("$root/README.md")
for page in "${pages[@]}"; do
    grep -qs '^<!-- bench ' -- "$page" || continue
    awk -f "$root/bench/results.awk" -f "$root/bench/tables.awk" "$scratch/latest.csv" - \
        <"$page" >"$scratch/page.md" || die "$page is left as it was"
    cp -- "$scratch/page.md" "$page"
done
