#include "protocol/messages.hpp"

namespace ki::conformance {
namespace {

template <class Visit> void visit_fields(JobTensor& x, const Visit& visit) {
    visit("type", x.type), visit("shape", x.shape), visit("layout", x.layout), visit("leading_dims", x.leading_dims);
    visit("leading_strides", x.leading_strides), visit("view_of", x.view_of), visit("origin", x.origin),
        visit("data", x.data);
}

template <class Visit> void visit_fields(JobStep& x, const Visit& visit) {
    visit("op", x.op), visit("operands", x.operands), visit("trans_a", x.trans_a), visit("trans_b", x.trans_b);
    visit("alpha", x.alpha), visit("beta", x.beta), visit("coefficient", x.coefficient),
        visit("max_error", x.max_error);
    visit("source_origin", x.source_origin), visit("target_origin", x.target_origin), visit("region", x.region),
        visit("pitches", x.pitches);
}

/// Fields at their defaults are left out.
template <class T> Json object_for(T value) {
    Json defaults;
    T plain;
    visit_fields(plain, [&](const char* name, const auto& field) { defaults[name] = field; });
    Json object = Json::object();
    visit_fields(value, [&](const char* name, const auto& field) {
        if (defaults[name] != Json(field)) object[name] = field;
    });
    return object;
}

template <class T> T read_object(const Json& object) {
    T value;
    visit_fields(value, [&](const char* name, auto& field) {
        if (object.contains(name)) object[name].get_to(field);
    });
    return value;
}

} // namespace

Json message_for(const TensorJob& job) {
    Json message{{"op", "tensors"}, {"tensors", Json::array()}, {"steps", Json::array()}, {"replays", job.replays}};
    for (JobTensor tensor : job.tensors) {
        tensor.data = to_hex(tensor.data);
        message["tensors"].push_back(object_for(tensor));
    }
    for (const JobStep& step : job.steps) message["steps"].push_back(object_for(step));
    return message;
}

TensorJob job_in(const Json& message) {
    TensorJob job{.replays = message.at("replays")};
    for (const Json& object : message.at("tensors")) {
        JobTensor& tensor = job.tensors.emplace_back(read_object<JobTensor>(object));
        tensor.data = from_hex(tensor.data);
    }
    for (const Json& object : message.at("steps")) job.steps.push_back(read_object<JobStep>(object));
    return job;
}

Json message_for(const JobResult& result) {
    if (!result) return {{"unsupported", true}};
    Json data = Json::array();
    for (const std::string& bytes : *result) data.push_back(to_hex(bytes));
    return {{"data", data}};
}

JobResult job_result_in(const Json& message) {
    if (message.value("unsupported", false)) return std::nullopt;
    std::vector<std::string> data;
    for (const Json& text : message.at("data")) data.push_back(from_hex(text));
    return data;
}

} // namespace ki::conformance
