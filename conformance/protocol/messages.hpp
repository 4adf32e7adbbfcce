// The protocol's JSON.
#pragma once

#include "protocol/backend.hpp"

#include <nlohmann/json.hpp>

namespace ki::conformance {

using Json = nlohmann::ordered_json;

std::string to_hex(const std::string& bytes);
std::string from_hex(const std::string& text);
/// With anything that is not UTF-8 replaced.
std::string dumped(const Json& value, int indent = -1);

Json message_for(const Device& device);
Device device_in(const Json& message);
Json message_for(const Launch& launch);
Launch launch_in(const Json& message);
Json message_for(const TensorJob& job);
TensorJob job_in(const Json& message);
Json message_for(const JobResult& result);
JobResult job_result_in(const Json& message);

} // namespace ki::conformance
