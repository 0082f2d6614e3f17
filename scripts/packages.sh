# shellcheck shell=bash disable=SC2034
# The Debian packages behind each ./dev command.

BUILD_PACKAGES=(
  g++ cmake ninja-build pkg-config python3 opencl-headers ocl-icd-opencl-dev spirv-tools spirv-headers
  libcli11-dev libgtest-dev libgmock-dev libflatbuffers-dev flatbuffers-compiler libzstd-dev libxxhash-dev
  nlohmann-json3-dev libfmt-dev libdtl-dev libclang-15-dev libdw-dev node-d3 libjs-highlight.js
  libtomlplusplus-dev
)
PACKAGING_PACKAGES=(dpkg-dev file)
FUZZ_PACKAGES=(clang-14 libclang-rt-14-dev llvm-14)
TEST_PACKAGES=(
  pocl-opencl-icd oclgrind mesa-opencl-icd clang-15 llvm-spirv-15 clpeak clblast-tests python3-pytest
  python3-numpy python3-pyopencl python3-opencv git openmpi-bin chromium zsh groff-base cvise procps
  "${PACKAGING_PACKAGES[@]}" "${FUZZ_PACKAGES[@]}"
)
FULL_TEST_PACKAGES=(piglit ffmpeg hashcat darktable)
LINT_PACKAGES=(clang-format clang-tidy shellcheck flake8 mypy git)

# Installs those of the named packages that are missing.
need() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "dev: there is no apt-get here; going on as if these were installed: ${missing[*]}" >&2
    return 0
  fi
  ((EUID == 0)) || as_root=(sudo)
  echo "dev: installing${as_root:+ with sudo}: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >/dev/null
}
