#include "support.hpp"
#include "support/files.hpp"

namespace ki::test {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                const char* fortran = "False") {
    std::string dict = "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
    dict.resize(117, ' ');
    return "\x93NUMPY\x01\x00\x76\x00"s + dict + "\n" + data;
}

session::Result load(const std::string& type, const std::string& bytes, const std::string& more = "") {
    const Folder folder;
    return run("typedef struct { char a; short b; } Mixed; kernel void k(global " + type + " *data) {}",
               "--arg \"data=@" + folder.write("in.npy", bytes) + "\" --print data " + more);
}

std::string saved(const std::string& type, const std::string& bytes) {
    const Folder folder;
    CHECK(load(type, bytes, "--save \"data=" + folder.path("out.npy") + "\"").error == std::string());
    return support::read_file(folder.path("out.npy"), std::string::npos);
}

} // namespace

TEST_CASE("npy files are read in either byte order and array order") {
    CHECK(printed(load("short", npy("'<i2'", "(2,)", "\x01\x02\xff\xff"))) == "513,-1");
    CHECK(printed(load("short", npy("'>i2'", "(2,)", "\x01\x02\xff\xfe"))) == "258,-2");
    CHECK(printed(load("float", npy("'>f4'", "()", "\x3f\xc0\0\0"s))) == "1.5");
    CHECK(printed(load("uchar", npy("'|u1'", "(2, 3)", "\1\4\2\5\3\6", "True"))) == "1,2,3,4,5,6");
    CHECK(printed(load("uchar2", npy("'|u1'", "(2, 2, 2)", "\1\5\3\7\2\6\4\10", "True"))) == "1,2,3,4,5,6,7,8");
    CHECK(printed(load("char", npy("'|b1'", "(2,)", "\1\0"s))) == "1,0");
    CHECK(printed(load("uchar3", npy("'|u1'", "(2, 3)", "\1\2\3\4\5\6"))) == "1,2,3,4,5,6");
    CHECK(printed(load("uchar3", npy("'|u1'", "(2, 4)", "\1\2\3\7\4\5\6\7"))) == "1,2,3,4,5,6");
    CHECK(printed(load("Mixed", npy("'|u1'", "(4,)", "\1\7\2\1"))) == "1,258");
    CHECK(printed(load("int", npy("'<i4'", "(0, 3)", ""))).empty());
    const std::string dict = R"({"shape": (1L,), "fortran_order": False, "descr": "|i1"})";
    CHECK(printed(load("char", "\x93NUMPY\x02\x00"s + static_cast<char>(dict.size()) + "\0\0\0"s + dict + "\x09")) ==
          "9");
}

TEST_CASE("complex numbers are read as pairs of floats, and no advice drops their imaginary parts") {
    std::string numbers;
    for (const char high : {'\x3f', '\x40', '\x41', '\x42'})
        numbers += {high, 0, 0, 0, static_cast<char>(high | '\x80'), 0, 0, 0};
    CHECK(printed(load("float2", npy("'>c8'", "(2, 2)", numbers, "True"))) == "0.5,-0.5,8,-8,2,-2,32,-32");
    CHECK(has(load("double2", npy("'>c8'", "(4,)", numbers)).error, ".astype('complex128')"));
    CHECK(has(load("int2", npy("'>c8'", "(4,)", numbers)).error, "the parameter needs int32\n"));
}

TEST_CASE("a saved npy file is what NumPy writes, and keeps the shape that it was loaded with") {
    const std::string matrix = npy("'<i2'", "(2, 1)", "\1\2\3\4");
    CHECK(saved("short", matrix) == matrix);
    CHECK(saved("short", npy("'>i2'", "(2, 1)", "\2\1\4\3", "True")) == matrix);
    CHECK(saved("uchar3", npy("'|u1'", "(1, 4)", "\1\2\3\7")) == npy("'|u1'", "(1, 4)", "\1\2\3\7"));
    const std::string complex = npy("'<c8'", "(1,)", "\0\0\x80\x3f\0\0\0\x40"s);
    CHECK(saved("float2", complex) == complex);
}

TEST_CASE("a bad npy file is refused with its cause") {
    const std::vector<std::pair<std::string, std::string>> files{
        {npy("'<f8'", "(1,)", "12345678"), "its dtype is float64, but the parameter needs float32"},
        {npy("'<c16'", "(1,)", "1234567812345678"), "complex128"},
        {npy("'|O'", "(1,)", ""), "object"},
        {npy("[('a', '<f4')]", "(1,)", "1234"), "structured dtype"},
        {npy("'<f4'", "(3,)", "123412341234"), "no whole number of elements"},
        {npy("'<f4'", "(2,)", "1234"), "ends within its data"},
        {npy("'<f4'", "(4000000000000,)", "1234"), "too short"},
        {npy("'<f4'", "(4000000000000, 4000000000000)", ""), "impossibly large"},
        {npy("'<f4'", "(-2,)", ""), "'-2'"},
        {npy("'<f4'", "2", ""), "'shape'"},
        {npy("'<f4'", "(2,)", "").substr(0, 40), "ends within its header"},
        {"\x93NUMPY\x09\x00"s, "version 9"},
        {"PK\3\4 and so on", ".npz"},
        {"1,2,3\n", "not an .npy file"},
        {"", "not an .npy file"},
    };
    for (const auto& [bytes, cause] : files) {
        const session::Result result = load("float2", bytes);
        INFO(cause << " in: " << result.error);
        CHECK(result.status == session::bad_input);
        CHECK((has(result.error, cause) && has(result.error, "in.npy")));
    }
}

} // namespace ki::test
