name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The README's test command. Tests that need SDCC, Xvfb, Chromium or a heavy extra skip.
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -q -e ".[dev]"
      - run: python -m pytest -q -n 2

  # The manual, with a picture of each free game.
  site:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install -q -e ".[docs]"
      - run: gbcore roms fetch
      - run: python docs/tools/build_site.py site
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: site
