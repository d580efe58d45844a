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
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # Pinned, since each release of clippy brings new warnings and they are denied.
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: .ci/run
        env:
          RUSTUP_TOOLCHAIN: "1.95"
          CHROMIUM: google-chrome

  more:
    strategy:
      fail-fast: false
      matrix:
        parts: [features gl api, examples peers, platforms, installs, kit, fuzz]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The API is compared with the last release's, and Cargo fetches from here.
      # Chromium's sandbox and the kit's rehearsal need user namespaces, which Ubuntu restricts.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: rustup toolchain install 1.95 --profile minimal --component clippy
      # The downloads are run on conda-forge's old glibc.
      - if: matrix.parts == 'installs'
        uses: mamba-org/setup-micromamba@v2
      - run: scripts/check-more ${{ matrix.parts }}
        env:
          RUSTUP_TOOLCHAIN: "1.95"
          CHROMIUM: google-chrome

  desktops:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-2025, backend: dx12 }
          - { os: macos-15, backend: metal }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      WGPU_BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      # wgpu finds the SDK's DXC on the path. Its fallback, FXC, takes seconds over each kernel.
      - if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $compiler = Get-ChildItem "${env:ProgramFiles(x86)}/Windows Kits/10/bin/*/x64/dxcompiler.dll" | Select-Object -Last 1
          Add-Content $env:GITHUB_PATH $compiler.DirectoryName
      - run: cargo test --locked --all-features --no-fail-fast
      - run: cargo test --locked --package planecast-server
      - run: cargo test --locked --manifest-path crates/bevy/Cargo.toml

  oldest-rust:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Cargo cannot fetch from a shallow repository.
      # The minimum version in Cargo.toml.
      - run: rustup toolchain install 1.90 --profile minimal
      - run: scripts/check-install rust python
        env:
          RUSTUP_TOOLCHAIN: "1.90"
