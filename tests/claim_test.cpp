// Kernels that claim to equal a built-in.
#include "support.hpp"

namespace ki::test {
namespace {

std::string kernel(const std::string& claim, const std::string& last = "z[row * n + column] = sum;") {
    return "__attribute__((annotate(\"equals " + claim +
           "\")))\n"
           "kernel void k(global const float *x, global const float *y, global float *z, int m, int n, int k) {\n"
           "int column = get_global_id(0), row = get_global_id(1); float sum = 0;\n"
           "for (int i = k - 1; i >= 0; i--) sum += x[row * k + i] * y[i * n + column];\n" +
           last + " }";
}

const std::string matmul = "matmul a=x[m,k] b=y[k, n] c=z[m,n]";
const std::string arguments =
    " --arg x=random:2048 --arg y=random:3072 --arg z=zeros:1540 --arg m=32 --arg n=48 --arg k=64 ";
const std::string whole = "--global-size 48,32" + arguments;

std::string verdict(const std::string& source, const std::string& options) {
    const session::Result result = run(source, options);
    return result.findings.empty() ? result.error
                                   : std::string(name(result.findings[0].kind)) + ": " + result.findings[0].message;
}

} // namespace

TEST_CASE("a true claim is verified, whatever the order of the kernel's sums") {
    CHECK(verdict(kernel(matmul), whole).empty());
    CHECK(verdict(kernel("matmul a=x[k:1,m:k] trans_a b=y[k,n] c=z[m:n,n:1]"), whole).empty());
    CHECK(verdict(kernel("gemm a=x[m,k] b=y[k,n] c_in=z[m,n] c_out=z[m,n] alpha=0.5 beta=k",
                         "z[row * n + column] = sum / 2 + k * z[row * n + column];"),
                  whole + "--arg z=random:1536")
              .empty());
    CHECK(verdict("__attribute__((annotate(\"equals convert src=x:bfloat16[8] dst=y[8]\")))\n"
                  "kernel void k(global ushort *x, global float *y) { int i = get_global_id(0); y[i] = "
                  "as_float((uint)x[i] << 16); }",
                  "--global-size 8 --arg x=random:8 --arg y=uninit:8")
              .empty());
}

TEST_CASE("a false claim is a wrong result") {
    const std::string start = "wrong-result: kernel k does not equal matmul, as it claims: ";
    CHECK(verdict(kernel(matmul, "z[row * n + column] = sum * (row == 3 && column == 5 ? 1.001f : 1);"), whole)
              .starts_with(start + "1 of the 1536 elements of 'z' differs; [3, 5] is "));
    CHECK(run(kernel(matmul, "z[row * n + column] = 0;"), whole + "--arg z=fill:9:1536")
              .findings.at(0)
              .labels.at(0)
              .line == 2);
    CHECK(verdict(kernel(matmul), "--global-size 48,31" + arguments).starts_with(start + "48 of the 1536"));
    CHECK(verdict(kernel(matmul, "z[row * n + column] = sum; if (row + column == 0) z[1537] = 2;"), whole) ==
          start + "it also changes byte 6151 of 'z'");
    CHECK(verdict(kernel("matmul a=x[m,k] b=y[n,k] c=z[m,n]"), whole)
              .starts_with(start + "its arguments make no valid call: matmul: 'a'"));
    CHECK(verdict(kernel(matmul, "z[0] = 0;"), "--global-size 1,1" + arguments + "--claims ignore").empty());
}

TEST_CASE("a kernel is replaced by its built-in whatever its sizes, unless the arguments do not fit") {
    const std::string small =
        " --arg x=1,2,3,4 --arg y=5,6,7,8 --arg z=uninit:4 --arg m=2 --arg n=2 --arg k=2 --print z --claims replace";
    const session::Result result = run(kernel(matmul), "--global-size 1" + small);
    CHECK(printed(result) == "19,22,43,50");
    CHECK(result.launch == "kernel k, replaced by matmul");
    CHECK(result.findings.empty());
    CHECK(verdict(kernel(matmul), "--global-size 2,2" + small + " --arg x=uninit:4")
              .starts_with("uninitialized-read: matmul reads 4 of the 4 elements of 'a' in 'x'"));
    CHECK(verdict(kernel(matmul), "--global-size 2,2" + small + " --arg x=1,2,3")
              .starts_with("out-of-bounds: read of 4 bytes"));
}

TEST_CASE("a claim that cannot be read is refused with its cause") {
    for (const auto& [claim, cause] : std::vector<std::pair<std::string, std::string>>{
             {"conv a=x[m]", "no built-in kernel 'conv'"},
             {"matmul a=x[m,k] b=y[k,n]", "matmul needs 'c=PARAMETER[EXTENTS]'"},
             {matmul + " alpha=2", "matmul takes no 'alpha=2'"},
             {matmul + " a=w[m,k]", "no parameter 'w'"},
             {matmul + " a=m[m,k]", "'int m' is no buffer"},
             {matmul + " a=x[y,k]", "is no number"},
             {matmul + " a=x[m:1,k]", "a stride for each dimension"},
             {matmul + " a=x", "is not PARAMETER[EXTENTS]"}}) {
        const std::string error = run(kernel(claim), whole).error;
        INFO(error);
        CHECK(error.starts_with("in the annotation of kernel k: "));
        CHECK(has(error, cause));
    }
}

} // namespace ki::test
