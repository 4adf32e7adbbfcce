// For a test runner in the host's process, which wants to know the findings of each test.
#include "hosts/opencl/core/reporter.hpp"
#include "report/json.hpp"

#include <nlohmann/json.hpp>

/// Passes `receive` the JSON of all findings since the last call, in this process and in those that it has started.
extern "C" __attribute__((visibility("default"))) void clTakeFindingsKI(void (*receive)(const char* json)) {
    ki::report::Summary summary;
    try {
        summary = ki::opencl::process_log().take();
    } catch (const std::exception& error) {
        summary.error = error.what();
    }
    receive(ki::report::json_text(ki::report::render_with_texts(summary)).c_str());
}
