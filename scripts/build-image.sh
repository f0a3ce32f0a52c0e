#!/usr/bin/env bash
# Writes target/image.tar: one static binary and a CA bundle. Needs Linux, but no Docker daemon.
#
#   build-image.sh PROFILE     a Cargo profile: dist or dev
#
# $CA_BUNDLE names the certificates to ship (default: this machine's).
set -euo pipefail
cd "$(dirname "$0")/.."

profile=${1:?usage: build-image.sh dist|dev}
bundle=${CA_BUNDLE:-/etc/ssl/certs/ca-certificates.crt}
if [[ ! -f $bundle ]]; then
  echo "build-image: $bundle does not exist. Install ca-certificates, or set CA_BUNDLE." >&2
  exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p target "$work/root/etc/ssl/certs"
install -m 644 "$bundle" "$work/root/etc/ssl/certs/ca-certificates.crt"

# Flags after `--` reach the final link alone, so no dependency is rebuilt, and `--emit` keeps the
# result away from the binary that the tests run.
"${CARGO:-cargo}" rustc --locked --profile "$profile" --bin eventhub-capture -- \
  -C target-feature=+crt-static -C strip=symbols --emit link=target/eventhub-capture-static
mv target/eventhub-capture-static "$work/root/eventhub-capture"

scripts/local-cluster.sh pack-image localhost/eventhub-capture:dev "$work/root" /eventhub-capture \
  >"$work/image.tar"
mv "$work/image.tar" target/image.tar
echo "Wrote target/image.tar (localhost/eventhub-capture:dev)"
