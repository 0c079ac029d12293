name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
          check-latest: true
          cache: pip
          cache-dependency-path: requirements-dev.txt
      - run: scripts/test
      - run: scripts/test-install
      - run: scripts/lint-page

  browser:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
          check-latest: true
      # The runner lets only root make a network namespace.
      - run: sudo env "PATH=$PATH" CHROMIUM=google-chrome scripts/test-browser

  hassfest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: home-assistant/actions/hassfest@master

  hacs:
    runs-on: ubuntu-latest
    steps:
      - uses: hacs/action@main
        with:
          category: integration
