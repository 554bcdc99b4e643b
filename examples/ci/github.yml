# Judges each pull request, posts the verdict as a comment, and fails if a case is slower or there is no answer.
#
# 1. Save this file as .github/workflows/benchmark.yml.
# 2. Set the repository variable WAVEKIT_SOURCE to where npm finds wavekit: a git URL, or the path of its package.
# 3. Put in your runner's labels, and your own commands after --build. The runner needs Node, git and gh.
name: benchmark

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: benchmark-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  versus:
    # A fork's token cannot comment. Also require approval for forks' workflows, since a fork can change this file.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, linux]
    timeout-minutes: 60
    steps:
      # HEAD is the pull request merged into its base, so the first parent is the base.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false

      # Values reach a script through env. Written into the script, a branch's name could run as a command.
      - name: Install wavekit
        env:
          WAVEKIT_SOURCE: ${{ vars.WAVEKIT_SOURCE }}
        run: |
          npm install --prefix "$RUNNER_TEMP/wavekit" "${WAVEKIT_SOURCE:?set this repository variable}" --allow-git=all
          echo "$RUNNER_TEMP/wavekit/node_modules/.bin" >> "$GITHUB_PATH"

      - name: Judge
        env:
          BASE_NAME: ${{ github.base_ref }}
          HEAD_NAME: ${{ github.head_ref }}
        run: |
          judge() {
            status=0
            wavekit versus --commit HEAD^1 --commit HEAD --label="$BASE_NAME" --label="$HEAD_NAME" \
              --build 'make bench' ./bench \
              --threshold 3% --markdown comment.md --html report.html "$@" || status=$?
          }
          judge --max-time 20m
          # Status 3 is no answer, and more rounds often give one. It is no pass either, so the job fails if it stays.
          if [ "$status" = 3 ]; then judge --resume --max-rounds 400 --max-time 40m; fi
          if [ "$status" = 3 ]; then echo '::error title=No answer::Nothing was found slower, but see the comment.'; fi
          exit "$status"

      - name: Post the verdict
        if: ${{ !cancelled() && hashFiles('comment.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          cat comment.md >> "$GITHUB_STEP_SUMMARY"
          gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file comment.md

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: benchmark
          path: |
            report.html
            versus-results
