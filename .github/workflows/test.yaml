name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"
  CARGO_INCREMENTAL: "0"

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: mamba-org/setup-micromamba@v2
      - run: make lint test-platform
      - run: make test-unit test-worker

  cluster:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      TEST_CLUSTER_HOG_IMAGE: localhost/hog:1
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: azure/setup-helm@v4
        with: {version: v3.19.0}
      # One test needs NetworkPolicy, which kind enforces from 0.24 on.
      - uses: helm/kind-action@v1
        with: {cluster_name: kind, version: v0.30.0, kubectl_version: v1.34.3}
      - run: sudo apt-get update && sudo apt-get install --yes busybox-static
      - name: Build and load the images
        run: |
          make image-dev
          scripts/build-hog-image.sh "$TEST_CLUSTER_HOG_IMAGE"
          kind load image-archive target/image.tar
          kind load image-archive target/hog.tar
      - name: make test-cluster
        run: |
          gateway=$(docker inspect kind-control-plane --format '{{.NetworkSettings.Networks.kind.Gateway}}')
          TEST_CLUSTER_KUBECONFIG=$HOME/.kube/config TEST_CLUSTER_HOST=$gateway make test-cluster

  audit:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo install --locked cargo-audit@0.22.1
      - run: cargo audit
