name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: The tag is the crate's version
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: .ci/run

  build:
    needs: check
    strategy:
      matrix:
        # The names are those that install.sh asks for. Linux builds use an old glibc, so that they run on more systems.
        include:
          - { platform: linux-amd64, runner: ubuntu-22.04, program: aisessions }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm, program: aisessions }
          - { platform: darwin-amd64, runner: macos-15-intel, program: aisessions }
          - { platform: darwin-arm64, runner: macos-15, program: aisessions }
          - { platform: windows-amd64, runner: windows-2025, program: aisessions.exe }
    runs-on: ${{ matrix.runner }}
    env:
      ARCHIVE: aisessions-${{ matrix.platform }}.tar.gz
      PROGRAM: ${{ matrix.program }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update && rustup default stable
      - run: cargo build --release --locked
      - name: It finds a session
        run: target/release/"$PROGRAM" --home testdata/home search retry
      - run: cp target/release/"$PROGRAM" . && tar -czf "$ARCHIVE" "$PROGRAM" LICENSE README.md
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.ARCHIVE }}
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: cd dist && sha256sum -- *.tar.gz > SHA256SUMS
      - name: install.sh installs it
        run: AISESSIONS_RELEASE_URL="file://$PWD/dist" INSTALL_DIR="$RUNNER_TEMP/bin" ./install.sh
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/* install.sh
        env:
          GH_TOKEN: ${{ github.token }}
