#!/usr/bin/env bash
# Shows the operator at work on a one-node Kubernetes that is started for it and removed afterwards.
# The sandbox stands in for Event Hubs, and Azurite for Blob Storage. $DEMO_SECONDS: default 90.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=${EVENTHUB_CAPTURE_TOOLS:?run this as: make cluster-demo}
host=10.244.0.1

die() { echo "cluster-demo: $*" >&2 && exit 1; }
show() { printf '\n$ %s\n' "$*" && "$@"; }

if [[ ${1:-} != --inside ]]; then
  ((EUID == 0)) || die "the local cluster needs root. For a demo without it: cargo run -- demo"
  scripts/build-image.sh dev
  "${CARGO:-cargo}" build --locked
  trap 'scripts/local-cluster.sh down' EXIT
  scripts/local-cluster.sh up
  scripts/local-cluster.sh load-image target/image.tar >/dev/null
  scripts/local-cluster.sh exec scripts/cluster-demo.sh --inside
  exit
fi

trap 'jobs -p | xargs -r kill' EXIT
"${CARGO_TARGET_DIR:-target}/debug/eventhub-capture" sandbox --listen $host:5672 --rate 200 &>/dev/null &
hub="Endpoint=sb://$host:5672;SharedAccessKeyName=RootManageSharedAccessKey;SharedAccessKey=sandbox-key;UseDevelopmentEmulator=true"

key=$(head -c 32 /dev/urandom | base64)
AZURITE_ACCOUNTS=demo:$key "$tools/azurite/node_modules/.bin/azurite-blob" --blobHost $host --blobPort 10000 \
  --silent --disableTelemetry --inMemoryPersistence --skipApiVersionCheck >/dev/null &
storage="DefaultEndpointsProtocol=http;AccountName=demo;AccountKey=$key;BlobEndpoint=http://$host:10000/demo"

show helm install eventhub-capture charts/eventhub-capture --namespace eventhub-capture --create-namespace \
  --set image.repository=localhost/eventhub-capture --set image.tag=dev --wait | sed '/^NOTES:/,$d'
# The SDK retries until Azurite listens.
no_proxy=$host "$tools/venv/bin/python" -c '
import sys
from azure.storage.blob import ContainerClient
ContainerClient.from_connection_string(sys.argv[1], "archive").create_container()' "$storage"
kubectl create secret generic hub --from-literal="connectionString=$hub"
kubectl create secret generic storage --from-literal="connectionString=$storage"

show kubectl apply -f examples/short-windows.yaml
show kubectl get ehc -o wide --watch --request-timeout="${DEMO_SECONDS:-90}s" 2>/dev/null || true
kubectl wait ehc/telemetry --for=condition=Ready --timeout=0 >/dev/null || {
  kubectl describe ehc telemetry
  die "the resource is not ready"
}
show kubectl get ehc,pods
show kubectl events --for ehc/telemetry
show kubectl get ehc telemetry -o yaml | sed -n '1,2p; /^status:/,$p'
