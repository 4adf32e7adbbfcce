set -euo pipefail

CMAKE_GENERATOR=Ninja "$PYTHON" -m pip install --no-build-isolation --no-deps -v . \
    -C build-dir=build -C cmake.define.KI_RUNTIME_LLVM_ROOT=. -C cmake.define.LLVM_ROOT="$PREFIX"

# The Python package's folder is a prefix, and so is the environment. Moved there, the commands start without Python,
# and find_package(ki-emu) needs no hint. The module finds them by links.
cd "$SP_DIR/ki_emu"
cp -a bin include share "$PREFIX"
rm -r bin include share
mv lib/libki* "$PREFIX/lib"
mv lib/cmake/ki-emu "$PREFIX/lib/cmake"
ln -sr "$PREFIX"/{bin,include} .
ln -sr "$PREFIX/lib/libki-opencl.so" lib
