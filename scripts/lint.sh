#!/usr/bin/env bash
# Checks the named folders, or the whole project.
set -euo pipefail
cd "$(dirname "$0")/.."
folders=("${@:-.}")

files() { git ls-files -z --cached --others --exclude-standard -- "${folders[@]}" | { grep -zE "$1" || true; }; }

echo "lint: clang-format, shellcheck, flake8, mypy"
files '\.(cpp|hpp|js)$' | xargs -0 -r clang-format --dry-run --Werror
files '(\.sh|\.bash|^dev|^\.ci/run)$' | xargs -0 -r shellcheck --external-sources
files '\.py$' | xargs -0 -r /usr/bin/python3 -m flake8
files '\.py$' | { grep -zv '^tests/' || true; } |
  xargs -0 -r /usr/bin/python3 -m mypy --strict --ignore-missing-imports --cache-dir build/mypy python/clcapture.pyi

echo "lint: clang-tidy"
cmake --preset default -B build/lint -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 >/dev/null
cmake --build build/lint --target clc_schema clc_embedded >/dev/null
pattern=$(IFS='|' && echo "${*:-.}")
if ! run-clang-tidy -quiet -j "$(nproc)" -p build/lint -extra-arg=-Wno-unknown-warning-option \
  "^$PWD/(build/lint/)?($pattern)" >build/lint/findings.txt 2>&1; then
  sed 's/\x1b\[[0-9;]*m//g' build/lint/findings.txt | grep -vE '^clang-tidy|warnings? generated'
  exit 1
fi
