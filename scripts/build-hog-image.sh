#!/usr/bin/env bash
# Writes target/hog.tar: an image that allocates without end, for the cluster test of OutOfMemory.
#
#   build-hog-image.sh NAME     needs busybox-static, or another static BusyBox in $BUSYBOX
set -euo pipefail
cd "$(dirname "$0")/.."

name=${1:?usage: build-hog-image.sh NAME}
busybox=${BUSYBOX:-$(command -v busybox || true)}
# ldd succeeds only on a program that needs libraries, which the image would lack.
if [[ ! -x $busybox ]] || ldd "$busybox" &>/dev/null; then
  echo "build-hog-image: found no static BusyBox. Install busybox-static, or set BUSYBOX." >&2
  exit 1
fi

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
install -m 755 "$busybox" "$root/busybox"
# A script, so that the worker's arguments are ignored. It waits, as the runtime can miss a kill
# that comes at once.
install -m 755 /dev/stdin "$root/start" <<END
#!/busybox sh
/busybox sleep 2
exec /busybox tail /dev/zero
END

mkdir -p target
scripts/local-cluster.sh pack-image "$name" "$root" /start >target/hog.tar
echo "Wrote target/hog.tar ($name)"
