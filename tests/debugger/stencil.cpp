// run: --groups 1 --group-size 4 --arg in=iota:4 --arg out=zeros:4
#include <ki/ki.hpp>

struct Base {
    int offset = 100;
};

struct Weights : Base {
    float near = 0.5F;
    unsigned mode : 3 = 5;
    int shift : 4 = -2;

    float apply(const float& value) const { return (near * value) + static_cast<float>(offset); }
};

void stencil(ki::view<const float> in, ki::view<float> out) {
    const auto id = ki::get_global_id().x;
    const Weights weights;
    float factor = 3;
    const auto scaled = [&](float value) { return value * factor; };
    out[id] = scaled(weights.apply(in[id]));
    if (id != 2) ki::barrier();
}
