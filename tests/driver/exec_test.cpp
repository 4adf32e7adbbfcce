// `ki-emu exec` and captures. The programs that it runs are the hidden cases of this file.
#include "programs.hpp"
#include "support/files.hpp"
#include "support/install.hpp"

#include <cfenv>

using namespace ki::test;

TEST_CASE("program: overrun", "[.]") {
    Host host;
    cl_kernel kernel = host.kernel("kernel void k(global int *a, int n) {\n    a[n + get_global_id(0)] = 1;\n}");
    for (int i = 0; i < 100; ++i) {
        Host::pass(kernel, host.buffer(Ints(4)), 1 + i);
        REQUIRE(host.launch(kernel, 4) == CL_SUCCESS);
    }
}

TEST_CASE("exec shows a fault once, with its source and launch, and exits with 1") {
    const auto result = exec("overrun");
    CHECK(result.exit_status == 1);
    CHECK(has(result.errors, "    a[n + get_global_id(0)] = 1;"));
    CHECK(has(result.errors, "= launch: number 1, kernel k, global size 4, group size 4\n             a = buffer 1 (16 "
                             "bytes)\n             n = 1\n"));
    CHECK(result.errors.ends_with("\nki-emu: 1 finding: 100 launches; all checks\n"));
    CHECK(exec("overrun", {"--suppress", "data-race", "--suppress", "out-of-bounds kernel=k"}).exit_status == 0);

    const Folder folder;
    const auto quiet =
        exec("overrun", {"--log", folder.path("log"), "--json", folder.path("out.json"), "--engine", "fiber"});
    CHECK(quiet.errors.empty());
    CHECK(ki::support::read_file(folder.path("log"), 1U << 20U) == result.errors);
    CHECK(Json::parse(ki::support::read_file(folder.path("out.json"), 1U << 20U))["findings"][0]["count"] ==
          1 + 2 + 3 + (97 * 4));
}

TEST_CASE("exec ends as the program does, and gathers the findings of its children") {
    CHECK(ki_emu({"exec", "sh", "-c", "exit 7"}).exit_status == 7);
    CHECK(ki_emu({"exec", "--check", "basic", "--", "sh", "-c", "kill -KILL $$"}).exit_status == 137);
    CHECK(ki_emu({"exec", "--", "echo", "--help", "--", "a b"}).output == "--help -- a b\n");
    const auto twice = ki_emu(
        {"exec", "sh", "-c", R"("$0" "$1"; "$0" "$1"; exit 7)", ki::support::own_executable(), "program: overrun"});
    CHECK(twice.exit_status == 1);
    CHECK(has(twice.errors, "ki-emu: 1 finding: 200 launches"));
    for (const Words& wrong : {Words{"exec"},
                               {"exec", "no such program"},
                               {"exec", "--check", "most", "true"},
                               {"exec", "--log", "/no/such/folder", "true"}})
        CHECK(ki_emu(wrong).exit_status == 2);
    CHECK(has(ki_emu({"exec", "true"}, {"KI_EMU_THREADS=none"}).errors, "KI_EMU_THREADS=none: "));
}

TEST_CASE("program: misuse", "[.]") {
    Host host;
    cl_kernel add = host.kernel("kernel void k(global int *a) { a[0] += 1; }");
    for (const cl_mem_flags flags : {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY}) {
        cl_mem promised = host.buffer({5}, flags);
        Host::pass(add, promised);
        host.launch(add, 1);
        CHECK(host.read(promised) == Ints{6});
    }
    int value = 0;
    CHECK(clEnqueueReadBuffer(host.queue, host.buffer({0}, CL_MEM_HOST_NO_ACCESS), CL_TRUE, 0, 4, &value, 0, nullptr,
                              nullptr) == CL_INVALID_OPERATION);

    cl_mem cell = clCreateBuffer(host.context, CL_MEM_COPY_HOST_PTR, 4, &value, nullptr);
    Host::pass(add, cell);
    void* mapped = clEnqueueMapBuffer(host.queue, cell, CL_TRUE, CL_MAP_READ, 0, 4, 0, nullptr, nullptr, nullptr);
    host.read(cell);
    host.launch(add, 1);
    clEnqueueUnmapMemObject(host.queue, cell, mapped, 0, nullptr, nullptr);
    clEnqueueWriteBuffer(host.queue, cell, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr);

    clReleaseMemObject(cell);
    CHECK(host.launch(add, 1) == CL_INVALID_KERNEL_ARGS);
    CHECK(clReleaseMemObject(cell) == CL_INVALID_MEM_OBJECT);
}

TEST_CASE("the host's misuse of buffers is found, and failed calls are explained on request") {
    for (const char* engine : {"simd", "fiber"})
        CHECK(listed(verdict_on("misuse", {"--engine", engine}), "message") ==
              Words{"write of 4 bytes at index 0 of global buffer 'a', which is read-only",
                    "read of 4 bytes at index 0 of global buffer 'a', which is write-only",
                    "clEnqueueReadBuffer is given buffer 3 (4 bytes), which was created with CL_MEM_HOST_NO_ACCESS",
                    "kernel k, through 'a', writes buffer 4 (4 bytes) while it is mapped for reading",
                    "kernel k is launched with buffer 4 (4 bytes) as 'a', which has been released",
                    "clReleaseMemObject is given buffer 4 (4 bytes), which has been released"});
    const Json limited = verdict_on("misuse", {"--max-findings", "2", "--suppress", "use-after-release"});
    CHECK(listed(limited, "kind") == Words{"read-only-write", "write-only-read"});
    CHECK((limited["omitted"] == 2 && limited["suppressed"] == 2));
    CHECK(!has(exec("misuse").errors, "returns"));
    CHECK(has(exec("misuse", {"--explain"}).errors,
              "ki-emu: clReleaseMemObject returns CL_INVALID_MEM_OBJECT: the memory object has been released\n"));
}

TEST_CASE("program: long dead", "[.]") {
    const Host host;
    cl_mem buffer = clCreateBuffer(host.context, 0, 4, nullptr, nullptr);
    void* shared = clSVMAlloc(host.context, 0, 4, 0);
    clReleaseMemObject(buffer);
    clSVMFree(host.context, shared);
    for (int i = 0; i < 20000; ++i) {
        clReleaseMemObject(clCreateBuffer(host.context, 0, 4, nullptr, nullptr));
        clSVMFree(host.context, clSVMAlloc(host.context, 0, 4, 0));
    }
    CHECK(clRetainMemObject(buffer) == CL_INVALID_MEM_OBJECT);
    int value = 0;
    CHECK(clEnqueueSVMMemcpy(host.queue, CL_TRUE, &value, shared, 4, 0, nullptr, nullptr) == CL_INVALID_VALUE);
}

TEST_CASE("a use is found after many further frees") {
    CHECK(listed(verdict_on("long dead"), "message") ==
          Words{"clRetainMemObject is given a memory object, which has been released",
                "clEnqueueSVMMemcpy is given a pointer that has been freed"});
}

TEST_CASE("program: unwritten", "[.]") {
    Host host;
    cl_mem first = host.unwritten(100);
    cl_kernel write = host.kernel("kernel void k(global int *a) { a[get_global_id(0)] = 1; }");
    Host::pass(write, host.part(first, 32, 5));
    host.launch(write, 3);
    const int one = 1;
    clEnqueueWriteBuffer(host.queue, first, CL_TRUE, 36 * 4, 4, &one, 0, nullptr, nullptr);
    cl_mem second = host.buffer(Ints(100));
    clEnqueueCopyBuffer(host.queue, first, second, 31 * 4, 4, 7 * 4, 0, nullptr, nullptr);
    for (int at = 0; at < 9; ++at) {
        const std::string source = "#line " + std::to_string(at + 1) +
                                   " \"k.cl\"\n"
                                   "kernel void k(global int *a, int at) { if (a[at]) a[99] = 1; }";
        cl_kernel test = host.kernel(source.c_str());
        Host::pass(test, second, at);
        CHECK(host.launch(test, 1) == CL_SUCCESS);
    }
}

TEST_CASE("what is undefined follows a buffer through launches, sub-buffers, writes and copies") {
    const Json result = verdict_on("unwritten");
    Ints indices;
    for (const Json& finding : result["findings"]) indices.push_back(finding["locations"][0]["line"].get<int>() - 1);
    CHECK(indices == Ints{1, 5, 7});
    CHECK(verdict_on("unwritten", {"--check", "basic"})["status"] == "clean");
}

TEST_CASE("program: copies", "[.]") {
    Host host;
    cl_kernel kernel = host.kernel("kernel void k(global int *read, global int *unread, global int *mended) {\n"
                                   "local int a[1], b[1], c[1];\n*read = *a;\n*unread = *b;\n*mended = *c;\n}");
    const std::array buffers{host.buffer({0}), host.buffer({0}), host.buffer({0})};
    Host::pass(kernel, buffers[0], buffers[1], buffers[2]);
    host.launch(kernel, 1);
    clEnqueueCopyBuffer(host.queue, host.buffer({5}), buffers[2], 0, 0, 4, 0, nullptr, nullptr);
    CHECK(host.read(buffers[0]) == Ints{0});
    CHECK(host.read(buffers[2]) == Ints{5});
}

TEST_CASE("a plain copy of an undefined value is a fault once the host reads it") {
    const Folder folder;
    const Json result = verdict_on("copies", {"--capture", folder.path()});
    REQUIRE(listed(result, "kind") == Words{"uninitialized-read"});
    CHECK(has(ki_emu({"run", folder.path("k-1")}).output, result["findings"][0]["message"]));
    CHECK(has(result["findings"][0]["message"], "buffer 'read'"));
}

TEST_CASE("program: everything", "[.]") {
    Host host;
    const Folder folder;
    folder.write("far.h", "int far(int x);");
    const std::array units{host.program(R"(// run: --print nothing
        #include "far.h"
        typedef struct { char c; int at; } Place;
        kernel void k(global int *part, global int *whole, global int *none, local int *tile, Place place,
                      read_only image2d_t picture, sampler_t sampler, global int *fixed, global short4 *odd) {
            int i = get_global_id(0);
            if (i == 4) part[0] = 1;
            if (i == 5 && none == 0) whole[32] = 2;
            if (i == 6) tile[far(place.at) + read_imagei(picture, sampler, (int2)(9, 1)).x] = 0;
            if (i == 7 && whole[1]) tile[0] = 0;
            if (i == 8) { fixed[0] = 0; odd[1] = 0; }
        })"),
                           host.program("int far(int x) { return x * SCALE; }")};
    clCompileProgram(units[0], 0, nullptr, ("-cl-std=CL3.0 -I '" + folder.path() + "'").c_str(), 0, nullptr, nullptr,
                     nullptr, nullptr);
    clCompileProgram(units[1], 0, nullptr, "-cl-std=CL3.0 -D SCALE=\"(5 + 5)\"", 0, nullptr, nullptr, nullptr, nullptr);
    cl_kernel kernel = host.kernel_of(
        host.keep(clLinkProgram(host.context, 0, nullptr, nullptr, 2, units.data(), nullptr, nullptr, nullptr),
                  clReleaseProgram));

    static std::array<cl_short, 6> texels{1, 2, 0, 3, 4, 0};
    const cl_image_format format{CL_R, CL_SIGNED_INT16};
    cl_mem picture =
        host.keep(clCreateImage2D(host.context, CL_MEM_USE_HOST_PTR, &format, 2, 2, 6, texels.data(), nullptr),
                  clReleaseMemObject);
    cl_sampler sampler =
        host.keep(clCreateSampler(host.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, nullptr),
                  clReleaseSampler);
    cl_mem whole = host.buffer(Ints(64));
    Host::pass(kernel, host.part(whole, 32, 2), whole, cl_mem{});
    clSetKernelArg(kernel, 3, 6, nullptr);
    const std::array place{0, 7};
    clSetKernelArg(kernel, 4, sizeof place, place.data());
    cl_uint index = 5;
    for (const void* handle :
         std::initializer_list<const void*>{picture, sampler, host.buffer({0}, CL_MEM_READ_ONLY), host.buffer(Ints(3))})
        clSetKernelArg(kernel, index++, sizeof handle, static_cast<const void*>(&handle));
    CHECK(host.launch(kernel, 5, 4, 4) == CL_SUCCESS);
}

TEST_CASE("a capture gives the same findings without the program or its files, wherever it is moved") {
    for (const char* program : {"everything", "unwritten"}) {
        const Folder folder;
        const Json live = verdict_on(program, {"--capture", folder.path("new/captures")});
        REQUIRE(live["findings"].size() >= 3);
        CHECK(has(live["findings"][0]["notes"]["replay"], "ki-emu run '" + folder.path("new/captures/k-1/program")));
        std::filesystem::rename(folder.path("new/captures"), folder.path("moved"));
        Words replayed;
        for (int number = 1; std::filesystem::exists(folder.path("moved/k-" + std::to_string(number))); ++number)
            for (const std::string& message : listed(
                     Json::parse(
                         ki_emu({"run", folder.path("moved/k-" + std::to_string(number)), "--format", "json"}).output),
                     "message"))
                replayed.push_back(message);
        CHECK(replayed == listed(live, "message"));
    }
}

TEST_CASE("a stored capture of version 1 replays") {
    const Json result =
        Json::parse(ki_emu({"run", KI_SOURCE_DIR "/tests/stored/capture-v1", "--format", "json"}).output);
    REQUIRE(listed(result, "kind") == Words{"data-race", "out-of-bounds", "read-only-write", "out-of-bounds"});
    CHECK(has(result["findings"][1]["message"], "at index 74 of local buffer 'tile'"));
    const Folder folder;
    CHECK(has(ki_emu({"run", folder.write("k.cl", "// ki-emu capture: version 2\n")}).errors, "has version '2'"));
}

TEST_CASE("program: shared", "[.]") {
    Host host;
    auto* const table = static_cast<void**>(clSVMAlloc(host.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(void*), 0));
    void* const row = *table = clSVMAlloc(host.context, 0, 16, 0);
    cl_kernel kernel =
        host.kernel("kernel void k(global int *global *table) {\n(*table)[4] = 0;\n**table = get_global_id(0);\n}",
                    "-cl-std=CL3.0");
    clSetKernelArgSVMPointer(kernel, 0, static_cast<void*>(table));
    clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof row, static_cast<const void*>(&row));
    CHECK(host.launch(kernel, 2) == CL_SUCCESS);
    clFinish(host.queue);
    clSVMFree(host.context, row);
    CHECK(host.launch(kernel, 1) == CL_SUCCESS);
    clFinish(host.queue);
    clSVMFree(host.context, row);
    clSVMFree(host.context, static_cast<void*>(table));
    CHECK(host.launch(kernel, 2) == CL_INVALID_KERNEL_ARGS);
}

TEST_CASE("pointers in shared memory are held to their allocations") {
    for (const char* engine : {"simd", "fiber"}) {
        const Json result = verdict_on("shared", {"--engine", engine});
        REQUIRE(listed(result, "kind") == Words{"out-of-bounds", "data-race", "use-after-free", "use-after-free",
                                                "use-after-release", "use-after-release"});
        CHECK(has(result["findings"][0]["message"], "at index 16 of global buffer 'indirect 1'"));
    }
}

TEST_CASE("program: limits", "[.]") {
    Host host;
    CHECK(ask<std::size_t>(clGetDeviceInfo, host.device, CL_DEVICE_MAX_WORK_GROUP_SIZE) == 64);
    cl_kernel kernel = host.kernel("kernel void k(global float *out, local int *tile) { if (get_global_id(0) == 0) "
                                   "*out = get_max_sub_group_size() + 0x1p-30f; }",
                                   "-cl-std=CL3.0");
    cl_mem out = host.buffer({0});
    Host::pass(kernel, out);
    clSetKernelArg(kernel, 1, 2049, nullptr);
    CHECK(host.launch(kernel, 64) == CL_OUT_OF_RESOURCES);
    clSetKernelArg(kernel, 1, 2048, nullptr);
    CHECK(host.launch(kernel, 128, 128) == CL_INVALID_WORK_ITEM_SIZE);
    std::fesetround(FE_UPWARD);
    CHECK(host.launch(kernel, 128) == CL_SUCCESS);
    CHECK(std::fegetround() == FE_UPWARD);
    CHECK(host.read(out) == Ints{std::bit_cast<int>(8.0F)});

    cl_kernel endless = host.kernel("kernel void k(global long *out) { for (long i = 1; i != 0; i++) *out = i; }");
    Host::pass(endless, host.buffer({0, 0}));
    cl_event done = nullptr;
    clEnqueueTask(host.queue, endless, 0, nullptr, &done);
    CHECK(ask<cl_int>(clGetEventInfo, host.keep(done, clReleaseEvent), CL_EVENT_COMMAND_EXECUTION_STATUS) ==
          CL_OUT_OF_RESOURCES);
}

TEST_CASE("the device's limits and time-out can be set, and the host's rounding does not reach a kernel") {
    CHECK(verdict_on("limits", {"--max-group-size", "64", "--local-memory", "2048", "--sub-group-size", "8",
                                "--timeout", "1"})["error"] == "kernel k timed out after 1 s");
}
