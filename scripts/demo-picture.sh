#!/usr/bin/env bash
# Draws docs/demo.svg from a real run of the demo: a moment some way into it, and its end. Needs tmux.
#
#   demo-picture.sh BINARY
set -euo pipefail

binary=$(realpath "${1:?give the path of eventhub-capture}")
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
terminal() { tmux -u -S "$scratch/socket" "$@"; }
trap 'terminal kill-server; rm -rf "$scratch"' EXIT

# The pane outlives the demo, so that its last lines can be read.
terminal new-session -d -x 100 -y 60 -c "$scratch" "$binary" demo --directory demo \; \
  set-option remain-on-exit on
sleep 15
# The fullest picture is in the middle of a window.
until (($(date +%s) % 10 == 7)); do sleep 0.2; done
midway=$(terminal capture-pane -p | grep . | tail -n 9)
until [[ $(terminal display-message -p '#{pane_dead}') == 1 ]]; do sleep 0.2; done
end=$(terminal capture-pane -p | sed -n '/^Events sent/,/^Try it/p' | grep -Ev '^(Files:|Table:|Try it|$)')
[[ $end == *eh_partition* ]] || { echo "demo-picture: the demo showed no table" >&2 && exit 1; }
mapfile -t lines < <(printf '%s\n' '$ cargo run -- demo' … "$midway" … "$end")

{
  echo "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='$((${#lines[@]} * 18 + 26))'"
  echo "  font-family='ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace' font-size='13'>"
  echo "<rect width='100%' height='100%' rx='6' fill='#1c2128'/>"
  for row in "${!lines[@]}"; do
    colour='#d1d7e0'
    [[ ${lines[row]} == partition* || ${lines[row]} == eh_partition* ]] && colour='#6cb6ff'
    echo "<text x='14' y='$((row * 18 + 26))' fill='$colour' xml:space='preserve'>${lines[row]}</text>"
  done
  echo "</svg>"
} >docs/demo.svg
