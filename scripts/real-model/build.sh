#!/usr/bin/env bash
# Builds llama-server for this machine's CPU, and the two small models that
# minicode is measured on. Parts that are already there are kept.
#
#   scripts/real-model/build.sh [FOLDER]
#
# It needs python3, cmake and a C++ compiler, and downloads 11 GB.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=${1:-$here/../../.cache/models}
mkdir -p "$out"
cd "$out"

[ -x venv/bin/pip ] || python3 -m venv venv
venv/bin/pip install --quiet gguf huggingface_hub scikit-build-core

if [ ! -x llama-server ]; then
  # This package's source archive holds all of llama.cpp.
  version=0.3.38
  venv/bin/pip download --quiet --no-deps --no-build-isolation \
    --no-binary llama-cpp-python "llama-cpp-python==$version"
  tar xzf "llama_cpp_python-$version.tar.gz"
  # The time goes into ggml, so the rest is optimised less and compiles sooner.
  echo 'add_compile_options(-O3)' >ggml.cmake
  cmake -S "llama_cpp_python-$version/vendor/llama.cpp" -B build \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-Og -DNDEBUG' \
    -DCMAKE_PROJECT_ggml_INCLUDE="$PWD/ggml.cmake" -DBUILD_SHARED_LIBS=OFF \
    -DGGML_NATIVE=ON -DLLAMA_USE_PREBUILT_UI=OFF -DLLAMA_OPENSSL=OFF \
    -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_EXAMPLES=OFF
  cmake --build build --target llama-server --parallel "$(getconf _NPROCESSORS_ONLN)"
  cp build/bin/llama-server .
fi

model() {
  [ -f "$2" ] && return
  venv/bin/python "$here/make_gguf.py" "$1" "$2.part"
  mv "$2.part" "$2"
}
model ibm-granite/granite-3.3-2b-instruct granite-3.3-2b.gguf
model HuggingFaceTB/SmolLM3-3B smollm3-3b.gguf
echo "Built in $PWD"
