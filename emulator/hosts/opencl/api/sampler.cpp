#include "hosts/opencl/api/info.hpp"

using namespace ki::opencl;

namespace {

cl_sampler publish_checked(Sampler& sampler) {
    require(sampler.is_normalized <= CL_TRUE, CL_INVALID_VALUE,
            "whether coordinates are normalized must be CL_TRUE or CL_FALSE");
    require(sampler.addressing >= CL_ADDRESS_NONE && sampler.addressing <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE,
            "{:#x} is no addressing mode", sampler.addressing);
    require(sampler.filter == CL_FILTER_NEAREST || sampler.filter == CL_FILTER_LINEAR, CL_INVALID_VALUE,
            "{:#x} is no filter mode", sampler.filter);
    return sampler.publish();
}

void describe(const Sampler& sampler, cl_sampler_info name, const Info& info) {
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return info.put<cl_uint>(sampler.references());
    case CL_SAMPLER_CONTEXT: return info.handle(sampler.context->handle());
    case CL_SAMPLER_NORMALIZED_COORDS: return info.put<cl_bool>(sampler.is_normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return info.put<cl_addressing_mode>(sampler.addressing);
    case CL_SAMPLER_FILTER_MODE: return info.put<cl_filter_mode>(sampler.filter);
    case CL_SAMPLER_PROPERTIES: return info.list(sampler.properties);
    default: Info::unknown(name);
    }
}

} // namespace

KI_API cl_sampler clCreateSampler(cl_context context, cl_bool is_normalized, cl_addressing_mode addressing,
                                  cl_filter_mode filter, cl_int* error) {
    return create(error, [&] {
        const Ref<Sampler> sampler = make_member<Sampler>(get<Context>(context));
        sampler->is_normalized = is_normalized;
        sampler->addressing = addressing;
        sampler->filter = filter;
        return publish_checked(*sampler);
    });
}

KI_API cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* properties,
                                                cl_int* error) {
    return create(error, [&] {
        const Ref<Sampler> sampler = make_member<Sampler>(get<Context>(context));
        sampler->properties =
            read_properties(properties, CL_INVALID_VALUE, [&](cl_sampler_properties name, cl_sampler_properties value) {
                if (name == CL_SAMPLER_NORMALIZED_COORDS) sampler->is_normalized = static_cast<cl_bool>(value);
                else if (name == CL_SAMPLER_ADDRESSING_MODE)
                    sampler->addressing = static_cast<cl_addressing_mode>(value);
                else if (name == CL_SAMPLER_FILTER_MODE) sampler->filter = static_cast<cl_filter_mode>(value);
                else return false;
                return true;
            });
        return publish_checked(*sampler);
    });
}

KI_API cl_int clRetainSampler(cl_sampler sampler) {
    return guard([&] { get<Sampler>(sampler)->retain(); });
}

KI_API cl_int clReleaseSampler(cl_sampler sampler) {
    return guard([&] { get<Sampler>(sampler)->release(); });
}

KI_API cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t capacity, void* value, size_t* size) {
    return guard([&] { describe(*get<Sampler>(sampler), name, {capacity, value, size}); });
}
