# shellcheck shell=bash disable=SC2034
# The Debian packages behind each ./dev command.

# Debian 12 needs a later LLVM than its usual one, 14. Debian 13 has no Oclgrind.
if grep -qs 'VERSION_ID="12"' /etc/os-release; then
  LLVM=15 FUZZ_LLVM=14 DRIVER_PACKAGES=(mesa-opencl-icd oclgrind)
else
  LLVM=19 FUZZ_LLVM=19 DRIVER_PACKAGES=(mesa-opencl-icd)
fi

LIBRARY_PACKAGES=(
  opencl-headers ocl-icd-opencl-dev spirv-tools spirv-headers
  libcli11-dev libgtest-dev libgmock-dev libflatbuffers-dev libzstd-dev libxxhash-dev zlib1g-dev
  nlohmann-json3-dev libfmt-dev "libclang-$LLVM-dev" "libclang-cpp$LLVM-dev"
  "llvm-$LLVM-dev" libdw-dev node-d3 libtomlplusplus-dev
)
BUILD_PACKAGES=(
  g++ cmake ninja-build pkg-config flatbuffers-compiler python3 python3-dev pybind11-dev "${LIBRARY_PACKAGES[@]}"
)
PACKAGING_PACKAGES=(dpkg-dev file)
FUZZ_PACKAGES=("clang-$FUZZ_LLVM" "libclang-rt-$FUZZ_LLVM-dev" "llvm-$FUZZ_LLVM")
TEST_PACKAGES=(
  pocl-opencl-icd "${DRIVER_PACKAGES[@]}" "clang-$LLVM" "llvm-spirv-$LLVM" clpeak clblast-tests python3-pytest
  python3-numpy python3-pyopencl python3-opencv python3-mpi4py python3-websocket git openmpi-bin chromium
  firefox-esr zsh groff-base cvise procps mypy
  python3-junitparser "${PACKAGING_PACKAGES[@]}" "${FUZZ_PACKAGES[@]}"
)
FULL_TEST_PACKAGES=(piglit ffmpeg hashcat darktable leela-zero)
PORTABILITY_PACKAGES=(mmdebstrap debian-archive-keyring g++-aarch64-linux-gnu qemu-user-static rsync)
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
