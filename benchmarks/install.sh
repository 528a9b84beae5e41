#!/bin/sh
# Install outside the checkout and run both main jobs with the shipped models. Needs uv.
#   benchmarks/install.sh PYTHON wheel|git [read-only]
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
home="$scratch/mon été à Besançon"
mkdir "$home" "$scratch/work"
cd "$scratch/work"

uv venv --quiet --python "$1" "$home/env"
if [ "$2" = wheel ]; then
    uv build --quiet --wheel --out-dir "$scratch" "$root"
    source=$(ls "$scratch"/*.whl)
else
    source="git+file://$root"
fi
uv pip install --quiet --python "$home/env" "$source"
"$home/env/bin/pickset" buy advise --side CT --money 4300 --top 1
"$home/env/bin/pickset" mario evaluate && exit 1  # must name the missing ROM
uv pip install --quiet --python "$home/env" --no-deps gym-super-mario-bros

run() { XDG_CACHE_HOME="$scratch/work/caché" $user "$home/env/bin/pickset" "$@"; }
user=
if [ "${3:-}" = read-only ]; then
    chmod -R a+rX,a-w "$home"
    chmod a+rwx "$scratch" "$scratch/work"
    [ "$(id -u)" != 0 ] || user="setpriv --bounding-set -dac_override"  # root would write all the same
fi
run buy advise --side T --money 4300 --top 1
run mario evaluate --episodes 20
run mario train --steps 20000 --out "première run"
run mario play --out "vidéo 1.gif"
