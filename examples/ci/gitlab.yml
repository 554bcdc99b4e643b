# Judges each merge request, posts the verdict as a note, and fails if a case is slower or there is no answer.
#
# 1. Copy this job into .gitlab-ci.yml.
# 2. Set the CI/CD variable WAVEKIT_SOURCE to where npm finds wavekit: a git URL, or the path of its package.
# 3. Set NOTE_TOKEN, masked, to a project access token with the Reporter role and the api scope. The job's own token
#    cannot write notes. Leave "Protect variable" off for both, or a merge request's pipeline will not get them.
# 4. Put in your runner's tags, and your own commands after --build. The runner needs Node, git and curl.
benchmark:
  tags: [gpu]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # One benchmark at a time, so that two do not share the GPU.
  resource_group: benchmark
  timeout: 1h
  variables:
    GIT_DEPTH: "0"
  before_script:
    - npm install --prefix .wavekit "${WAVEKIT_SOURCE:?set this CI/CD variable}" --allow-git=all
    - export PATH="$PWD/.wavekit/node_modules/.bin:$PATH"
  script:
    # The first variable is set only where the pipeline runs on the merged result.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - |
        judge() {
          status=0
          wavekit versus --commit "$base" --commit "$CI_COMMIT_SHA" --label target --label 'merge request' \
            --build 'make bench' ./bench \
            --threshold 3% --markdown comment.md --html report.html --junit junit.xml "$@" || status=$?
        }
        judge --max-time 20m
        # Status 3 is no answer, and more rounds often give one. It is no pass either, so the job fails if it stays.
        # To show that as a warning instead, give the job `allow_failure: { exit_codes: 3 }`.
        if [ "$status" = 3 ]; then judge --resume --max-rounds 400 --max-time 40m; fi
        exit "$status"
  # This runs after a failed script too. curl reads the note from its file, so the shell never sees the text.
  after_script:
    - |
        if [ -f comment.md ]; then
          curl --fail --silent --show-error --output /dev/null \
            --header "PRIVATE-TOKEN: $NOTE_TOKEN" --data-urlencode body@comment.md \
            "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
        fi
  artifacts:
    when: always
    paths: [report.html, versus-results]
    reports:
      junit: junit.xml
