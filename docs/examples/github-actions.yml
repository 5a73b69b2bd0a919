name: ROCgdb tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  rocgdb:
    # A machine with a GPU, dejaroc on PATH, and a ROCm tree in ./build.
    runs-on: [self-hosted, linux]
    timeout-minutes: 60
    env:
      OUTPUT_ARTIFACTS_DIR: ./build
      DEJAROC_HISTORY: dejaroc-history.json
      DEJAROC_OUT: dejaroc-run-${{ github.run_id }}-${{ github.run_attempt }}
      # Ends, with its reports, before timeout-minutes would.
      DEJAROC_DEADLINE: "3300"
    steps:
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.DEJAROC_HISTORY }}
          key: dejaroc-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: dejaroc-history-

      - name: Test
        run: test_rocgdb --parallel

      # A red run is the one whose history and logs matter most.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ env.DEJAROC_HISTORY }}
          key: dejaroc-history-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ env.DEJAROC_OUT }}
          path: ${{ env.DEJAROC_OUT }}
