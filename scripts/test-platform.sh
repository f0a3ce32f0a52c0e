#!/usr/bin/env bash
# Checks the chart, its alerts and dashboard, the manifests, the GitOps examples, the workflows and
# the docs. Needs no cluster.
set -euo pipefail
cd "$(dirname "$0")/.."

for installer in micromamba apt-get; do
  command -v "$installer" >/dev/null && continue
  echo "SKIPPED: the checks of the chart, alerts, manifests, workflows and docs, because" \
    "$installer, which installs their tools, is not on PATH." >&2
  [[ ${CI:-} != true ]] && exit 0
  echo "With CI=true a skipped suite is a failure." >&2
  exit 1
done

# The virtual environment has Python's packages, and the shellcheck that actionlint calls.
venv=${EVENTHUB_CAPTURE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/eventhub-capture}/venv/bin
PATH=$(scripts/install-platform-tools.sh):$venv:$PATH

actionlint .github/workflows/*.yaml
python -m unittest discover --start-directory tests/platform
"${CARGO:-cargo}" test --locked --lib -- --ignored tests::argo::
