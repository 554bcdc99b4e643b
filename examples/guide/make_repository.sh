#!/bin/sh
# Makes the repository of docs/guide.md in a new folder: a branch `tidy` of six commits, of which one slows a kernel.
set -eu
folder=${1:?name the folder to make}
mkdir "$folder"
cp -R "$(dirname "$0")/project/." "$folder"
cd "$folder"

# A fixed author and date give everyone the hashes that the guide shows.
export GIT_CONFIG_GLOBAL=/dev/null
export GIT_AUTHOR_NAME=example GIT_AUTHOR_EMAIL= GIT_AUTHOR_DATE=2026-01-01T00:00:00Z
export GIT_COMMITTER_NAME=example GIT_COMMITTER_EMAIL= GIT_COMMITTER_DATE=2026-01-01T00:00:00Z

commit() {
  git add --all
  git commit --quiet --message "$1"
}

edit() {
  sed -i "$1" kernels.h
  commit "$2"
}

git init --quiet --initial-branch main --object-format sha1
printf '%s\n' /bench '/*-results/' /.kernel_swap/ > .gitignore
commit "Add two kernels and their benchmark"

git switch --quiet --create tidy
edit '1i #pragma once' "Guard the header"
edit 's/total/result/g' "Name the results"
edit 's/int n)/const int n)/' "Mark the sizes as constant"
edit 's/LANES 8/LANES 1/' "Use fewer registers"
edit 's/sums/partial/g' "Name the partial sums"
edit 's/const int n)/int n)/' "Drop a needless const"
