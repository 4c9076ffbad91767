#!/usr/bin/env bash
# Installs the real tools, each in an environment of its own under .tools/interop, and loads every export in them.
set -euo pipefail
cd "$(dirname "$0")/../.."
UV=${UV:-uv}
TOOLS=${INTEROP_TOOLS:-$PWD/.tools/interop}

python_tool() {
    local name=$1
    shift
    [ -d "$TOOLS/$name" ] || "$UV" venv --quiet --python .venv/bin/python "$TOOLS/$name"
    "$UV" pip install --quiet --python "$TOOLS/$name" "$@"
}

node_is_recent() {
    node -e 'const [major, minor] = process.versions.node.split("."); process.exit(major * 100 + +minor < 2222 ? 1 : 0)' 2>/dev/null
}

python_tool data 'datasets==5.2.0' 'mlcroissant[parquet]==1.1.1' 'openai==3.76.1'
VERIFIERS=('jsonschema>=4.23' 'math-verify>=0.9,<0.10' 'pydantic-monty>=1.7,<2')
python_tool inspect 'inspect-ai==0.3.298' 'openai==3.76.1' "${VERIFIERS[@]}"
python_tool lm-eval 'lm-eval[api]==0.4.13' "${VERIFIERS[@]}"

export PATH=$TOOLS/node/bin:$PATH
if ! node_is_recent; then
    command -v micromamba >/dev/null || { echo "promptfoo needs Node.js 22.22 or later." >&2; exit 1; }
    micromamba create --quiet --yes --prefix "$TOOLS/node" --channel conda-forge 'nodejs>=22.22,<25'
fi
if [ ! -f "$TOOLS/promptfoo/installed-0.126.0" ]; then
    npm install --prefix "$TOOLS/promptfoo" --no-audit --no-fund --loglevel error promptfoo@0.126.0
    touch "$TOOLS/promptfoo/installed-0.126.0"
fi

exec .venv/bin/pytest -q -m interop tests/interop "$@"
