#!/usr/bin/env bash
# Installs the drivers and the loader that Debian lacks into .drivers, where the tests look for them.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

folder=${CLCAPTURE_DRIVERS:-$PWD/.drivers}
mkdir -p "$folder"
need oclgrind mesa-opencl-icd
echo /usr/lib/oclgrind/liboclgrind-rt-icd.so >"$folder/oclgrind.icd"

if ! command -v micromamba >/dev/null; then
  echo "dev: the further drivers come from conda-forge; install micromamba first" >&2
  exit 1
fi
# One environment each, since they bring LLVMs and loaders that conflict.
for package in pocl-cpu=7.1 intel-opencl-rt=2026 cuda-opencl=13; do
  prefix=$folder/${package%=*}
  [[ -e $prefix/.installed ]] && continue
  echo "dev: installing $package into $prefix" >&2
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$package"
  touch "$prefix/.installed"
done
