#include "hosts/opencl/core/program.hpp"

#include "hosts/opencl/api/info.hpp"
#include "support/text.hpp"

using namespace ki;
using namespace ki::opencl;

namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);

struct Request {
    cl_uint device_count;
    const cl_device_id* devices;
    const char* given_options;
    Notify notify;
    void* user_data;

    std::string options() const { return given_options == nullptr ? "" : given_options; }

    void check() const {
        check_devices(device_count, devices);
        check_callback(notify, user_data);
    }

    /// Stores the result of `make`, calls back, and throws `failure` if the source is at fault.
    template <class Make> void carry_out(Program& program, cl_int failure, const Make& make) const {
        require(program.kernels == 0, CL_INVALID_OPERATION, "the program has kernels");
        Build build;
        try {
            build = make();
        } catch (const Error& error) {
            build = {.status = CL_BUILD_ERROR, .log = error.what() + std::string("\n")};
            failure = error.code;
        }
        build.options = options();
        program.set_build(build);
        if (notify != nullptr) notify(program.handle(), user_data);
        require(build.status == CL_BUILD_SUCCESS, failure, "{}", support::trim(build.log));
    }
};

void describe(const Program& program, cl_program_info name, const Info& info, void* value) {
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return info.put<cl_uint>(program.references());
    case CL_PROGRAM_CONTEXT: return info.handle(program.context->handle());
    case CL_PROGRAM_NUM_DEVICES: return info.put<cl_uint>(1);
    case CL_PROGRAM_DEVICES: return info.handle(the_device());
    case CL_PROGRAM_SOURCE: return info.text(program.source.value_or(""));
    case CL_PROGRAM_IL:
        if (!program.module) return info.list<char>({});
        return info.list<char>({program.module->request.source.begin(), program.module->request.source.end()});
    case CL_PROGRAM_BINARY_SIZES: return info.put<size_t>(program.build()->binary.bytes().size());
    case CL_PROGRAM_BINARIES:
        if (info.reserve(sizeof(char*)) && *static_cast<char**>(value) != nullptr)
            std::ranges::copy(program.build()->binary.bytes(), *static_cast<char**>(value));
        return;
    case CL_PROGRAM_NUM_KERNELS: return info.put<size_t>(program.executable()->compilation.program.kernels.size());
    case CL_PROGRAM_KERNEL_NAMES: {
        const Ref<Executable> executable = program.executable();
        std::string names;
        for (const ir::Kernel& kernel : executable->compilation.program.kernels)
            names += (names.empty() ? "" : ";") + kernel.symbol;
        return info.text(names);
    }
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return info.truth(false);
    default: Info::unknown(name);
    }
}

void describe(const Build& build, cl_program_build_info name, const Info& info) {
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return info.put<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS: return info.text(build.options);
    case CL_PROGRAM_BUILD_LOG: return info.text(build.log);
    case CL_PROGRAM_BINARY_TYPE: return info.put<cl_program_binary_type>(build.binary.type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return info.put<size_t>(build.executable ? build.executable->size_of_variables() : 0);
    default: Info::unknown(name);
    }
}

} // namespace

KI_API cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                            const size_t* lengths, cl_int* error) {
    return create(error, [&] {
        const Ref<Program> program = make_member<Program>(get<Context>(context));
        require(count > 0 && strings != nullptr, CL_INVALID_VALUE, "there is no source");
        std::string& source = program->source.emplace();
        for (cl_uint i = 0; i < count; ++i) {
            require(strings[i] != nullptr, CL_INVALID_VALUE, "string {} is null", i);
            // Programs often count the zero at the end.
            source.append(strings[i],
                          strnlen(strings[i], lengths == nullptr || lengths[i] == 0 ? PTRDIFF_MAX : lengths[i]));
        }
        return program->publish();
    });
}

KI_API cl_program clCreateProgramWithIL(cl_context context, const void* module, size_t size, cl_int* error) {
    return create(error, [&] {
        const Ref<Program> program = make_member<Program>(get<Context>(context));
        require(module != nullptr && size > 0, CL_INVALID_VALUE, "there is no module");
        program->module = read_module({static_cast<const char*>(module), size});
        return program->publish();
    });
}

KI_API cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size, const void* value) {
    return guard([&] {
        const Ref<Program> program = get<Program>(handle);
        require(program->module.has_value(), CL_INVALID_PROGRAM, "the program does not come from SPIR-V");
        program->specialize(id, {static_cast<const std::byte*>(value), value == nullptr ? 0 : size});
    });
}

KI_API cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                            const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                            cl_int* error) {
    return create(error, [&] {
        const Ref<Program> program = make_member<Program>(get<Context>(context));
        check_devices(count, devices);
        require(count > 0 && lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE, "there is no binary");
        for (cl_uint i = 0; i < count; ++i) {
            const bool is_given = lengths[i] > 0 && binaries[i] != nullptr;
            if (statuses != nullptr) statuses[i] = is_given ? CL_INVALID_BINARY : CL_INVALID_VALUE;
            require(is_given, CL_INVALID_VALUE, "binary {} is null or empty", i);
            program->loaded = Binary::read({reinterpret_cast<const char*>(binaries[i]), lengths[i]});
            if (statuses != nullptr) statuses[i] = CL_SUCCESS;
        }
        program->set_build({.binary = *program->loaded});
        return program->publish();
    });
}

KI_API cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                             Notify notify, void* user_data) {
    return guard([&] {
        const Ref<Program> program = get<Program>(handle);
        const Request request{count, devices, options, notify, user_data};
        request.check();
        require(program->source || program->module || program->loaded || program->of_built_ins, CL_INVALID_OPERATION,
                "the program comes from clLinkProgram");
        request.carry_out(*program, CL_BUILD_PROGRAM_FAILURE, [&] {
            if (program->of_built_ins) return Build{.status = CL_BUILD_SUCCESS, .executable = program->of_built_ins};
            Unit unit = program->unit(request.options(), CL_INVALID_BUILD_OPTIONS);
            return program->loaded ? link(program->loaded->units, CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
                                   : compile(std::move(unit), CL_PROGRAM_BINARY_TYPE_EXECUTABLE, program->module);
        });
    });
}

KI_API cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                               cl_uint header_count, const cl_program* headers, const char** names, Notify notify,
                               void* user_data) {
    return guard([&] {
        const Ref<Program> program = get<Program>(handle);
        const Request request{count, devices, options, notify, user_data};
        request.check();
        require((header_count == 0) == (headers == nullptr) && (header_count == 0) == (names == nullptr),
                CL_INVALID_VALUE, "the lists of headers do not fit their count of {}", header_count);
        require(program->source || program->module, CL_INVALID_OPERATION, "the program has no source or module");
        std::vector<ir::SourceFile> files;
        // A name may lead up from the folder that is searched, which must exist even then.
        std::filesystem::path folder = header_folder;
        for (cl_uint i = 0; i < header_count && program->source; ++i) {
            require(names[i] != nullptr, CL_INVALID_VALUE, "the name of header {} is null", i);
            files.push_back({names[i], get<Program>(headers[i])->source.value_or("")});
            for (const std::filesystem::path& part : std::filesystem::path(names[i]))
                if (part == "..") folder /= "_";
        }
        if (folder != header_folder) files.push_back({"<none>"});
        for (ir::SourceFile& file : files) file.path = (folder / file.path).lexically_normal();
        request.carry_out(*program, CL_COMPILE_PROGRAM_FAILURE, [&] {
            Unit unit = program->unit(request.options(), CL_INVALID_COMPILER_OPTIONS);
            unit.request.headers = files;
            if (!files.empty()) unit.request.include_paths.emplace(unit.request.include_paths.begin(), folder);
            return compile(std::move(unit), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, program->module);
        });
    });
}

KI_API cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                                cl_uint input_count, const cl_program* inputs, Notify notify, void* user_data,
                                cl_int* error) {
    // A link that fails still gives a program, for its log.
    cl_program linked = nullptr;
    create(error, [&] {
        const Ref<Program> program = make_member<Program>(get<Context>(context));
        const Request request{count, devices, options, notify, user_data};
        request.check();
        require(input_count > 0 && inputs != nullptr, CL_INVALID_VALUE, "there is nothing to link");
        std::vector<Unit> units;
        for (cl_program input : std::span(inputs, input_count)) {
            const Ref<const Build> build = get<Program>(input)->build();
            require(build->binary.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                        build->binary.type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
                    CL_INVALID_OPERATION, "an input is neither a compiled object nor a library");
            units.insert(units.end(), build->binary.units.begin(), build->binary.units.end());
        }
        const bool is_library = parse_link_options(request.options(), CL_INVALID_LINKER_OPTIONS);
        linked = program->publish();
        request.carry_out(*program, CL_LINK_PROGRAM_FAILURE, [&] {
            return link(units, is_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
        });
        return linked;
    });
    return linked;
}

KI_API cl_int clRetainProgram(cl_program program) {
    return guard([&] { get<Program>(program)->retain(); });
}

KI_API cl_int clReleaseProgram(cl_program program) {
    return guard([&] { get<Program>(program)->release(); });
}

KI_API cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t capacity, void* value, size_t* size) {
    return guard([&] { describe(*get<Program>(program), name, {capacity, value, size}, value); });
}

KI_API cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                                    size_t capacity, void* value, size_t* size) {
    return guard([&] {
        const Ref<const Build> build = get<Program>(program)->build();
        check_device(device);
        describe(*build, name, {capacity, value, size});
    });
}
