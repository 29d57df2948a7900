#!/usr/bin/env bash
# Install a wheel in a new environment, and there fit, recommend and serve with no network. Needs Linux.
# Usage: scripts/check_wheel.sh dist/saywhy-*.whl
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH
"${PYTHON:-python3}" -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --only-binary :all: --constraint "$(dirname "$0")/../constraints.txt" "$1"
cd "$work"

# In a network namespace of its own, a process has nothing but loopback.
PATH="$work/venv/bin:$PATH" HOME="$work" unshare --map-root-user --net bash -euo pipefail <<'JOB'
ip link set lo up
python -c 'from saywhy.demo import sample; r, h = sample(); r.write_csv("reviews.csv"); h.write_csv("hotels.csv")'
saywhy fit reviews.csv --items hotels.csv --out hotels.model
saywhy recommend hotels.model --text "quiet, near the beach, with the kids" -n 1 | tee list.txt
grep -q '^ *"' list.txt  # A quote

saywhy serve hotels.model --workers 1 &
trap "kill $!; wait" EXIT
get() { curl --silent --fail --noproxy '*' --retry 60 --retry-delay 1 --retry-connrefused "127.0.0.1:8000$1"; }
get '/recommend?text=ruhig&language=de' | grep '"quotes":\[{' >/dev/null
for path in / /page/main.js /page/words/fr.json /docs /docs/swagger-ui-bundle.js; do get $path >/dev/null; done
JOB
echo "$1 works."
