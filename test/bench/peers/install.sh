#!/usr/bin/env bash
# Installs the peers, each in its own package. Run it as `npm run bench:install`, which puts Node 24 on PATH.
set -euo pipefail
cd "$(dirname "$0")"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# deepagents compiles an addon, which must be built against that Node's headers.
(cd "$scratch" && tar -xzf "$(npm pack --silent "$(node -p '`node-linux-${process.arch}@${process.versions.node}`')")")
export npm_config_nodedir=$scratch/package

(cd mastra && npm ci)
(cd deepagents && npm ci)

# OpenClaw's install script runs with no network and a home of its own.
(cd openclaw && npm ci --ignore-scripts)
(cd openclaw/node_modules/openclaw && HOME=$scratch unshare -rn node scripts/postinstall-bundled-plugins.mjs)
