name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # Debian, since Ubuntu's browsers are snaps. Privileged, for bubblewrap and the tests' own Docker daemon.
    container:
      image: python:3.11-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade tests build an earlier release
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory '*'
      - run: build/test

  host:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: windows-latest
            python: .venv/Scripts/python
            own-tests: tests/windows
          - os: macos-latest
            python: .venv/bin/python
            own-tests: tests/host/bridge
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    env:
      TABWRIGHT_DISPOSABLE_USER: "1" # some tests write to the registry and the credential store
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -c "import sys; sys.path.insert(0, 'build'); import environment; environment.prepare(for_tests=True)"
      - run: ${{ matrix.python }} -m pytest -q @tests/portable.txt ${{ matrix.own-tests }}
