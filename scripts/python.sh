#!/usr/bin/env bash
# python.sh [ENVIRONMENT [CLIENT]]: installs any missing packages, builds Kiln, and leaves a virtual environment in
# which `import arrayfire` uses it. CLIENT goes to pip, unless the environment already has one.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
build=$root/build-release
environment=$(realpath --canonicalize-missing -- "${1:-$root/.venv}")
python=$environment/bin/python

if [[ ! -x $python ]]; then
    install_packages python3-venv
    python3 -m venv "$environment"
fi
if "$python" -I -c 'import importlib.util as u; raise SystemExit(bool(u.find_spec("arrayfire")))'; then
    "$python" -m pip install "${2:-arrayfire}"
fi

build_target all -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
cmake --install "$build" --prefix "$environment/kiln"

# Python runs this line as it starts, activated or not. Every client looks in AF_PATH first.
site=$("$python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
echo 'import os, sys; os.environ.setdefault("AF_PATH", os.path.join(sys.prefix, "kiln"))' >"$site/kiln.pth"

env -u AF_PATH "$python" -I -c 'import arrayfire; arrayfire.info()'
echo "Run $python, or first: source $environment/bin/activate"
