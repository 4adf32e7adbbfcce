// Runs one of the hidden cases that are named "program: ..." under `ki-emu exec`.
#pragma once

#include "host.hpp"
#include "support/install.hpp"

#include <nlohmann/json.hpp>

namespace ki::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

inline support::ProcessResult exec(const std::string& program, Words options = {}) {
    options.insert(options.begin(), "exec");
    options.insert(options.end(), {"--", ki::support::own_executable(), "program: " + program});
    return ki_emu(options);
}

inline Words listed(const Json& result, const char* field) {
    Words values;
    for (const Json& finding : result.at("findings")) values.push_back(finding.at(field));
    return values;
}

inline Json verdict_on(const std::string& program, Words options = {}) {
    options.insert(options.end(), {"--format", "json"});
    const Json result = Json::parse(exec(program, options).output);
    INFO(result.at("output"));
    CHECK(result.at("exit_status") == 0);
    return result;
}

} // namespace ki::test
