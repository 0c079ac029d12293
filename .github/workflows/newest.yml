# A release of Home Assistant can break the integration without any commit here.
name: Newest Home Assistant

on:
  schedule:
    - cron: "17 4 * * 4"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
          check-latest: true
      - run: scripts/test-newest
      - run: scripts/accuracy --newest --show
        if: ${{ !cancelled() }}
