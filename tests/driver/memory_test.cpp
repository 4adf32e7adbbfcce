#include "host.hpp"

#include <numeric>

using namespace ki::test;

TEST_CASE("the driver launches with offsets, and with a smaller last group where the language allows one") {
    Host host;
    const char* source = "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }";
    cl_mem out = host.buffer(Ints(7));
    cl_kernel modern = host.kernel(source, "-cl-std=CL3.0");
    Host::pass(modern, out);
    REQUIRE(host.launch(modern, 5, 3, 2) == CL_SUCCESS);
    CHECK(host.read(out) == Ints{0, 0, 3, 3, 3, 2, 2});

    for (const char* options : {"", "-cl-std=CL3.0 -cl-uniform-work-group-size"}) {
        cl_kernel uniform = host.kernel(source, options);
        CHECK(host.launch(uniform, 6, 3) == CL_INVALID_KERNEL_ARGS);
        Host::pass(uniform, out);
        CHECK(host.launch(uniform, 5, 3) == CL_INVALID_WORK_GROUP_SIZE);
        CHECK(host.launch(uniform, 0) == CL_SUCCESS);
    }
}

TEST_CASE("the driver fills, copies and maps buffers, rectangles and sub-buffers") {
    Host host;
    Ints numbers(64);
    std::iota(numbers.begin(), numbers.end(), 0);
    cl_mem whole = host.buffer(numbers);
    cl_mem part = host.part(whole, 32, 4);
    CHECK(host.read(part) == Ints{32, 33, 34, 35});

    const int seven = 7;
    REQUIRE(clEnqueueFillBuffer(host.queue, part, &seven, 4, 4, 8, 0, nullptr, nullptr) == CL_SUCCESS);
    cl_mem corner = host.buffer(Ints(4));
    const std::array<std::size_t, 3> origin{4, 3, 0};
    const std::array<std::size_t, 3> zero{};
    const std::array<std::size_t, 3> region{8, 2, 1};
    REQUIRE(clEnqueueCopyBufferRect(host.queue, whole, corner, origin.data(), zero.data(), region.data(), 32, 0, 0, 0,
                                    0, nullptr, nullptr) == CL_SUCCESS);
    CHECK(host.read(corner) == Ints{25, 26, 7, 7});

    void* mapped = clEnqueueMapBuffer(host.queue, corner, CL_TRUE, CL_MAP_WRITE, 4, 4, 0, nullptr, nullptr, nullptr);
    *static_cast<int*>(mapped) = -1;
    CHECK(clEnqueueUnmapMemObject(host.queue, corner, mapped, 0, nullptr, nullptr) == CL_SUCCESS);
    CHECK(clEnqueueUnmapMemObject(host.queue, corner, mapped, 0, nullptr, nullptr) == CL_INVALID_VALUE);
    CHECK(host.read(corner) == Ints{25, -1, 7, 7});

    CHECK(clEnqueueCopyBuffer(host.queue, whole, part, 136, 0, 16, 0, nullptr, nullptr) == CL_MEM_COPY_OVERLAP);
    CHECK(clEnqueueCopyBuffer(host.queue, whole, part, SIZE_MAX, 0, 2, 0, nullptr, nullptr) == CL_INVALID_VALUE);
    const std::array<std::size_t, 3> wrapping{0, SIZE_MAX / 4, 0};
    CHECK(clEnqueueCopyBufferRect(host.queue, whole, corner, wrapping.data(), zero.data(), region.data(), 32, 0, 0, 0,
                                  0, nullptr, nullptr) == CL_INVALID_VALUE);
}

TEST_CASE("the host and a kernel encode a colour alike in every format") {
    Host host;
    cl_kernel write = host.kernel(R"(kernel void k(write_only image1d_t out, uint4 colour, int kind) {
        if (kind == 0) write_imagef(out, 1, as_float4(colour));
        else if (kind == 1) write_imagei(out, 1, as_int4(colour));
        else write_imageui(out, 1, colour);
    })");
    std::array<cl_image_format, 256> formats{};
    cl_uint count = 0;
    REQUIRE(clGetSupportedImageFormats(host.context, 0, CL_MEM_OBJECT_IMAGE1D, formats.size(), formats.data(),
                                       &count) == CL_SUCCESS);
    REQUIRE(count > 50);
    for (const cl_image_format& format : std::span(formats).first(count)) {
        const cl_channel_type type = format.image_channel_data_type;
        const int kind = type < CL_SIGNED_INT8 || type > CL_UNSIGNED_INT32 ? 0 : (type < CL_UNSIGNED_INT8 ? 1 : 2);
        const auto colour = kind == 0 ? std::bit_cast<cl_uint4>(cl_float4{{0.3F, -2.0F, 1.5F, 0.7F}})
                                      : cl_uint4{{100, 0xffffff00, 70000, 200}};
        const cl_image_desc description{CL_MEM_OBJECT_IMAGE1D, 2};
        cl_mem image =
            host.keep(clCreateImage(host.context, 0, &format, &description, nullptr, nullptr), clReleaseMemObject);
        const std::array<std::size_t, 3> origin{};
        std::array<std::size_t, 3> region{1, 1, 1};
        REQUIRE(clEnqueueFillImage(host.queue, image, &colour, origin.data(), region.data(), 0, nullptr, nullptr) ==
                CL_SUCCESS);
        Host::pass(write, image, colour, kind);
        REQUIRE(host.launch(write, 1) == CL_SUCCESS);

        const auto size = ask<std::size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
        std::string texels(2 * size, '\0');
        region[0] = 2;
        REQUIRE(clEnqueueReadImage(host.queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, texels.data(), 0,
                                   nullptr, nullptr) == CL_SUCCESS);
        CAPTURE(format.image_channel_order, type);
        CHECK(texels.substr(0, size) == texels.substr(size));
        CHECK(texels != std::string(2 * size, '\0'));
    }
}
