#!/usr/bin/env bash
# Builds with conda-forge's packages alone, and packs a tree that runs from anywhere on glibc 2.28 or later.
set -euo pipefail
cd "$(dirname "$0")/.."
environment=$PWD/build/conda/env
build=$PWD/build/conda/build

if [[ ${1:-} != --in-environment ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "dev: the archive is built with conda-forge's packages; install micromamba first" >&2
    exit 1
  fi
  if ! cmp -s environment.yml "$environment/.made-from"; then
    rm -rf "$environment" "$build"
    micromamba create --quiet --yes --prefix "$environment" --override-channels --channel conda-forge \
      --file environment.yml
    cp environment.yml "$environment/.made-from"
  fi
  exec micromamba run --prefix "$environment" scripts/archive.sh --in-environment
fi

cmake --preset conda --log-level=WARNING >/dev/null
cmake --build "$build" --parallel "$(nproc)"
name=$("$build/bin/clcapture" --version | tr ' ' -)-linux-$(uname -m)
tree=$build/$name
rm -rf "$tree"
cmake --install "$build" --prefix "$tree" --strip >/dev/null

# A library of the environment's, with the notice of the package that it is from.
bundle() {
  local record package notices
  cp "$1" "$tree/libexec/clcapture/lib/"
  record=$(grep -lF "\"lib/$(basename "$(readlink -f "$1")")\"" "$environment"/conda-meta/*.json | head -n 1)
  package=$(python -c 'import json, sys; print(json.load(open(sys.argv[1]))["extracted_package_dir"])' "$record")
  notices=$package/info/licenses
  [[ -d $notices ]] || notices=$package/share/licenses
  cp -rT "$notices" "$tree/share/doc/clcapture/third-party/$(basename "$package")"
}

# Only these three need more than the C library. No application and no driver meets what they load.
helpers=("$tree"/libexec/clcapture/clcapture-{frontend,probe,spirv})
mkdir "$tree/libexec/clcapture/lib"
while read -r library; do
  bundle "$library"
done < <(ldd "${helpers[@]}" | sed -n 's/.* => \(.*\) (0x.*/\1/p' | grep -F "$environment" |
  awk -F/ '!seen[$NF]++')

find "$tree" -type f \( -executable -o -name '*.so*' \) -print0 | while read -r -d '' file; do
  patchelf --remove-rpath "$file"
done
"$STRIP" --strip-unneeded "$tree"/libexec/clcapture/lib/*
# Unlike a RUNPATH, this holds for their libraries' own libraries too.
patchelf --force-rpath --set-rpath "\$ORIGIN/lib" "${helpers[@]}"

tar --create --gzip --owner=0 --group=0 --mode=a+rX,go-w --file "build/$name.tar.gz" --directory "$build" "$name"
echo "build/$name.tar.gz"
