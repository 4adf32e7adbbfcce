// The built-in kernels: number formats, the reference, and the fast paths against it.
#include "support.hpp"
#include "tensors/checks.hpp"
#include "tensors/compare.hpp"
#include "tensors/compute.hpp"

#include <deque>
#include <random>

namespace ki::test {
namespace {

using namespace tensors;

std::uint64_t bits_of(Type type, Real value) {
    std::uint64_t bits = 0;
    store(type, reinterpret_cast<std::byte*>(&bits), value);
    return bits;
}

/// Owns the memory of operands.
class Arena {
public:
    Operand make(const Tensor& tensor) { return {tensor, m_blocks.emplace_back(tensor.span() + 1).data()}; }

    Operand holding(Type type, const Sizes& shape, const std::vector<Value>& values) {
        const Operand operand = make(Tensor::laid_out(type, shape));
        for (std::size_t i = 0; i < values.size(); ++i) store(type, operand.at(index_at(i, shape)), values[i]);
        return operand;
    }

    /// With the gaps.
    Operand twin(const Operand& original) {
        const Operand operand = make(original.tensor);
        std::memcpy(operand.data, original.data, original.tensor.span());
        return operand;
    }

private:
    std::deque<std::vector<std::byte>> m_blocks;
};

bool have_same_bytes(const Operand& a, const Operand& b) { return std::memcmp(a.data, b.data, a.tensor.span()) == 0; }

class Generator : public Arena {
public:
    explicit Generator(std::uint32_t seed) : m_random(seed) {}

    std::uint64_t below(std::uint64_t limit) { return m_random() % limit; }

    Type type(const std::function<bool(Type)>& is_wanted) {
        for (;;)
            if (const auto chosen = static_cast<Type>(1 + below(type_rows.size())); is_wanted(chosen)) return chosen;
    }

    Value value(Type type) {
        if (is_integer(type))
            return rounded(type,
                           std::ldexp(std::uniform_real_distribution<Real>(-1, 1)(m_random), row_of(type).digits - 1));
        const auto part = [&] {
            return std::ldexp(std::uniform_real_distribution<Real>(-1, 1)(m_random), -static_cast<int>(below(4)));
        };
        return rounded(type, {part(), part()});
    }

    /// In any order of dimensions, with gaps or without, aligned or not.
    Operand operand(Type type, const Sizes& shape) {
        Sizes order(shape.size());
        std::iota(order.rbegin(), order.rend(), 0);
        if (below(2) == 0) std::ranges::shuffle(order, m_random);
        Sizes strides(shape.size());
        std::uint64_t stride = below(8) == 0 ? 2 : 1;
        for (const std::uint64_t axis : order)
            stride = ((strides[axis] = stride) * shape[axis]) + (below(3) == 0 ? below(4) : 0);
        Operand made = make(Tensor::strided(type, shape, strides));
        made.data += below(10) == 0 ? 1 : 0;
        for_each_index(shape, [&](const Sizes& index) { store(type, made.at(index), value(type)); });
        return made;
    }

    Call product() {
        const Type from = type([](Type any) { return any != Type::Bool; });
        const Type to = type([&](Type any) { return widens_to(from, any) && (size_of(any) > 1 || is_integer(any)); });
        Operation operation{below(2) == 0 ? Id::Gemm : Id::Matmul, below(2) == 0, below(2) == 0, value(to),
                            below(4) == 0 ? 0 : value(to)};
        if (below(4) == 0) operation.max_error = 0.5 * static_cast<double>(1 + below(4));
        // Some results have several tiles.
        Sizes sides{1 + below(9), 1 + below(9), 1 + below(20)};
        if (below(10) == 0) sides = below(2) == 0 ? Sizes{530, 2, 3} : Sizes{3, 530, 2};
        Sizes batch(below(3));
        for (std::uint64_t& extent : batch) extent = 1 + below(2);
        const auto matrices = [&](Type element, std::uint64_t rows, std::uint64_t columns, bool is_transposed) {
            Sizes shape = batch;
            shape.insert(shape.end(), {is_transposed ? columns : rows, is_transposed ? rows : columns});
            return operand(element, shape);
        };
        std::vector operands{matrices(from, sides[0], sides[2], operation.trans_a),
                             matrices(from, sides[2], sides[1], operation.trans_b),
                             matrices(to, sides[0], sides[1], false)};
        if (operation.id == Id::Gemm)
            operands.push_back(below(2) == 0 ? operands.back() : matrices(to, sides[0], sides[1], false));
        return {operation, operands};
    }

    Call elementwise(const Operand& input) {
        const Type from = input.tensor.type;
        if (kind_of(from) == Kind::Float && below(2) == 0)
            return {{.id = Id::LeakyRelu, .coefficient = 0.3L},
                    {input, below(2) == 0 ? input : operand(from, input.tensor.shape)}};
        return {{Id::Convert},
                {input, operand(type([&](Type any) { return any != from && (is_complex(any) || !is_complex(from)); }),
                                input.tensor.shape)}};
    }

    /// The same calls on copies of their memory.
    std::vector<Call> twins(std::vector<Call> calls) {
        std::map<std::byte*, std::byte*> copies;
        for (Call& call : calls) {
            for (std::size_t i = 0; i < call.operands().size(); ++i) {
                std::byte*& copied = copies[call.operand(i).data];
                if (copied == nullptr) copied = twin(call.operand(i)).data;
                call = call.moved(i, copied);
            }
        }
        return calls;
    }

private:
    std::mt19937_64 m_random;
};

void for_each_seed(std::uint32_t usual_count, const std::function<void(Generator&)>& check) {
    const std::uint32_t first = setting("KI_FIRST_SEED", 0);
    for (std::uint32_t seed = first; seed < first + setting("KI_SEEDS", usual_count); ++seed) {
        INFO("seed " << seed);
        Generator generator(seed);
        check(generator);
    }
}

std::vector<std::string> messages_of(const Call& call) {
    std::vector<std::string> messages;
    for (const findings::Diagnostic& finding : inspect(call, {}))
        messages.push_back(std::string(name(finding.kind)) + ": " + finding.message);
    return messages;
}

} // namespace

TEST_CASE("each type of element has the bits of its standard") {
    CHECK(bits_of(Type::Float16, 1) == 0x3c00);
    CHECK(bits_of(Type::Float16, 65519) == 0x7bff);
    CHECK(bits_of(Type::Float16, 65520) == 0x7c00);
    CHECK(bits_of(Type::Float16, -0x1.8p-24L) == 0x8002);
    CHECK(bits_of(Type::BFloat16, 1 + 0x1p-8L) == 0x3f80);
    CHECK(bits_of(Type::BFloat16, 1 + 0x1p-8L + 0x1p-60L) == 0x3f81);
    CHECK(bits_of(Type::Float32, 0.1L) == 0x3dcccccd);
    CHECK(bits_of(Type::Float64, 0x1p-1074L) == 1);
    CHECK(bits_of(Type::Fp8E4M3, 448) == 0x7e);
    CHECK(bits_of(Type::Fp8E4M3, 464) == 0x7e);
    CHECK(bits_of(Type::Fp8E4M3, 465) == 0x7f);
    CHECK(bits_of(Type::Fp8E4M3, 0x1p-9L) == 1);
    CHECK(bits_of(Type::Fp8E5M2, 57344) == 0x7b);
    CHECK(bits_of(Type::Fp8E5M2, -1e9) == 0xfc);
    CHECK(bits_of(Type::Int4, -100) == 0xf8);
    CHECK(bits_of(Type::UInt8, 7.9L) == 7);
    CHECK(bits_of(Type::Int32, NAN) == 0);
    CHECK(bits_of(Type::UInt64, 1e30) == UINT64_MAX);
    for (const Type type : {Type::Fp8E4M3, Type::Fp8E5M2, Type::Float16, Type::BFloat16}) {
        std::uint64_t changed = 0;
        for (std::uint64_t bits = 0; bits < 1U << (8 * size_of(type)); ++bits) {
            const Real value = load(type, reinterpret_cast<const std::byte*>(&bits)).real();
            changed += std::isnan(value) || bits_of(type, value) == bits ? 0 : 1;
        }
        CHECK(changed == 0);
    }
    CHECK(parse_value("1-2.5i") == Value(1, -2.5));
    CHECK(parse_value("3i") == Value(0, 3));
    for (const char* text : {"", "i", "1+2", "2x", "1+2ii"})
        CHECK(has(error_of([&] { parse_value(text); }), "is no number"));
}

TEST_CASE("the reference rounds the exact sum once") {
    Arena arena;
    const auto dot = [&](Type type, const std::vector<Value>& a, const std::vector<Value>& b) {
        const Call call({Id::Matmul}, {arena.holding(type, {1, a.size()}, a), arena.holding(type, {b.size(), 1}, b),
                                       arena.holding(type, {1, 1}, {})});
        compute_by_reference(call);
        return call.result().value_at(Sizes{0, 0});
    };
    CHECK(dot(Type::Float64, {0x1p500L, 1, -0x1p500L}, {0x1p500L, 3, 0x1p500L}) == Value(3));
    CHECK(dot(Type::Float64, {1, 0x1p-53L}, {1, 1}) == Value(1));
    CHECK(dot(Type::Float64, {1, 0x1p-53L, 0x1p-900L}, {1, 1, 0x1p-900L}) == Value(1 + 0x1p-52L));
    CHECK(dot(Type::Float64, {1 + 0x1p-52L, -1, -0x1p-51L}, {1 + 0x1p-52L, 1, 1}) == Value(0x1p-104L));
    CHECK(dot(Type::Complex64, {{1, 2}, {0, 1}}, {{3, 4}, {0, 1}}) == Value(-6, 10));
    CHECK(dot(Type::Float32, {INFINITY, 1}, {-1, 1}) == Value(-INFINITY));
    CHECK(std::isnan(dot(Type::Float32, {INFINITY, 1}, {0, 1}).real()));
    CHECK(dot(Type::Int8, {100, 100}, {1, 1}) == Value(-56));
}

TEST_CASE("a fast product is within its stated bound of the reference, on any number of threads") {
    for_each_seed(400, [](Generator& generator) {
        const Call call = generator.product();
        INFO(call.text());
        const Call reference = generator.twins({call})[0];
        const Call threaded = generator.twins({call})[0];
        const Type type = call.result().tensor.type;
        const std::vector<Real> tolerances =
            tolerances_of(call, kind_of(type) == Kind::Float && size_of(type) < 4 ? Type::Float32 : type, 1);
        compute_by_reference(reference);
        compute({&call, 1}, 1);
        compute({&threaded, 1}, 3);
        REQUIRE(have_same_bytes(call.result(), threaded.result()));
        const Difference difference = compare(call.result(), reference.result(), [&](std::uint64_t position) {
            return tolerances.empty() ? 0 : tolerances[position];
        });
        REQUIRE(difference.first == std::string());
        for_each_index(call.result().tensor.shape, [&](const Sizes& index) {
            if (!call.operation().max_error || is_integer(type)) return;
            // The reference is up to half an ulp from the exact result, and on a whole number of them.
            const Value exact = reference.result().value_at(index);
            const Value error = call.result().value_at(index) - exact;
            const Real allowed = *call.operation().max_error + 0.49L;
            if (std::fabs(error.real()) > allowed * ulp_at(type, exact.real()) ||
                std::fabs(error.imag()) > allowed * ulp_at(type, exact.imag()))
                FAIL(text_of(index));
        });
        // The gaps are untouched.
        copy(reference.result(), call.result());
        REQUIRE(have_same_bytes(call.result(), reference.result()));
    });
}

TEST_CASE("fast element-wise built-ins give the reference's bits") {
    for_each_seed(600, [](Generator& generator) {
        const Sizes shape =
            generator.below(30) == 0 ? Sizes{3, 12000} : Sizes{1 + generator.below(4), 1 + generator.below(40)};
        const Call call = generator.elementwise(generator.operand(generator.type([](Type) { return true; }), shape));
        INFO(call.text());
        const Call reference = generator.twins({call})[0];
        compute_by_reference(reference);
        compute({&call, 1}, 2);
        REQUIRE(have_same_bytes(call.result(), reference.result()));
    });
}

TEST_CASE("fused built-ins leave every byte as unfused ones do") {
    for_each_seed(300, [](Generator& generator) {
        std::vector chain{generator.product()};
        for (std::uint64_t more = 1 + generator.below(2); more > 0; --more) {
            const Call next = generator.elementwise(chain.back().result());
            REQUIRE(can_follow(chain, next));
            chain.push_back(next);
        }
        INFO(fusion_text(chain));
        const std::vector<Call> apart = generator.twins(chain);
        compute(chain, 2);
        for (const Call& call : apart) compute({&call, 1}, 2);
        for (std::size_t i = 0; i < chain.size(); ++i) REQUIRE(have_same_bytes(chain[i].result(), apart[i].result()));
    });
}

TEST_CASE("nothing is fused that a program could tell") {
    Arena arena;
    const auto square = [&] { return arena.make(Tensor::laid_out(Type::Float32, {4, 4})); };
    const std::array all{square(), square(), square(), square()};
    const std::vector product{Call({Id::Matmul}, {all[0], all[1], all[2]})};
    const auto relu = [](const Operand& in, const Operand& out) {
        return Call({.id = Id::LeakyRelu, .coefficient = 2}, {in, out});
    };
    const Operand turned{all[2].tensor.transposed(), all[2].data};
    CHECK(can_follow(product, relu(all[2], all[3])));
    CHECK_FALSE(can_follow(product, relu(all[2], all[0])));
    CHECK_FALSE(can_follow(product, relu(all[3], all[3])));
    CHECK_FALSE(can_follow(product, relu(turned, all[3])));
    CHECK_FALSE(can_follow(product, relu(all[2], turned)));
}

TEST_CASE("tensors that share bytes are reported, and read first") {
    Arena arena;
    const Operand whole = arena.holding(Type::Int32, {2, 4}, {1, 2, 0, 0, 3, 4, 0, 0});
    const auto block = [&](std::uint64_t column) {
        return Operand{Tensor::strided(Type::Int32, {2, 2}, {4, 1}), whole.at(Sizes{0, column})};
    };
    CHECK(messages_of({{Id::Matmul}, {block(0), block(0), block(2)}}).empty());
    const Call aliased({Id::Matmul}, {block(0), block(0), block(1)});
    CHECK(messages_of(aliased).at(1) == "aliased-tensors: matmul writes 'c', which overlaps its input 'b'");
    compute({&aliased, 1}, 1);
    CHECK(compare(block(1), arena.holding(Type::Int32, {2, 2}, {7, 10, 15, 22}), [](auto) { return 0; }).count == 0);
}

TEST_CASE("set_rows reports bad indices, and leaves unwritten rows undefined") {
    Arena arena;
    std::vector<std::uint64_t> undefined{0xffffffff};
    Operand data = arena.make(Tensor::laid_out(Type::Float32, {1, 1, 4, 2}));
    data.undefined = &undefined;
    const Operand rows = arena.holding(Type::Float32, {1, 1, 4, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
    const Call call({Id::SetRows}, {data, rows, arena.holding(Type::Int64, {1, 1, 1, 4}, {2, -1, 0, 2}), data});
    CHECK(messages_of(call) ==
          std::vector<std::string>{
              "out-of-bounds: set_rows sends row 1 of batch [0, 0] to row -1, but 'data_out' has 4",
              "data-race: set_rows sends row 3 of batch [0, 0] to row 2, where an earlier row goes too"});
    compute({&call, 1}, 1);
    CHECK(compare(data, arena.holding(Type::Float32, {1, 1, 4, 2}, {5, 6, 0, 0, 7, 8}), [](auto) { return 0; }).count ==
          0);
    CHECK(messages_of({{.id = Id::LeakyRelu, .coefficient = 1}, {data, rows}}).at(0) ==
          "uninitialized-read: leaky_relu reads 4 of the 8 elements of 'in' before anything has written them; the "
          "first is [0, 0, 1, 0]");
}

TEST_CASE("a tensor's description is checked") {
    CHECK(Tensor::laid_out(Type::Int8, {2, 3, 4, 5}, Sizes{1, 3, 2}).strides == Sizes{60, 1, 15, 3});
    CHECK(Tensor::laid_out(Type::Int16, {2, 3}, Sizes{0}, {10}).span() == 44);
    CHECK(has(error_of([] { Tensor::laid_out(Type::Int8, Sizes(21, 1)); }), "1 to 20 dimensions"));
    CHECK(has(error_of([] { Tensor::laid_out(Type::Int8, {1ULL << 32U, 1ULL << 32U}); }), "more than"));
    CHECK(has(error_of([] { Tensor::laid_out(Type::Int8, {2, 3}, Sizes{1}, {2}); }), "less than the 3 elements"));
    CHECK(has(error_of([] { Tensor::laid_out(Type::Int8, {2, 3, 3}, Sizes{2, 1}, {UINT64_MAX, UINT64_MAX}); }),
              "span more than"));
    CHECK(has(error_of([] { Tensor::strided(Type::Int8, {2, 3}, {0, 1}); }), "overlap"));
}

} // namespace ki::test
