name: Release

on:
  push:
    tags: ["v*"]
  # A rehearsal, which never publishes.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, os: ubuntu-24.04 }
          - { platform: linux-arm64, os: ubuntu-24.04-arm }
          - { platform: win-x64, os: windows-2025 }
          - { platform: osx-arm64, os: macos-15 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: The tag must be the version
        if: github.event_name == 'push'
        run: |
          source scripts/release-platforms
          [ "$GITHUB_REF_NAME" = "v$version" ] || fail "Cargo.toml has version $version. Change it, or tag v$version."
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - run: scripts/release ${{ matrix.platform }}
      - run: scripts/check-downloads ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.platform }}
          path: dist/planecast*

  # The packages for .NET and Unity hold every platform's library, and one file has all the checksums.
  gather:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          merge-multiple: true
          path: dist
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/release dotnet
      - run: scripts/check-downloads dotnet
      - uses: actions/upload-artifact@v4
        with:
          name: downloads
          path: dist

  # Each step is off until an owner adds its token to the environment `release`.
  publish:
    if: github.event_name == 'push'
    needs: gather
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: release
    env:
      TO_GITHUB: ${{ secrets.RELEASE_TOKEN != '' }}
      TO_PYPI: ${{ secrets.PYPI_TOKEN != '' }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: downloads
          path: dist
      - if: env.TO_GITHUB == 'true'
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ secrets.RELEASE_TOKEN }}
      - if: env.TO_PYPI == 'true'
        run: pipx run twine upload --non-interactive dist/*.whl
        env:
          TWINE_USERNAME: __token__
          TWINE_PASSWORD: ${{ secrets.PYPI_TOKEN }}
