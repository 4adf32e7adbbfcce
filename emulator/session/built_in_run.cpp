#include "session/built_in_run.hpp"

#include "session/arguments/npy.hpp"
#include "session/built_ins.hpp"
#include "support/clock.hpp"
#include "support/files.hpp"
#include "tensors/compare.hpp"
#include "tensors/compute.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <map>

namespace ki::session {
namespace {

using tensors::Kind;
using tensors::Type;
using Values = std::map<std::string, std::string>;

/// NumPy's for the type, or for its bits if it has none.
std::string code_of(Type type) {
    constexpr std::string_view letters = "uifcb"; // In the order of Kind.
    const bool is_foreign = type == Type::BFloat16 || type == Type::Fp8E4M3 || type == Type::Fp8E5M2;
    return fmt::format("{}{}", is_foreign ? 'u' : letters[static_cast<std::size_t>(tensors::kind_of(type))],
                       tensors::size_of(type));
}

Type type_in(const Array& array) {
    if (array.code == "b1") return Type::Bool;
    if (array.code.starts_with('V')) throw BadInput("NumPy does not know its type; give that with --type");
    return tensors::type_named(dtype_name(array.code));
}

/// A type of kernels that shows each value.
ir::Scalar shown_as(Type type) {
    if (tensors::kind_of(type) == Kind::Float || tensors::is_complex(type))
        return {ir::Scalar::Kind::Float,
                static_cast<std::uint8_t>(
                    type == Type::Float16 ? 2 : std::max(tensors::size_of(tensors::part_of(type)), 4U))};
    return {tensors::kind_of(type) == Kind::Signed ? ir::Scalar::Kind::Signed : ir::Scalar::Kind::Unsigned,
            static_cast<std::uint8_t>(tensors::size_of(type))};
}

class Runner {
public:
    explicit Runner(const BuiltInRequest& request) : m_request(request) {
        for (const std::string& name : request.names) {
            const std::span operands = tensors::operands_of(m_ids.emplace_back(tensors::built_in_named(name)));
            if (m_ids.size() > 1 && !tensors::is_elementwise(m_ids.back()))
                throw BadInput(name + " can only come first");
            if (std::ranges::count(m_ids, m_ids.back()) > 1) throw BadInput(name + " is named twice");
            m_names.insert(m_names.end(), operands.begin() + (m_ids.size() > 1 ? 1 : 0), operands.end());
        }
        if ((request.trans_a || request.trans_b) && !tensors::is_product(m_ids.at(0)))
            throw BadInput("--trans-a and --trans-b are for gemm and matmul");
        if ((request.alpha || request.beta) && m_ids.at(0) != tensors::Id::Gemm)
            throw BadInput("--alpha and --beta are for gemm");
        if (request.coefficient && std::ranges::count(m_ids, tensors::Id::LeakyRelu) == 0)
            throw BadInput("--coefficient is for leaky_relu");
        m_files = values_in(request.arguments, "--arg");
        m_types = values_in(request.types, "--type");
    }

    Result run() {
        for (const tensors::Id id : m_ids) add_call(id);
        const Values saved = values_in(m_request.saved, "--save");
        for (const auto& [name, path] : saved) support::check_folder_of(path);
        for (const std::string& name : m_request.printed) check_name(name, "--print");
        std::map<std::string, tensors::Operand> expected;
        for (const auto& [name, spec] : values_in(m_request.expected, "--expect")) {
            const tensors::Tensor& own = m_tensors.at(name).tensor;
            const tensors::Tensor& theirs = (expected[name] = load(name, spec, "--expect")).tensor;
            if (own.shape != theirs.shape)
                throw BadInput(fmt::format("--expect gives {} for '{}', which is {}", theirs.text(), name, own.text()));
        }

        Result result;
        const support::Clock::time_point start = support::Clock::now();
        compute(result);
        result.run_seconds = support::seconds_since(start);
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

    tensors::Operand load(const std::string& name, const std::string& spec, const char* option) {
        if (!spec.starts_with('@'))
            throw BadInput(fmt::format("{} {}: give a file, as in {}=@FILE.npy", option, name, name));
        Array array = read_any_npy(spec.substr(1));
        return with_context(fmt::format("cannot use '{}': ", spec.substr(1)), [&] {
            // An expected result has a type of its own, unless it is in raw bits.
            const bool is_retyped =
                m_types.contains(name) && (!m_tensors.contains(name) || array.code.starts_with('V') ||
                                           array.code == code_of(m_tensors.at(name).tensor.type));
            const Type type = is_retyped ? tensors::type_named(m_types.at(name)) : type_in(array);
            if (tensors::size_of(type) != array.element_size)
                throw BadInput(fmt::format("--type reads its bits as {}, which needs elements of {} bytes",
                                           tensors::name(type), tensors::size_of(type)));
            tensors::Tensor tensor = tensors::Tensor::laid_out(type, array.shape);
            if (array.is_fortran_order) {
                tensor.strides = tensors::Tensor::laid_out(type, {array.shape.rbegin(), array.shape.rend()}).strides;
                std::ranges::reverse(tensor.strides);
            }
            return tensors::Operand{tensor, m_memory.emplace_back(std::move(array.bytes)).bytes().data()};
        });
    }

    tensors::Operand zeros(const tensors::Tensor& tensor) {
        return {tensor,
                m_memory.emplace_back(ir::Layout{tensors::size_of(tensor.type)}, tensor.elements()).bytes().data()};
    }

    void add_call(tensors::Id id) {
        const auto number = [](const char* option, const std::string& text) {
            return with_context(option + std::string(": "), [&] { return tensors::parse_value(text); });
        };
        const tensors::Operation operation{id,
                                           m_request.trans_a,
                                           m_request.trans_b,
                                           number("--alpha", m_request.alpha.value_or("1")),
                                           number("--beta", m_request.beta.value_or("0")),
                                           number("--coefficient", m_request.coefficient.value_or("0.01")).real(),
                                           m_calls.empty() ? m_request.max_error : std::nullopt};
        const std::span names = tensors::operands_of(id);
        std::vector<tensors::Operand> operands;
        std::vector<tensors::Tensor> inputs;
        for (const std::string_view view : names.first(names.size() - 1)) {
            const std::string name(view);
            if (m_calls.empty() && !m_files.contains(name))
                throw BadInput(fmt::format("{} needs --arg {}=@FILE.npy", tensors::name(id), name));
            operands.push_back(m_calls.empty() ? m_tensors[name] = load(name, m_files.at(name), "--arg")
                                               : m_calls.back().result());
            inputs.push_back(operands.back().tensor);
        }
        const std::string name(names.back());
        if (m_files.contains(name))
            throw BadInput(fmt::format("'{}' is a result, and takes --save or --expect, not --arg", name));
        if (id == tensors::Id::Convert && !m_types.contains(name)) throw BadInput("convert needs --type dst=TYPE");
        tensors::Tensor tensor = tensors::natural_result(operation, inputs);
        if (m_types.contains(name)) tensor.type = tensors::type_named(m_types.at(name));
        inputs.push_back(tensor);
        tensors::validate(operation, inputs);
        operands.push_back(m_tensors[name] = zeros(tensor));
        m_calls.emplace_back(operation, std::move(operands));
    }

    void compute(Result& result) const {
        std::vector<std::string> steps;
        for (std::span rest(m_calls); !rest.empty();) {
            std::size_t length = 1;
            while (!m_request.uses_reference && length < rest.size() &&
                   tensors::can_follow(rest.first(length), rest[length]))
                ++length;
            for (Verdict& verdict :
                 launch_built_ins(rest.first(length), {.settings = {.threads = m_request.threads}}, {},
                                  m_request.uses_reference ? Computing::ByReference : Computing::Fast))
                for (Report& report : verdict.reports) result.findings.push_back(std::move(report.diagnostic));
            steps.push_back(length > 1 ? tensors::fusion_text(rest.first(length)) : rest[0].text());
            rest = rest.subspan(length);
        }
        result.launch = fmt::format("{}", fmt::join(steps, ", then "));
    }

    /// A product, and what is made of it, may differ as two orders of summation do.
    void compare(const std::string& name, const tensors::Operand& expected, Result& result) const {
        const tensors::Operand& actual = m_tensors.at(name);
        const tensors::Call& first = m_calls[0];
        const Type summed = first.result().tensor.type;
        const bool is_computed =
            std::ranges::any_of(m_calls, [&](const tensors::Call& call) { return call.result().data == actual.data; });
        const std::vector<tensors::Real> tolerances =
            is_computed ? tensors::tolerances_of(first, summed, m_request.threads) : std::vector<tensors::Real>();
        tensors::Real gain = 1;
        for (const tensors::Call& call : m_calls)
            if (call.id() == tensors::Id::LeakyRelu && actual.data != first.result().data)
                gain = std::max(gain, call.operation().coefficient);
        const Type type = actual.tensor.type;
        const tensors::Difference difference = tensors::compare(actual, expected, [&](std::uint64_t position) {
            return tolerances.empty() || tensors::is_integer(type) ? 0 : 2 * gain * tolerances[position];
        });
        if (difference.count > 0)
            result.findings.push_back(
                {findings::Kind::WrongResult, difference.text("'" + name + "'"), difference.count});
    }

    static std::shared_ptr<Buffer> printable(const tensors::Operand& operand) {
        const Type type = operand.tensor.type;
        const ir::Scalar scalar = shown_as(type);
        const std::uint32_t parts = tensors::is_complex(type) ? 2 : 1;
        auto buffer =
            std::make_shared<Buffer>(ir::Layout{scalar.size * parts, {{scalar, 0, parts}}}, operand.tensor.elements());
        const tensors::Operand shown{
            tensors::Tensor::laid_out(parts == 2 ? type : tensors::type_of(scalar), operand.tensor.shape),
            buffer->bytes().data()};
        tensors::for_each_index(operand.tensor.shape, [&](const tensors::Sizes& index) {
            tensors::store(shown.tensor.type, shown.at(index), operand.value_at(index));
        });
        return buffer;
    }

    void save(const tensors::Operand& operand, const std::string& path) {
        const tensors::Tensor packed = tensors::Tensor::laid_out(operand.tensor.type, operand.tensor.shape);
        const tensors::Operand copy = packed.lies_like(operand.tensor) ? operand : zeros(packed);
        if (copy.data != operand.data) tensors::copy(copy, operand);
        write_any_npy(path, code_of(packed.type), packed.shape, {copy.data, packed.span()});
    }

    const BuiltInRequest& m_request;
    std::vector<tensors::Id> m_ids;
    std::vector<std::string_view> m_names;
    Values m_files;
    Values m_types;
    std::deque<Buffer> m_memory;
    std::map<std::string, tensors::Operand> m_tensors;
    std::vector<tensors::Call> m_calls;
};

} // namespace

Result run_built_ins(const BuiltInRequest& request) { return Runner(request).run(); }

} // namespace ki::session
