// Adds a job's cohorts up, each scaled by its day's weight and its denominator.
#pragma once

#include "pipeline/cohorts.h"
#include "pipeline/report.h"

namespace profuse {

// Drops the cohorts that are newer than --as-of or outside --window, and returns the day from which ages are
// counted.
std::optional<Day> apply_window(Cohorts& cohorts, const Ageing& ageing, Statistics& statistics,
                                Diagnostics& diagnostics);

// Returns mergers whose used() one holds the result, or null after an error. `current` is the report of the
// job that read the profiles of --current, or null.
std::shared_ptr<Mergers> blend(Cohorts& cohorts, const Ageing& ageing, std::optional<Day> as_of,
                               const Report* current, Statistics& statistics, Diagnostics& diagnostics);

}  // namespace profuse
