name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The API is compared with each release's.
      # Pinned, since each release of clippy brings new warnings and they are denied.
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: .ci/run
        env:
          RUSTUP_TOOLCHAIN: "1.95"

  install:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Cargo cannot fetch from a shallow repository.
      # The minimum version in Cargo.toml.
      - run: rustup toolchain install 1.90 --profile minimal
      - run: scripts/check-install
        env:
          RUSTUP_TOOLCHAIN: "1.90"
