# Copy to .github/workflows/crossexam.yml.
#
# A review runs the change's own tests, so it is safe for pull requests from forks
# only as written: on pull_request (never pull_request_target), with no secrets,
# and with a token that can only read. Results are uploaded by a second job, which
# runs none of the change's code.
name: crossexam

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # a shallow clone lacks the base
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - name: Install crossexam
        working-directory: ${{ runner.temp }}
        run: go install github.com/crossexam/crossexam/examples/crossexam@latest # pin a version
      - name: Review
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        run: |
          # A branch's first push has no commit before it; the last commit is then reviewed.
          case "$BASE" in *[!0]*) ;; *) BASE= ;; esac
          crossexam review --base "$BASE" --head HEAD --no-save \
            --out "sarif=$RUNNER_TEMP/review/review.sarif" \
            --out "html=$RUNNER_TEMP/review/review.html" \
            --out "comment=$RUNNER_TEMP/review/comment.md"
      - name: Summarise
        if: ${{ !cancelled() }}
        run: cat "$RUNNER_TEMP/review/comment.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: review
          path: ${{ runner.temp }}/review

  annotate:
    needs: review
    if: ${{ !cancelled() && github.event_name != 'merge_group' }}
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: review
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: review.sarif
          category: crossexam
