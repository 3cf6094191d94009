#!/usr/bin/env bash
# Fills clients/typescript with what `npm pack` puts in the SDK's package: one module, its types and its manual.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ -x node_modules/.bin/tsc ]] || npm ci --silent
esbuild clients/typescript/index.ts --bundle --format=esm --target=es2022 --log-level=warning \
    --outfile=clients/typescript/dist/index.js
node_modules/.bin/tsc clients/typescript/index.ts --declaration --emitDeclarationOnly --strict --target es2022 \
    --module es2022 --moduleResolution bundler --outDir clients/typescript/dist
# Node's way of resolving modules needs the endings.
sed -i -E "s|(['\"]\./[a-z_]+)(['\"])|\1.js\2|g" clients/typescript/dist/*.d.ts
cp LICENSE clients/typescript/LICENSE
cp docs/clients.md clients/typescript/README.md
