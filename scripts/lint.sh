#!/usr/bin/env bash
# Checks the named folders, or the whole project. The flags are those of tidy.py.
set -euo pipefail
cd "$(dirname "$0")/.."
folders=()
for word in "$@"; do [[ $word == -* ]] || folders+=("$word"); done

files() { git ls-files -z --cached --others --exclude-standard -- "${folders[@]}" | { grep -zE "$1" || true; }; }

echo "lint: clang-format, shellcheck, flake8, mypy"
files '\.(cpp|hpp|js)$' | xargs -0 -r clang-format --dry-run --Werror
files '(\.sh|\.bash|^dev|^\.ci/run)$' | xargs -0 -r shellcheck --external-sources
files '\.py$' | xargs -0 -r /usr/bin/python3 -m flake8
files '\.py$' | { grep -zv '^tests/' || true; } |
  xargs -0 -r /usr/bin/python3 -m mypy --strict --ignore-missing-imports --cache-dir build/mypy python/clcapture.pyi

cmake --preset default -B build/lint -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 >/dev/null
cmake --build build/lint --target clc_schema clc_embedded >/dev/null
/usr/bin/python3 -B scripts/tidy.py "$@"
