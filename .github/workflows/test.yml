name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          # The latest patch. go.mod names the oldest Go that can build the project.
          go-version: "1.26"
          check-latest: true
          cache-dependency-path: |
            go.sum
            test/go.sum
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      - name: Put micromamba on PATH
        run: echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - uses: actions/cache@v4
        with:
          path: |
            .tools/helm3
            .tools/helm4
          key: helm-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('scripts/tools') }}
      - name: Install the published helm-diff
        env:
          HELM_DATA_HOME: ${{ runner.temp }}/helm
        run: |
          scripts/tools test
          PATH=$PWD/.tools/helm3:$PATH
          helm plugin install https://github.com/databus23/helm-diff --version v3.15.11
          echo "HELM_STAMP_TEST_HELM_DIFF=$(helm env HELM_PLUGINS)/helm-diff" >>"$GITHUB_ENV"
      - run: .ci/run
