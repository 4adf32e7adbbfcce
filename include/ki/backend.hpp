// The host side: a back end makes kernel objects, and those are launched. A launch returns when it has finished.
//
// Sizes and arguments that are wrong throw std::invalid_argument.
#pragma once

#include "ki/collective.hpp"
#include "ki/detail/arguments.hpp"
#include "ki/detail/origin.hpp"
#include "ki/launch.hpp"
#include "ki/options.hpp"

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <variant>

namespace ki {

enum class language : std::uint8_t { cpp, opencl };

struct compile_options {
    /// In C++, any expression that names a function or a lambda without captures, such as "scale<float>". It may be
    /// left out if the source has just one kernel.
    std::string kernel = {};
    std::vector<std::string> defines = {};
    std::vector<std::string> include_paths = {};
};

namespace detail {

struct bytecode;
struct configuration;
using configured = std::shared_ptr<const configuration>;

struct launch {
    const configuration& options;
    const sizes& static_group_size;
    std::variant<grid, ndrange> shape;
};

KI_API configured configure(const backend_options& options);
/// `is_checked` says that the same launch has just been clean as bytecode.
KI_API result run_native(const launch& launch, const std::function<void()>& work_item, bool is_checked);
/// Returns the kernel that a call of backend::kernel() is given, as bytecode. If that cannot be, it says why on the
/// standard error, and returns null.
KI_API std::shared_ptr<const bytecode> compile_origin(const configured& backend, const origin& where,
                                                      const compile_options& options, bool is_compilable);
/// Launches such a kernel, and puts the buffers back unless there are findings. Returns nothing, and says why, if only
/// native code can run this launch. `arguments` is null if one of them has no form in bytecode.
KI_API std::optional<result> check_as_bytecode(const launch& launch, const bytecode& code, const origin& where,
                                               const std::vector<argument>* arguments);
KI_API std::shared_ptr<const bytecode> compile(const configured& backend, const std::string& path,
                                               const std::string* source, const compile_options& options);
KI_API result run_bytecode(const launch& launch, const bytecode& code, const std::vector<argument>& arguments);
KI_API std::size_t required_items(const bytecode& code);
/// Prints the output, and throws the findings.
KI_API void deliver(result outcome);
KI_API unsigned default_threads();

template <class Function> struct native_route {
    Function function;
    std::shared_ptr<const bytecode> code = nullptr; ///< The same kernel, if it is to be checked as bytecode.
    origin where = {};

    template <class... Arguments> result run(const launch& launch, Arguments&... arguments) const {
        std::optional<result> checked;
        if constexpr ((erasable<Arguments> && ...)) {
            const std::vector<argument> all{erased(arguments)...};
            if (code) checked = check_as_bytecode(launch, *code, where, &all);
        } else if (code) {
            check_as_bytecode(launch, *code, where, nullptr);
        }
        if (checked && !checked->is_clean()) return std::move(*checked);
        result outcome = [&](const auto&... views) {
            return run_native(launch, [&] { call_kernel(function, on_device(views)...); }, checked.has_value());
        }(viewed(arguments)...);
        if (checked) outcome.profile = std::move(checked->profile);
        return outcome;
    }
    std::size_t max_items() const { return max_group_size; }
};

struct bytecode_route {
    std::shared_ptr<const bytecode> code;

    template <class... Arguments> result run(const launch& launch, Arguments&... arguments) const {
        return run_bytecode(launch, *code, {erased(arguments)...});
    }
    std::size_t max_items() const { return required_items(*code); }
};

} // namespace detail

template <class Route> class kernel {
public:
    kernel(detail::configured options, Route route) : m_options(std::move(options)), m_route(std::move(route)) {}

    /// A copy whose group size is static: a launch may leave it out, and must not give another.
    kernel with_group_size(const sizes& size) const {
        kernel copy = *this;
        copy.m_group_size = size;
        return copy;
    }

    /// Returns the findings and the kernel's printing. What a native kernel throws is thrown from here.
    template <class... Arguments>
    [[nodiscard]] result check(const std::variant<grid, ndrange>& shape, Arguments&&... arguments) const {
        return m_route.run({*m_options, m_group_size, shape}, arguments...);
    }

    /// Prints what the kernel prints, and throws findings_error if there are findings.
    template <class... Arguments>
    void operator()(const std::variant<grid, ndrange>& shape, Arguments&&... arguments) const {
        detail::deliver(check(shape, arguments...));
    }

    std::size_t max_work_group_size() const { return m_route.max_items(); }

private:
    detail::configured m_options;
    Route m_route;
    sizes m_group_size;
};

template <class Function> using native_kernel = kernel<detail::native_route<Function>>;
using compiled_kernel = kernel<detail::bytecode_route>;

class backend {
public:
    explicit backend(backend_options options = {})
        : m_options(std::move(options)), m_configured(detail::configure(m_options)) {}

    /// Checks each launch of a function or lambda as bytecode, which ki-emu builds from the calling file. A clean
    /// launch then runs as your compiler built it. `options` gives what CMake does not: -D and -I of that file.
    template <class Function>
    native_kernel<Function> kernel(Function function, const compile_options& options = {},
                                   detail::origin where = {}) const {
#ifdef __KI_EMU__
        if constexpr (detail::compilable<Function>) detail::enter_kernel<Function>(nullptr);
#endif
        return {m_configured,
                {std::move(function),
                 detail::compile_origin(m_configured, where, options, detail::compilable<Function>), where}};
    }

    /// Only runs it as your compiler built it, on one fiber per work-item, with the few checks that this allows.
    template <class Function> native_kernel<Function> native(Function function) const {
        return {m_configured, {std::move(function)}};
    }

    /// Compiles C++, or OpenCL C if the name ends in .cl, to bytecode with every check. These throw compile_error.
    compiled_kernel compile_file(const std::string& path, const compile_options& options = {}) const {
        return {m_configured, {detail::compile(m_configured, path, nullptr, options)}};
    }
    compiled_kernel compile_source(const std::string& source, const compile_options& options = {},
                                   language written_in = language::cpp) const {
        return {m_configured,
                {detail::compile(m_configured, written_in == language::cpp ? "source.cpp" : "source.cl", &source,
                                 options)}};
    }

    const backend_options& options() const { return m_options; }
    const detail::configured& configured() const { return m_configured; }
    static std::size_t max_work_group_size() { return detail::max_group_size; }
    template <class Route>
    static std::size_t
    kernel_max_work_group_size(const ki::kernel<Route>& launched,
                               std::size_t max_work_items = std::numeric_limits<std::size_t>::max()) {
        return std::min(launched.max_work_group_size(), max_work_items);
    }
    unsigned multiprocessor_count() const {
        return m_options.threads == 0 ? detail::default_threads() : m_options.threads;
    }
    unsigned sub_group_size() const { return m_options.sub_group_size; }
    template <class T> static constexpr bool supports_shuffle() { return is_shuffleable<T>; }

private:
    backend_options m_options;
    detail::configured m_configured;
};

} // namespace ki
