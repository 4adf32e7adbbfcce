#include "ki-emu/built_in.hpp"

#include "dbk/checks.hpp"
#include "dbk/compare.hpp"
#include "dbk/compute.hpp"
#include "ki-emu/npy.hpp"
#include "runtime/clock.hpp"
#include "runtime/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <map>

namespace ki::cli {
namespace {

using dbk::Kind;
using dbk::Type;
using Values = std::map<std::string, std::string>;

/// NumPy's for the type, or for its bits if it has none.
std::string code_of(Type type) {
    constexpr std::string_view letters = "uifcb"; // In the order of Kind.
    const bool is_foreign = type == Type::BFloat16 || type == Type::Fp8E4M3 || type == Type::Fp8E5M2;
    return fmt::format("{}{}", is_foreign ? 'u' : letters[static_cast<std::size_t>(dbk::kind_of(type))],
                       dbk::size_of(type));
}

Type type_in(const Array& array) {
    if (array.code == "b1") return Type::Bool;
    if (array.code.starts_with('V')) throw BadInput("NumPy does not know its type; give that with --type");
    return dbk::type_named(dtype_name(array.code));
}

/// A type of kernels that shows each value.
ir::Scalar shown_as(Type type) {
    if (dbk::kind_of(type) == Kind::Float || dbk::is_complex(type))
        return {ir::Scalar::Kind::Float,
                static_cast<std::uint8_t>(type == Type::Float16 ? 2 : std::max(dbk::size_of(dbk::part_of(type)), 4U))};
    return {dbk::kind_of(type) == Kind::Signed ? ir::Scalar::Kind::Signed : ir::Scalar::Kind::Unsigned,
            static_cast<std::uint8_t>(dbk::size_of(type))};
}

class Runner {
public:
    explicit Runner(const BuiltInRequest& request) : m_request(request) {
        for (const std::string& name : request.names) {
            const std::span operands = dbk::operands_of(m_ids.emplace_back(dbk::built_in_named(name)));
            if (m_ids.size() > 1 && !dbk::is_elementwise(m_ids.back())) throw BadInput(name + " can only come first");
            if (std::ranges::count(m_ids, m_ids.back()) > 1) throw BadInput(name + " is named twice");
            m_names.insert(m_names.end(), operands.begin() + (m_ids.size() > 1 ? 1 : 0), operands.end());
        }
        if ((request.trans_a || request.trans_b) && !dbk::is_product(m_ids.at(0)))
            throw BadInput("--trans-a and --trans-b are for gemm and matmul");
        if ((request.alpha || request.beta) && m_ids.at(0) != dbk::Id::Gemm)
            throw BadInput("--alpha and --beta are for gemm");
        if (request.coefficient && std::ranges::count(m_ids, dbk::Id::LeakyRelu) == 0)
            throw BadInput("--coefficient is for leaky_relu");
        m_files = values_in(request.arguments, "--arg");
        m_types = values_in(request.types, "--type");
    }

    Result run() {
        for (const dbk::Id id : m_ids) add_call(id);
        const Values saved = values_in(m_request.saved, "--save");
        for (const auto& [name, path] : saved) runtime::check_folder_of(path);
        for (const std::string& name : m_request.printed) check_name(name, "--print");
        std::map<std::string, dbk::Operand> expected;
        for (const auto& [name, spec] : values_in(m_request.expected, "--expect")) {
            const dbk::Tensor& own = m_tensors.at(name).tensor;
            const dbk::Tensor& theirs = (expected[name] = load(name, spec, "--expect")).tensor;
            if (own.shape != theirs.shape)
                throw BadInput(fmt::format("--expect gives {} for '{}', which is {}", theirs.text(), name, own.text()));
        }

        Result result;
        const runtime::Clock::time_point start = runtime::Clock::now();
        compute(result);
        result.run_seconds = runtime::seconds_since(start);
        for (const auto& [name, wanted] : expected) compare(name, wanted, result);
        for (const std::string& name : m_request.printed)
            result.printed.emplace_back(name, printable(m_tensors.at(name)));
        for (const auto& [name, path] : saved) save(m_tensors.at(name), path);
        result.status = result.findings.empty() ? clean : findings;
        return result;
    }

private:
    void check_name(const std::string& name, const char* option) const {
        if (std::ranges::count(m_names, name) == 0)
            throw BadInput(
                fmt::format("{}: there is no operand '{}', only {}", option, name, fmt::join(m_names, ", ")));
    }

    Values values_in(const std::vector<std::string>& assignments, const char* option) const {
        Values values;
        for (const std::string& text : assignments) {
            const Assignment assignment =
                with_context(option + std::string(": "), [&] { return parse_spec(text, {}); });
            check_name(assignment.name, option);
            values[assignment.name] = assignment.value;
        }
        return values;
    }

    dbk::Operand load(const std::string& name, const std::string& spec, const char* option) {
        if (!spec.starts_with('@'))
            throw BadInput(fmt::format("{} {}: give a file, as in {}=@FILE.npy", option, name, name));
        Array array = read_any_npy(spec.substr(1));
        return with_context(fmt::format("cannot use '{}': ", spec.substr(1)), [&] {
            // An expected result has a type of its own, unless it is in raw bits.
            const bool is_retyped =
                m_types.contains(name) && (!m_tensors.contains(name) || array.code.starts_with('V') ||
                                           array.code == code_of(m_tensors.at(name).tensor.type));
            const Type type = is_retyped ? dbk::type_named(m_types.at(name)) : type_in(array);
            if (dbk::size_of(type) != array.element_size)
                throw BadInput(fmt::format("--type reads its bits as {}, which needs elements of {} bytes",
                                           dbk::name(type), dbk::size_of(type)));
            dbk::Tensor tensor = dbk::Tensor::laid_out(type, array.shape);
            if (array.is_fortran_order) {
                tensor.strides = dbk::Tensor::laid_out(type, {array.shape.rbegin(), array.shape.rend()}).strides;
                std::ranges::reverse(tensor.strides);
            }
            return dbk::Operand{tensor, m_memory.emplace_back(std::move(array.bytes)).bytes().data()};
        });
    }

    dbk::Operand zeros(const dbk::Tensor& tensor) {
        return {tensor, m_memory.emplace_back(ir::Layout{dbk::size_of(tensor.type)}, tensor.elements()).bytes().data()};
    }

    void add_call(dbk::Id id) {
        const auto number = [](const char* option, const std::string& text) {
            return with_context(option + std::string(": "), [&] { return dbk::parse_value(text); });
        };
        const dbk::Operation operation{id,
                                       m_request.trans_a,
                                       m_request.trans_b,
                                       number("--alpha", m_request.alpha.value_or("1")),
                                       number("--beta", m_request.beta.value_or("0")),
                                       number("--coefficient", m_request.coefficient.value_or("0.01")).real(),
                                       m_calls.empty() ? m_request.max_error : std::nullopt};
        const std::span names = dbk::operands_of(id);
        std::vector<dbk::Operand> operands;
        std::vector<dbk::Tensor> inputs;
        for (const std::string_view view : names.first(names.size() - 1)) {
            const std::string name(view);
            if (m_calls.empty() && !m_files.contains(name))
                throw BadInput(fmt::format("{} needs --arg {}=@FILE.npy", dbk::name(id), name));
            operands.push_back(m_calls.empty() ? m_tensors[name] = load(name, m_files.at(name), "--arg")
                                               : m_calls.back().result());
            inputs.push_back(operands.back().tensor);
        }
        const std::string name(names.back());
        if (m_files.contains(name))
            throw BadInput(fmt::format("'{}' is a result, and takes --save or --expect, not --arg", name));
        if (id == dbk::Id::Convert && !m_types.contains(name)) throw BadInput("convert needs --type dst=TYPE");
        dbk::Tensor tensor = dbk::natural_result(operation, inputs);
        if (m_types.contains(name)) tensor.type = dbk::type_named(m_types.at(name));
        inputs.push_back(tensor);
        dbk::validate(operation, inputs);
        operands.push_back(m_tensors[name] = zeros(tensor));
        m_calls.emplace_back(operation, std::move(operands));
    }

    void compute(Result& result) const {
        std::vector<std::string> steps;
        for (std::span rest(m_calls); !rest.empty();) {
            std::size_t length = 1;
            while (!m_request.uses_reference && length < rest.size() &&
                   dbk::can_follow(rest.first(length), rest[length]))
                ++length;
            for (const dbk::Call& call : rest.first(length))
                std::ranges::move(dbk::inspect(call, {}), std::back_inserter(result.findings));
            if (m_request.uses_reference) dbk::compute_by_reference(rest[0]);
            else dbk::compute(rest.first(length), m_request.threads);
            steps.push_back(length > 1 ? dbk::fusion_text(rest.first(length)) : rest[0].text());
            rest = rest.subspan(length);
        }
        result.launch = fmt::format("{}", fmt::join(steps, ", then "));
    }

    /// A product, and what is made of it, may differ as two orders of summation do.
    void compare(const std::string& name, const dbk::Operand& expected, Result& result) const {
        const dbk::Operand& actual = m_tensors.at(name);
        const dbk::Call& first = m_calls[0];
        const Type summed = first.result().tensor.type;
        const bool is_computed =
            std::ranges::any_of(m_calls, [&](const dbk::Call& call) { return call.result().data == actual.data; });
        const std::vector<dbk::Real> tolerances =
            is_computed ? dbk::tolerances_of(first, summed, m_request.threads) : std::vector<dbk::Real>();
        dbk::Real gain = 1;
        for (const dbk::Call& call : m_calls)
            if (call.id() == dbk::Id::LeakyRelu && actual.data != first.result().data)
                gain = std::max(gain, call.operation().coefficient);
        const Type type = actual.tensor.type;
        const dbk::Difference difference = dbk::compare(actual, expected, [&](std::uint64_t position) {
            return tolerances.empty() || dbk::is_integer(type) ? 0 : 2 * gain * tolerances[position];
        });
        if (difference.count > 0)
            result.findings.push_back({"wrong-result", difference.text("'" + name + "'"), difference.count});
    }

    static std::shared_ptr<Buffer> printable(const dbk::Operand& operand) {
        const Type type = operand.tensor.type;
        const ir::Scalar scalar = shown_as(type);
        const std::uint32_t parts = dbk::is_complex(type) ? 2 : 1;
        auto buffer =
            std::make_shared<Buffer>(ir::Layout{scalar.size * parts, {{scalar, 0, parts}}}, operand.tensor.elements());
        const dbk::Operand shown{dbk::Tensor::laid_out(parts == 2 ? type : dbk::type_of(scalar), operand.tensor.shape),
                                 buffer->bytes().data()};
        dbk::for_each_index(operand.tensor.shape, [&](const dbk::Sizes& index) {
            dbk::store(shown.tensor.type, shown.at(index), operand.value_at(index));
        });
        return buffer;
    }

    void save(const dbk::Operand& operand, const std::string& path) {
        const dbk::Tensor packed = dbk::Tensor::laid_out(operand.tensor.type, operand.tensor.shape);
        const dbk::Operand copy = packed.lies_like(operand.tensor) ? operand : zeros(packed);
        if (copy.data != operand.data) dbk::copy(copy, operand);
        write_any_npy(path, code_of(packed.type), packed.shape, {copy.data, packed.span()});
    }

    const BuiltInRequest& m_request;
    std::vector<dbk::Id> m_ids;
    std::vector<std::string_view> m_names;
    Values m_files;
    Values m_types;
    std::deque<Buffer> m_memory;
    std::map<std::string, dbk::Operand> m_tensors;
    std::vector<dbk::Call> m_calls;
};

} // namespace

Result run_built_ins(const BuiltInRequest& request) { return Runner(request).run(); }

} // namespace ki::cli
