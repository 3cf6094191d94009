#!/usr/bin/env bash
# Fills web/sdk with what `npm pack` puts in the SDK's package: one module, its types and its manual.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ -x node_modules/.bin/tsc ]] || npm ci --silent
esbuild web/sdk/index.ts --bundle --format=esm --target=es2022 --log-level=warning \
    --outfile=web/sdk/dist/index.js
node_modules/.bin/tsc web/sdk/index.ts --declaration --emitDeclarationOnly --strict --target es2022 \
    --module es2022 --moduleResolution bundler --outDir web/sdk/dist
# Node's way of resolving modules needs the endings.
sed -i -E "s|(['\"]\./[a-z_]+)(['\"])|\1.js\2|g" web/sdk/dist/*.d.ts
cp LICENSE web/sdk/LICENSE
cp docs/clients.md web/sdk/README.md
