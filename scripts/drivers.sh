#!/usr/bin/env bash
# Installs the drivers and the loaders that Debian lacks into .drivers, where the tests look for them.
# Arguments name further packages of conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

folder=${CLCAPTURE_DRIVERS:-$PWD/.drivers}
mkdir -p "$folder"
need "${DRIVER_PACKAGES[@]}"
oclgrind=/usr/lib/oclgrind/liboclgrind-rt-icd.so
[[ ! -e $oclgrind ]] || echo $oclgrind >"$folder/oclgrind.icd"

if ! command -v micromamba >/dev/null; then
  echo "dev: the further drivers come from conda-forge; install micromamba first" >&2
  exit 1
fi
# One environment each, since they bring LLVMs and loaders that conflict.
for package in pocl-cpu=7.1 intel-opencl-rt=2026 cuda-opencl=13 ocl-icd=2.2.13 ittapi=3 "$@"; do
  prefix=$folder/${package%=*}
  [[ -e $prefix/.installed ]] && continue
  echo "dev: installing $package into $prefix" >&2
  wanted=("$package")
  # The module is built for one version of Python, and Debian's is the one with PyOpenCL.
  [[ $package == ittapi=* ]] && wanted+=("python=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_python_version())')")
  [[ $package == openmm=* ]] && wanted+=(python=3.12 numpy)
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "${wanted[@]}"
  touch "$prefix/.installed"
done
# For PYTHONPATH: a folder with ittapi alone, so that the environment's other modules hide none of Debian's.
mkdir -p "$folder/python"
ln -sfn "$(find "$folder/ittapi/lib" -type d -path '*/site-packages/ittapi')" "$folder/python/ittapi"
