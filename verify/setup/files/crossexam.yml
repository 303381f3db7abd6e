# Goes in .github/workflows/crossexam.yml. It needs no secret and no paid feature.
#
# A review runs the change's own tests, so it is safe for pull requests from forks
# only as written: on pull_request (never pull_request_target), with no secrets,
# and with a token that can only read.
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
    env:
      BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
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
      - name: Install the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0 # Ubuntu forbids what it needs
      - name: Download the modules of both sides, since the sandbox has no network
        continue-on-error: true # the review says what does not build
        run: |
          for rev in HEAD "$(git merge-base "$BASE" HEAD || echo HEAD~)"; do
            dir=$(mktemp -d)
            git archive "$rev" | tar -x -C "$dir"
            find "$dir" -name testdata -prune -o -name go.mod -execdir go mod download ';'
          done
      - name: Review
        env:
          # An escalation means that a person must look. It is a warning here, and leaves the
          # check green. Set this to true unless every merge needs a person's approval anyway.
          FAIL_ON_ESCALATION: false
        run: |
          # A branch's first push has no commit before it, and a force push leaves it behind.
          if ! git merge-base "$BASE" HEAD >/dev/null 2>&1; then
            echo "::notice title=crossexam::The commit before this push is not here, so the review chooses its own base."
            BASE=
          fi
          status=0
          crossexam review --base "$BASE" --head HEAD --sandbox --allow-empty --no-save --format github \
            --out "comment=$RUNNER_TEMP/review/comment.md" \
            --out "html=$RUNNER_TEMP/review/review.html" \
            --out "json=$RUNNER_TEMP/review/review.json" || status=$?
          if [ -f "$RUNNER_TEMP/review/comment.md" ]; then
            cat "$RUNNER_TEMP/review/comment.md" >> "$GITHUB_STEP_SUMMARY"
          fi
          if [ "$status" = 3 ] && [ "$FAIL_ON_ESCALATION" != true ]; then
            echo "::warning title=crossexam::This change did not pass: a person must look. See the job's summary."
            status=0
          fi
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: review
          path: ${{ runner.temp }}/review
