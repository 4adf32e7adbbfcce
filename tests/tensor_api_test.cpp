// Built-in kernels from C++ and from the command line.
#include "ki/ki.hpp"
#include "ki/tensor.hpp"
#include "session/arguments/npy.hpp"
#include "support.hpp"
#include "support/files.hpp"

namespace ki::test {
namespace {

using Floats = std::vector<float>;
using Matrix = buffer<float, 2>;

template <class T>
std::string npy(const Folder& folder, const std::string& name, const std::string& code,
                const std::vector<std::uint64_t>& shape, const std::vector<T>& values) {
    session::write_any_npy(folder.path(name + ".npy"), code, shape, std::as_bytes(std::span(values)));
    return name + "=@" + folder.path(name + ".npy");
}

} // namespace

TEST_CASE("built-ins run on the API's buffers") {
    const backend device;
    const Matrix a({3, 2}, {1, 2, 3, 4, 5, 6});
    auto c = Matrix::uninitialized(2, 2);
    matmul(a, a, c, {.trans_b = true})(device);
    CHECK(c.elements() == Floats{14, 32, 32, 77});
    gemm(-1, tensor(a).reshaped({2, 2}, {3, 1}, 1), tensor(a).reshaped({2, 2}), 0.5, c, c)(device);
    CHECK(c.elements() == Floats{-4, 0, -7, 4.5});
    leaky_relu(c, c, 0.5).run_reference();
    buffer<std::uint16_t, 2> bits(2, 2);
    convert(c, tensor(bits).as(element_type::bfloat16))(device);
    CHECK(bits.elements() == std::vector<std::uint16_t>{0xc000, 0, 0xc060, 0x4090});

    auto unwritten = Matrix::uninitialized(2, 2);
    CHECK(leaky_relu(unwritten, c, 1).check(device).has("uninitialized-read"));
    CHECK(gemm(1, a, a, 0, unwritten, unwritten, {.trans_b = true}).check(device).is_clean());
    CHECK_THROWS_AS(matmul(c, c, c)(device), findings_error);
    CHECK(matmul(c, c, c).check(backend({.suppress = {"aliased-tensors"}})).is_clean());
    CHECK(error_of([&] { matmul(a, a, c)(device); }) ==
          "matmul: 'a' (float32[2, 3]) has 3 columns, but 'b' (float32[2, 3]) has 2 rows");
    CHECK(has(error_of([&] { leaky_relu(a, a, 1)(device); }), "the result's buffer is const"));
    CHECK(has(error_of([&] { leaky_relu(tensor(a).reshaped({4}, {}, 3), c, 1)(device); }),
              "does not lie within the buffer's 6"));
}

TEST_CASE("the API's command buffer replays kernels, copies and built-ins, and says what it fused") {
    const backend device;
    Matrix a({2, 2}, {1, -2, 3, -4});
    Matrix c(2, 2);
    Matrix kept(2, 2);
    command_buffer commands(device);
    float added = 1;
    commands.add(device.native([](view<float, 2> x, float number) { x.data()[get_global_id().x] += number; }),
                 grid{1, 4}, a, added);
    added = 100;
    commands.add_copy(c, kept);
    commands.add(matmul(a, a, c));
    commands.add(leaky_relu(c, c, 0.25));
    CHECK_THROWS_AS(commands(), std::logic_error);
    CHECK(commands.finalize() ==
          std::vector<std::string>{"fused matmul of float32[2, 2] and float32[2, 2] with leaky_relu"});
    CHECK_THROWS_AS(commands.add_copy(c, kept), std::logic_error);
    commands();
    commands();
    CHECK(kept.elements() == Floats{0, 1, -1, 5});
    CHECK(c.elements() == Floats{9, 0, 5, 4});
}

TEST_CASE("a C++ kernel can claim to equal a built-in") {
    const std::string source =
        "#include <ki/ki.hpp>\n[[clang::annotate(\"equals leaky_relu in=x[n] out=x[n] coefficient=slope\")]]\n"
        "void relu(float* x, unsigned n, float slope) { float& v = x[ki::get_global_id().x]; if (v < 0) v *= slope; }";
    buffer<float> values{-4, 4, -8};
    CHECK(backend().compile_source(source).check(grid{1, 2}, values, 3, 0.5).has("wrong-result"));
    backend({.claims = claims::replace}).compile_source(source)(grid{1, 1}, values, 3, 0.5);
    CHECK(values.elements() == Floats{-1, 4, -4});
}

TEST_CASE("built-ins run on npy files") {
    const Folder folder;
    const std::string a = npy(folder, "a", "f4", {2, 3}, Floats{1, 2, 3, -4, -5, -6});
    const std::string b = npy(folder, "b", "f4", {2, 3}, Floats{1, 0, 0, 1, 1, 1});
    const auto chain =
        ki_emu({"built-in", "matmul", "leaky_relu", "convert", "--arg", a, "--arg", b, "--trans-b", "--coefficient",
                "0.5", "--type", "dst=int8", "--print", "out", "--save", "dst=" + folder.path("out.npy")});
    CHECK(chain.output == "out = [1, 6, -2, -7.5]\nclean: fused matmul of float32[2, 3] and float32[2, 3] with "
                          "leaky_relu and convert; all checks\n");
    const session::Array saved = session::read_any_npy(folder.path("out.npy"));
    CHECK(saved.code == "i1");
    CHECK(saved.shape == std::vector<std::uint64_t>{2, 2});
    CHECK(static_cast<std::int8_t>(saved.bytes.bytes()[3]) == -7);

    const auto expecting = [&](float last) {
        return ki_emu({"built-in", "matmul", "--arg", a, "--arg", b, "--trans-b", "--reference", "--format", "json",
                       "--expect", npy(folder, "c", "f4", {2, 2}, Floats{1, 6, -4, last})});
    };
    CHECK(expecting(-15.000002F).exit_status == 0);
    CHECK(has(expecting(-15.1F).output, "1 of the 4 elements of 'c' differs; [1, 1] is -15, and should be -15.1"));

    // Big-endian complex numbers in Fortran's order.
    npy(folder, "src", "c8", {2, 2}, std::vector<std::uint32_t>{0x803f, 0x40, 0x4040, 0, 0x8040, 0, 0, 0xa040});
    std::string bytes = support::read_file(folder.path("src.npy"), 1024);
    bytes.replace(bytes.find("<c8"), 1, ">").replace(bytes.find("False"), 5, "True ");
    CHECK(ki_emu({"built-in", "convert", "--arg", "src=@" + folder.write("src.npy", bytes), "--type", "dst=complex128",
                  "--print", "dst"})
              .output.starts_with("dst = [(1, 2), (4, 0), (3, 0), (0, 5)]\n"));

    const auto refusal = [](std::vector<std::string> words) {
        words.insert(words.begin(), "built-in");
        const auto result = ki_emu(words);
        return std::to_string(result.exit_status) + " " + result.errors;
    };
    CHECK(refusal({"jpeg_encode"}).starts_with("3 error: ki-emu has no built-in kernel 'jpeg_encode'"));
    CHECK(refusal({"matmul", "--alpha", "2"}).starts_with("2 error: --alpha and --beta are for gemm"));
    CHECK(refusal({"matmul", "--arg", a}).starts_with("2 error: matmul needs --arg b=@FILE.npy"));
    CHECK(has(refusal({"matmul", "--arg", a, "--arg", b}), "has 3 columns, but 'b' (float32[2, 3]) has 2 rows"));
    CHECK(
        has(refusal({"matmul", "--arg", a, "--arg", b, "--trans-b", "--print", "z"}), "no operand 'z', only a, b, c"));
    CHECK(has(refusal({"matmul", "--arg", a, "--arg", b, "--type", "a=bfloat16"}), "needs elements of 2 bytes"));
    CHECK(has(refusal({"matmul", "--arg", a, "--arg", b, "--trans-a", "--max-error", "0.1"}),
              "rounding alone takes 0.5"));
}

} // namespace ki::test
