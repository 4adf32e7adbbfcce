#include "ir/disassemble.hpp"
#include "ir/serialize.hpp"
#include "ir/verify.hpp"
#include "support.hpp"
#include "support/error.hpp"

#include <random>

namespace ki::test {
namespace {

ir::Compilation sample() {
    return session::compile(
        {.request = {.path = "sample.cl", .source = R"(kernel void sample(global float *out, int n) {
    local float tile[4];
    float sum;
    for (int i = get_local_id(0); i < n; i += 4) {
        sum += tile[i] * (n + 1);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[1] = sum;
})"}});
}

} // namespace

TEST_CASE("the disassembly shows a hoisted invariant, an iteration counter and an unwritten variable") {
    const ir::Program program = sample().program;
    CHECK(ir::disassemble(program, program.kernels[0]) == R"(kernel void sample(global float *out, int n)
  local tile: 16 bytes                                   ; 2:17
b0:
  %0 = query local_id.0                                  ; 4:18
  %1 = wrap.i64 %0                                       ; 4:18
  %2 = add.i32 $n, 1                                     ; 5:27
  %3 = to_f32_s.i32 %2                                   ; 5:26
  jump b1(unwritten(sum), %1, 0)                         ; 4:35
b1(%4, %5, %6):
  %7 = add.i32 %6, 1                                     ; 4:35
  %8 = lt_s.i32 %5, $n                                   ; 4:35
  branch %8, b2, b3(%4)                                  ; 4:35
b2:
  %9 = load.f32 tile[%5*4]                               ; 5:16
  %10 = fma.f32 %9, %3, %4                               ; 5:9
  barrier.group 1, %7                                    ; 6:9
  %11 = add.i32 %5, 4                                    ; 4:42
  jump b1(%10, %11, %7)                                  ; 4:35
b3(%12):
  store.f32 out[4], %12                                  ; 8:5
  end                                                    ; 9:1
)");
}

TEST_CASE("the verifier names each broken rule") {
    const ir::Program valid = sample().program;
    const auto breach = [&](void (*damage)(ir::Kernel&)) {
        ir::Program program = valid;
        damage(program.kernels[0]);
        return error_of([&] { ir::verify(program); });
    };
    CHECK(breach([](ir::Kernel&) {}).empty());
    CHECK(has(breach([](ir::Kernel& k) { k.blocks[1].instructions[0].type = ir::Type::F32; }), "wrong type"));
    CHECK(has(breach([](ir::Kernel& k) { k.blocks[1].instructions[0].operands[0] = 9999; }), "before it is defined"));
    CHECK(has(breach([](ir::Kernel& k) { k.blocks[2].terminator.edges[0].arguments.pop_back(); }),
              "number of arguments"));
    CHECK(has(breach([](ir::Kernel& k) { k.blocks[0].terminator.edges[0].target = 2; }), "middle of a loop"));
    CHECK(has(breach([](ir::Kernel& k) { k.blocks[1].terminator.edges[0].target = 1; }), "goes backward"));
    CHECK(has(breach([](ir::Kernel& k) { k.accesses[0].object = 7; }), "unknown object"));
    CHECK(has(breach([](ir::Kernel& k) { k.accesses[0].component_size = 8; }), "size of the access"));
    CHECK(has(breach([](ir::Kernel& k) { k.blocks[3].instructions[0].operands[0] = k.blocks[1].parameters[0]; }),
              "outside its loop"));
    CHECK(has(
        breach([](ir::Kernel& k) { k.blocks[3].instructions[0].operands[0] = k.blocks[2].instructions[0].results[0]; }),
        "not defined on every path"));
}

TEST_CASE("bytecode survives its byte form, and damaged bytes are refused or still verify") {
    ir::Compilation compilation = sample();
    // These name the files of this machine, and any bytes are valid in them.
    compilation.dependencies.clear();
    const std::string bytes = ir::serialize(compilation);
    CHECK(ir::serialize(ir::read_compilation(bytes)) == bytes);
    CHECK(has(error_of([&] { ir::read_compilation("KIBC\x7f"); }), "format version 127"));
    for (std::size_t size = 0; size < bytes.size(); size += 7)
        CHECK_THROWS_AS(ir::read_compilation(bytes.substr(0, size)), BadInput);

    std::mt19937 random(bytes.size());
    int refused = 0;
    for (int trial = 0; trial < 5000; ++trial) {
        std::string damaged = bytes;
        damaged[random() % damaged.size()] = static_cast<char>(random() % (trial % 2 == 0 ? 256 : 8));
        try {
            const ir::Program program = ir::read_compilation(damaged).program;
            for (const ir::Kernel& kernel : program.kernels) REQUIRE_FALSE(ir::disassemble(program, kernel).empty());
        } catch (const BadInput&) {
            ++refused;
        }
    }
    CHECK(refused > 1000);
}

} // namespace ki::test
