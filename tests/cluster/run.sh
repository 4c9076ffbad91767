#!/usr/bin/env bash
# Installs the extras under .tools/cluster. The tests start PostgreSQL and Ray themselves, and stop them by process id.
set -euo pipefail
cd "$(dirname "$0")/../.."
UV_PROJECT_ENVIRONMENT=.tools/cluster "${UV:-uv}" sync --quiet --frozen --extra ray --python .venv/bin/python

echo "The whole suite, with every workspace on PostgreSQL:"
.tools/cluster/bin/python -m pytest -q -n 2 -p tests.cluster.on_postgres -m 'not cluster and not interop and not real_model'
echo "Moving, reviewing together, and Ray:"
.tools/cluster/bin/python -m pytest -q -m cluster tests/cluster
