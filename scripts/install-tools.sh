#!/usr/bin/env bash
# Installs what the tests and linters need, outside the source tree, unless it is there already.
# Needs Node.js with npm, and Python 3.11 or newer. fetch_azure_files.py says how to do without GitHub.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=${EVENTHUB_CAPTURE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/eventhub-capture}
azurite=azurite@3.35.0
requirements=tests/python/requirements.txt
node_project=tests/node

need() {
  command -v "$1" >/dev/null && return
  echo "install-tools: $1 is not on PATH. Install $2 and try again." >&2
  exit 1
}

if ! cmp -s "$tools/azurite/installed" - <<<"$azurite"; then
  need npm "Node.js 20 or newer"
  echo "Installing $azurite in $tools"
  rm -rf "$tools/azurite" && mkdir -p "$tools/azurite"
  npm install --prefix "$tools/azurite" --ignore-scripts --no-audit --no-fund --loglevel error "$azurite"
  echo "$azurite" >"$tools/azurite/installed"
fi

if ! cmp -s "$tools/venv/requirements.txt" "$requirements"; then
  need python3 "Python 3.11 or newer"
  echo "Installing $requirements in $tools"
  python3 -m venv "$tools/venv"
  "$tools/venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements"
  cp "$requirements" "$tools/venv/requirements.txt"
fi

# A folder for each lock file, so that checkouts of different commits can share the tools.
node=$tools/node-$(cksum <"$node_project/package-lock.json" | cut -d ' ' -f 1)
if [[ ! -e $node/installed ]]; then
  need npm "Node.js 20 or newer"
  echo "Installing $node_project/package-lock.json in $tools"
  rm -rf "$node" && mkdir -p "$node"
  cp "$node_project"/package{,-lock}.json "$node"
  npm ci --prefix "$node" --include dev --ignore-scripts --no-audit --no-fund --loglevel error
  touch "$node/installed"
fi
# Node and tsc look for a module's packages only in the folders above it.
for folder in "$node_project" benches; do
  ln -sfn "$(cd "$node" && pwd)/node_modules" "$folder/node_modules"
done

"$tools/venv/bin/python" scripts/fetch_azure_files.py tests/azure-files.tsv "$tools/capture-files"
