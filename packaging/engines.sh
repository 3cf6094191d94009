#!/usr/bin/env bash
# engines.sh BUILD OUT: packs the Godot addon, the Unity package and the Windows library into OUT.
# The builds in BUILD and BUILD/windows must be done.
set -euo pipefail
build=$(readlink -f "$1")
out=$(readlink -f "$2")
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

(cd "$build/engines/godot" && cmake -E tar cf "$out/throng-godot-$version.zip" --format=zip addons)

# Unity's package manager looks for a folder of this name.
cp -r "$build/engines/unity/org.throng.client" "$work/package"
tar -czf "$out/org.throng.client-$version.tgz" -C "$work" package

windows=throng-windows-$version
cmake --install "$build/windows" --strip --prefix "$work/$windows" >/dev/null
cp "$build"/engines/godot/addons/throng/LICENSE* "$work/$windows"
(cd "$work" && cmake -E tar cf "$out/$windows.zip" --format=zip "$windows")
