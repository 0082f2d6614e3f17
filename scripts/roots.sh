#!/usr/bin/env bash
# Makes and enters the Debian systems of ./dev portability, under build/roots. It takes root.
#
#   roots.sh make debian11|debian13|arm64
#   roots.sh run NAME COMMAND...          with the folder that SHARED names at /shared
set -euo pipefail
script=$(readlink -f "$0")
cd "$(dirname "$script")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
action=$1 name=$2
shift 2
root=$PWD/build/roots/$name

make_root() {
  [[ -e $root/.made ]] && return
  rm -rf --one-file-system "$root"
  mkdir -p "$root"
  case $name in
    debian11) mmdebstrap --variant=apt --include=pocl-opencl-icd,python3-pyopencl,ocl-icd-libopencl1 bullseye "$root" ;;
    debian13) mmdebstrap --variant=apt trixie "$root" ;;
    arm64)
      # Only unpacked, so nothing of it has to run yet.
      mmdebstrap --variant=extract --architectures=arm64 \
        --include="${LIBRARY_PACKAGES[*]} libstdc++-12-dev coreutils pocl-opencl-icd" bookworm "$root"
      # The cross compiler sees it from outside, where an absolute link would lead astray.
      find "$root" -type l -lname '/*' -print0 | while read -r -d '' link; do
        ln -sfnr "$root$(readlink "$link")" "$link"
      done
      ;;
  esac
  mkdir -p "$root"/{shared,proc,sys,dev,tmp}
  touch "$root/.made"
}

# In namespaces of its own, so that no mount outlives the command.
enter_root() {
  mount --bind "$root" "$root"
  mount -t proc none "$root/proc"
  mount --rbind /sys "$root/sys"
  mount --rbind /dev "$root/dev"
  mount --bind "$SHARED" "$root/shared"
  if [[ $name == arm64 ]]; then
    # From Linux 6.7 on, a user namespace has interpreters of its own.
    mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
    cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
  else
    cp /etc/hosts /etc/resolv.conf "$root/etc"
  fi
  exec chroot "$root" /usr/bin/env -i -C /shared HOME=/tmp PATH=/usr/sbin:/usr/bin:/bin LANG=C.UTF-8 "$@"
}

case $action in
  make) make_root ;;
  run)
    namespaces=(--mount --pid --fork --kill-child)
    [[ $name != arm64 ]] || namespaces+=(--map-root-user)
    exec unshare "${namespaces[@]}" "$script" enter "$name" "$@"
    ;;
  enter) enter_root "$@" ;;
esac
