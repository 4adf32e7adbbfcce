// Runs one kernel by both routes. Its argument is the path of kernels.hpp.
#include "kernels.hpp"

#include <iostream>
#include <numeric>

int main(int argc, char** argv) try {
    const ki::backend backend;
    ki::buffer<float, 2> in(5, 3);
    std::iota(in.begin(), in.end(), 0.0F);
    ki::buffer<float, 2> native(3, 5);
    ki::buffer<float, 2> compiled(3, 5);
    const ki::ndrange problem{.size = {5, 3}, .group_size = {4, 2}};

    backend.kernel(transpose)(problem, native, in);
    backend.compile_file(argc > 1 ? argv[1] : "kernels.hpp", {.kernel = "transpose"})(problem, compiled, in);

    std::cout << "out(2, 4) is " << native(2, 4) << " natively and " << compiled(2, 4) << " as bytecode\n";
    return native.elements() == compiled.elements() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
}
