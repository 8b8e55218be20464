// A job's report and timeline as JSON.
#pragma once

#include "pipeline/report.h"

namespace profuse::cli {

// Fields are only ever added under one schema_version; docs/nightly.md lists them.
std::string report_as_json(const Report& report);

// In the Trace Event format, which Perfetto and chrome://tracing open.
std::string timeline_as_json(const Report& report);

}  // namespace profuse::cli
