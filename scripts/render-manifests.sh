#!/usr/bin/env bash
# Prints what deploy/operator.yaml should hold: the chart with its default values, less the CRDs.
set -euo pipefail
cd "$(dirname "$0")/.."

helm=$(scripts/install-platform-tools.sh)/helm
chart=charts/eventhub-capture
version=$(sed -n 's/^appVersion: //p' $chart/Chart.yaml)

echo "# Generated from $chart by \`make generate\`. Do not edit."
"$helm" template eventhub-capture $chart --namespace eventhub-capture --set crds.install=false \
  --set "podAnnotations.eventhubcapture\.dev/worker-image=localhost/eventhub-capture:$version" |
  sed -e '/^# Source: /d' -e '/app.kubernetes.io\/managed-by: Helm$/d'
