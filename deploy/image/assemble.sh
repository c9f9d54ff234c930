#!/bin/bash
# Usage: assemble.sh BUILD_FOLDER ROOT
#
# Lays out the files of the images under ROOT. /opt/piezo holds the executables with their own
# libraries, loader and time zones, so it runs in an empty root and on any Linux base image.
set -euo pipefail
umask 022

build=$1 root=$2
home=/opt/piezo
cmake --install "$build" --prefix "$root$home" --strip >/dev/null
mkdir -p "$root$home/lib" "$root/etc/ssl/certs"

mapfile -t programs < <(find "$root$home/bin" -type f)
loader=$(patchelf --print-interpreter "${programs[0]}")
ldd "${programs[@]}" | awk '$2 == "=>" { print $3 }' | sort -u |
    xargs cp --dereference --target-directory="$root$home/lib" "$loader"
for program in "${programs[@]}"; do
    # RPATH, unlike RUNPATH, also applies to the libraries' own dependencies.
    patchelf --set-interpreter "$home/lib/${loader##*/}" --force-rpath --set-rpath "$home/lib" "$program"
done

cp --recursive /usr/share/zoneinfo "$root$home/share/"
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/"
install --directory --mode=1777 "$root/tmp"
