name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  linux:
    name: Linux, every test
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: oven-sh/setup-bun@v2
        with:
          bun-version-file: package.json
      # As root, to install tools and to mount the test sticks.
      - run: sudo env "PATH=$PATH" .ci/run

  portable:
    name: ${{ matrix.os }}, the portable tests
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: oven-sh/setup-bun@v2
        with:
          bun-version-file: package.json
      - run: bun scripts/install.ts
      # The compiled program's coding job, undo and demo, then the model clients,
      # context handling, transcript and text. Other tests assume Linux.
      - run: >-
          bun test --timeout 60000 test/e2e/portable.test.ts
          test/services/llm/ test/services/context/
          test/protocol/ test/platform/clip.test.ts test/platform/text.test.ts
