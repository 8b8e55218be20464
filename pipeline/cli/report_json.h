// A job's report and timeline as JSON.
#pragma once

#include "pipeline/report.h"

namespace profuse::cli {

// Within one schema_version, fields are only ever added. docs/unattended.md lists them.
std::string report_as_json(const Report& report);

// In the Trace Event format, which Perfetto and chrome://tracing open.
std::string timeline_as_json(const Report& report);

}  // namespace profuse::cli
