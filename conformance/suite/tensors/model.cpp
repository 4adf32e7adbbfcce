#include "suite/tensors/model.hpp"

#include "tensors/opencl_numbers.hpp"

#include <algorithm>
#include <numeric>

namespace ki::conformance {
namespace {

using tensors::Value;

Sizes strides_of(const JobTensor& tensor) {
    Sizes order = tensor.leading_dims;
    for (const tensors::MlLayout& layout : tensors::ml_layouts)
        if (layout.name == tensor.layout) order = layout.leading_dims();
    for (std::uint64_t axis = tensor.shape.size(); axis-- > 0;)
        if (std::ranges::count(order, axis) == 0) order.push_back(axis);
    Sizes strides(order.size(), 1);
    for (std::size_t i = 1; i < order.size(); ++i)
        strides[order[i]] = tensor.layout == "pitched" ? tensor.leading_strides[i - 1]
                                                       : strides[order[i - 1]] * tensor.shape[order[i - 1]];
    return strides;
}

Sizes plus(Sizes index, const Sizes& origin) {
    std::ranges::transform(index, origin, index.begin(), std::plus());
    return index;
}

class Model {
public:
    explicit Model(TensorJob& job) : m_tensors(job.tensors) {}

    void run(const JobStep& step) {
        m_step = &step;
        if (step.op == "copy_buffer") tensor(1).data = tensor(0).data;
        else if (step.op == "kernel")
            each(step.region, [&](const Sizes& i) { put(0, i, (Value(2) * get(0, i)) + Value(1)); });
        else if (!step.region.empty()) transfer();
        else if (step.op == "set_rows") set_rows();
        else each(tensor(last()).shape, [&](const Sizes& index) { put(last(), index, element(index)); });
    }

private:
    static void each(const Sizes& shape, const std::function<void(const Sizes&)>& visit) {
        tensors::for_each_index(shape, visit);
    }

    std::size_t last() const { return m_step->operands.size() - 1; }
    JobTensor& tensor(std::size_t operand) const { return m_tensors[m_step->operands[operand]]; }
    tensors::Type type(std::size_t operand) const { return tensors::type_named(tensor(operand).type); }

    std::byte* place(std::size_t operand, const Sizes& index) const {
        JobTensor own = tensor(operand);
        // A buffer in a transfer has the extents that the pitches give it.
        for (std::size_t axis = 1; own.layout == "buffer" && axis < m_step->region.size(); ++axis)
            own.shape[axis] = m_step->pitches.empty() ? m_step->region[axis] : m_step->pitches[axis - 1];
        std::string& data = own.view_of < 0 ? tensor(operand).data : m_tensors[own.view_of].data;
        const std::uint64_t slot =
            std::inner_product(index.begin(), index.end(), strides_of(own).begin(), std::uint64_t{0});
        return reinterpret_cast<std::byte*>(&data.at(own.origin + (slot * tensors::size_of(type(operand)))));
    }
    Value get(std::size_t operand, const Sizes& index) const {
        return tensors::load(type(operand), place(operand, index));
    }
    void put(std::size_t operand, const Sizes& index, Value value) const {
        tensors::store(type(operand), place(operand, index), value);
    }

    Value element(const Sizes& index) const {
        if (m_step->op == "convert") return get(0, index);
        if (m_step->op == "leaky_relu")
            return get(0, index) * Value(get(0, index).real() < 0 ? m_step->coefficient : 1);
        const std::size_t row = index.size() - 2;
        const std::size_t column = row + 1;
        Value sum = 0;
        for (std::uint64_t k = 0; k < tensor(0).shape[m_step->trans_a ? row : column]; ++k) {
            Sizes a = index;
            Sizes b = index;
            a[column] = b[row] = k;
            if (m_step->trans_a) std::swap(a[row], a[column]);
            if (m_step->trans_b) std::swap(b[row], b[column]);
            sum += get(0, a) * get(1, b);
        }
        if (m_step->op == "matmul") return sum;
        return (Value(m_step->alpha[0], m_step->alpha[1]) * sum) +
               (Value(m_step->beta[0], m_step->beta[1]) * get(2, index));
    }

    void transfer() const {
        each(m_step->region, [&](const Sizes& index) {
            put(1, plus(index, m_step->target_origin), get(0, plus(index, m_step->source_origin)));
        });
    }

    void set_rows() const {
        each(tensor(0).shape, [&](const Sizes& index) { put(3, index, get(0, index)); });
        const Sizes& shape = tensor(2).shape;
        each(tensor(1).shape, [&](const Sizes& i) {
            const auto row = static_cast<std::uint64_t>(get(2, {0, i[0] % shape[1], i[1] % shape[2], i[2]}).real());
            put(3, {i[0], i[1], row, i[3]}, get(1, i));
        });
    }

    std::vector<JobTensor>& m_tensors;
    const JobStep* m_step = nullptr;
};

} // namespace

std::uint64_t slots_in(const JobTensor& tensor) {
    const Sizes strides = strides_of(tensor);
    std::uint64_t slots = 1;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) slots += (tensor.shape[axis] - 1) * strides[axis];
    return slots;
}

std::vector<std::string> expected_of(TensorJob job) {
    for (JobTensor& tensor : job.tensors)
        if (tensor.layout == "opaque")
            tensor.data.resize(slots_in(tensor) * tensors::size_of(tensors::type_named(tensor.type)));
    Model model(job);
    for (unsigned run = 0; run < std::max(job.replays, 1U); ++run)
        for (const JobStep& step : job.steps) model.run(step);
    std::vector<std::string> data;
    for (const JobTensor& tensor : job.tensors) data.push_back(tensor.layout == "opaque" ? "" : tensor.data);
    return data;
}

} // namespace ki::conformance
