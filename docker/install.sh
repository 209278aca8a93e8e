#!/bin/sh
# Every build step of the image: install.sh cpu|cuda ROOT UID
# ROOT is / in the image, and an empty folder in the test. UID will own the volumes.
# TORCH_BUILD, if set, overrides the variant's build of PyTorch: see scripts/install-torch.
set -eu

variant=$1
root=${2%/}
owner=$3
source=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/opt/graphask

case $variant in
    cpu) torch_build=cpu ;;
    cuda) torch_build=cu126 ;; # faiss-gpu is built for CUDA 12
    *) echo "The variant must be cpu or cuda, not '$variant'." >&2 && exit 2 ;;
esac

python3 -m venv "$venv"
"$source/scripts/install-torch" "$venv" "${TORCH_BUILD-$torch_build}"
"$venv/bin/pip" install "$source"
if [ "$variant" = cuda ]; then
    # Both packages install the module `faiss`, so only one may be present.
    "$venv/bin/pip" uninstall --yes faiss-cpu
    "$venv/bin/pip" install faiss-gpu
fi
"$venv/bin/python" -I -c "import torch, faiss"

install -m 755 "$source/docker/healthcheck.py" "$venv/bin/graphask-healthcheck"
install -d -o "$owner" "$root/data" "$root/models"
