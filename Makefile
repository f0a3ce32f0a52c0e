CARGO ?= cargo
export CARGO

# Azurite, the Python and Node tools and Azure's own files are installed here, outside the source tree.
export EVENTHUB_CAPTURE_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/eventhub-capture
VENV := $(EVENTHUB_CAPTURE_TOOLS)/venv/bin
NODE_BIN := tests/node/node_modules/.bin
export PYTHONDONTWRITEBYTECODE := 1
export RUFF_CACHE_DIR := $(EVENTHUB_CAPTURE_TOOLS)/ruff-cache
export MYPY_CACHE_DIR := $(EVENTHUB_CAPTURE_TOOLS)/mypy-cache

PYTHON_CONFIG := tests/python/pyproject.toml
PYTHON_SOURCES := $(wildcard tests/python/*.py tests/platform/*.py examples/*.py benches/*.py scripts/*.py \
	tests/released/*/record/*.py)
NODE_SOURCES := tests/node $(wildcard benches/*.mjs)
SHELL_SOURCES := .ci/run $(wildcard scripts/*.sh)

# The end-to-end tests mostly wait, so more of them run at once than there are cores.
TEST_THREADS ?= 10

.NOTPARALLEL:
.PHONY: fuzz simulate simulate-table generate cluster-demo bench bench-operator bench-memory bench-network bench-namespace
.PHONY: bench-table test-platform test-upgrade
.PHONY: test tools format lint lint-rust lint-scripts test-unit test-worker test-cluster image image-dev

test: lint test-unit test-platform test-worker test-cluster

tools:
	scripts/install-tools.sh

format: tools
	$(CARGO) fmt
	$(CARGO) fmt --manifest-path fuzz/Cargo.toml
	$(VENV)/ruff format --config $(PYTHON_CONFIG) $(PYTHON_SOURCES)
	$(NODE_BIN)/prettier --config tests/node/package.json --log-level warn --write $(NODE_SOURCES)

lint: lint-scripts lint-rust

lint-rust:
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
	$(CARGO) fmt --check --manifest-path fuzz/Cargo.toml
	$(CARGO) clippy --locked --manifest-path fuzz/Cargo.toml --no-default-features \
		--target-dir $(or $(CARGO_TARGET_DIR),target) -- -D warnings

lint-scripts: tools
	$(VENV)/ruff format --check --config $(PYTHON_CONFIG) $(PYTHON_SOURCES)
	$(VENV)/ruff check --config $(PYTHON_CONFIG) $(PYTHON_SOURCES)
	$(VENV)/mypy --strict --config-file $(PYTHON_CONFIG) $(PYTHON_SOURCES)
	$(VENV)/shellcheck $(SHELL_SOURCES)
	$(NODE_BIN)/prettier --config tests/node/package.json --check $(NODE_SOURCES)
	$(NODE_BIN)/eslint --config tests/node/eslint.config.js $(NODE_SOURCES)
	$(NODE_BIN)/tsc --project tests/node

test-unit: tools
	$(CARGO) test --locked --lib

test-worker: tools
	$(CARGO) test --locked --lib -- --ignored azurite_
	$(CARGO) test --locked --test it -- --skip cluster:: --test-threads $(TEST_THREADS)

test-platform: tools
	scripts/test-platform.sh

test-cluster: tools
	scripts/test-cluster.sh

# From the first release to this tree and back, on real pods. Not part of `test`: it needs a second build.
test-upgrade: tools
	scripts/test-upgrade.sh

# The simulations of exactly-once delivery, optimised. SEEDS is A..B, or one seed to replay step by step.
# MINUTES ends the run after that time, and the seeds then have no other end unless SEEDS gives one.
SIMULATION = SIMULATION_MINUTES=$(MINUTES) SIMULATION_SEEDS=$(or $(SEEDS),0..$(if $(MINUTES),,$(1)))
simulate:
	$(call SIMULATION,1000000) $(CARGO) test --locked --release --lib -- no_seed_breaks --nocapture

simulate-table:
	$(call SIMULATION,20000) $(CARGO) test --locked --release --lib -- no_seed_puts --nocapture

# With no unsafe code there is nothing for a sanitizer to find, so stable Rust will do.
FUZZ_SECONDS ?= 300
fuzz:
	$(CARGO) install --locked --root $(EVENTHUB_CAPTURE_TOOLS)/fuzz cargo-fuzz@0.13.2
	for target in frames sections; do \
		$(EVENTHUB_CAPTURE_TOOLS)/fuzz/bin/cargo-fuzz run --sanitizer none --debug-assertions $$target \
			-- -max_total_time=$(FUZZ_SECONDS) -timeout=2 -rss_limit_mb=512 || exit; \
	done

# The chart, an example and its changing status on a throwaway cluster. Needs root and micromamba.
cluster-demo: tools
	scripts/cluster-demo.sh

bench-operator:
	scripts/bench-operator.sh

# Rewrites what is made from src/api: the CRDs, the chart's copies of them and their pages in docs/.
# Then deploy/operator.yaml, which is made from the chart.
generate:
	UPDATE_GENERATED=1 $(CARGO) test --locked --test it -- generated::
	scripts/render-manifests.sh >deploy/operator.yaml

# Both write target/image.tar, tagged localhost/eventhub-capture:dev, without a Docker daemon.
image:
	scripts/build-image.sh dist

image-dev:
	scripts/build-image.sh dev

# BENCH_FLAGS="--case 1KiB-4 --subject worker --runs 1" picks less. An interrupted benchmark goes on where it stopped.
bench: BUILT := $(or $(CARGO_TARGET_DIR),target)
bench: tools
	$(CARGO) build --locked --profile dist
	$(CARGO) build --locked --profile dist --example floor
	$(VENV)/python benches/throughput.py $(BUILT)/dist/eventhub-capture \
		$(BUILT)/dist/examples/floor --out $(BUILT)/bench $(BENCH_FLAGS)

bench-memory:
	$(CARGO) build --locked --profile dist
	python3 benches/memory.py $(or $(CARGO_TARGET_DIR),target)/dist/eventhub-capture

bench-network:
	$(CARGO) build --locked --profile dist
	python3 benches/network.py $(or $(CARGO_TARGET_DIR),target)/dist/eventhub-capture $(BENCH_FLAGS)

bench-namespace:
	$(CARGO) build --locked --profile dist
	python3 benches/namespace.py $(or $(CARGO_TARGET_DIR),target)/dist/eventhub-capture $(BENCH_FLAGS)

# BENCH_FLAGS="--case backlog --runs 1" picks less.
bench-table: BUILT := $(or $(CARGO_TARGET_DIR),target)
bench-table: tools
	$(CARGO) build --locked --profile dist
	$(VENV)/python benches/table.py $(BUILT)/dist/eventhub-capture --cache $(BUILT)/bench-table $(BENCH_FLAGS)
