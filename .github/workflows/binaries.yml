# Builds and tests a binary for each platform and Node major, and packs them all. Publishes nothing.
name: binaries

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # In containers: an old glibc, so that the binaries load on old systems, and musl.
  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        libc: [glibc, musl]
        node: [20, 22, 24, 26]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - if: matrix.libc == 'glibc'
        uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
      - if: matrix.libc == 'glibc'
        # The image's own python3 is too old for node-gyp.
        name: Build and test with glibc 2.28
        run: |
          prefix=$(dirname "$(dirname "$(readlink -f "$(command -v node)")")")
          docker run --rm -v "$PWD:/heapline" -v "$prefix:/node" -w /heapline \
            "quay.io/pypa/manylinux_2_28_$(uname -m)" \
            sh -ec 'yum install -y libatomic; export PATH=/node/bin:/opt/python/cp312-cp312/bin:$PATH; npm test -- binary'
      - if: matrix.libc == 'musl'
        name: Build and test with musl
        run: |
          docker run --rm -v "$PWD:/heapline" -w /heapline "node:${{ matrix.node }}-alpine" \
            sh -ec 'apk add g++ make python3 linux-headers; npm test -- binary'
      - uses: actions/upload-artifact@v6
        with:
          name: prebuilds-${{ matrix.runner }}-${{ matrix.libc }}-${{ matrix.node }}
          path: prebuilds

  other:
    strategy:
      fail-fast: false
      matrix:
        # The node-gyp of Node 20 and 22 does not find a Visual Studio that is newer than 2022.
        runner: [macos-15, macos-15-intel, windows-2022]
        node: [20, 22, 24, 26]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
      - run: npm test -- binary
        shell: bash
      - uses: actions/upload-artifact@v6
        with:
          name: prebuilds-${{ matrix.runner }}-${{ matrix.node }}
          path: prebuilds

  pack:
    needs: [linux, other]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v7
        with:
          pattern: prebuilds-*
          path: prebuilds
          merge-multiple: true
      - run: node scripts/release.js --as-built
      - uses: actions/upload-artifact@v6
        with:
          name: tarball
          path: out/*.tgz
