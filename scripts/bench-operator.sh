#!/usr/bin/env bash
# Runs benches/operator_scale.py on a one-node Kubernetes that is started for it. Needs root.
# $BINARY names a build to measure instead of a fresh one of the dist profile.
set -euo pipefail
cd "$(dirname "$0")/.."

[[ -n ${BINARY:-} ]] || "${CARGO:-cargo}" build --locked --profile dist
scripts/local-cluster.sh down
trap 'scripts/local-cluster.sh down' EXIT
# The benchmark makes the pods itself: the controller manager's own rate limit would take minutes.
LOCAL_CLUSTER_CONTROLLERS='*,-deployment' scripts/local-cluster.sh up
scripts/local-cluster.sh exec python3 benches/operator_scale.py "${BINARY:-target/dist/eventhub-capture}" "$@"
