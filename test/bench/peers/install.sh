#!/usr/bin/env bash
# Installs the peers, each in its own package. Run it as `npm run bench:install`, which puts Node 24 on PATH.
set -euo pipefail
cd "$(dirname "$0")"

# deepagents compiles an addon, which must be built against that Node's headers.
npm_config_nodedir=$(dirname "$(find ../../../node_modules -type d -path '*node-linux-*' -name include | head -n 1)")
npm_config_nodedir=$(realpath "$npm_config_nodedir")
export npm_config_nodedir

(cd mastra && npm ci)
(cd deepagents && npm ci)

# OpenClaw's install script runs with no network and a home of its own.
(cd openclaw && npm ci --ignore-scripts)
home=$(mktemp -d)
(cd openclaw/node_modules/openclaw && HOME=$home unshare -rn node scripts/postinstall-bundled-plugins.mjs)
rm -rf "$home"
