// The parts of `show` that the drop-in for llvm-profdata uses too.
#pragma once

#include "pipeline/cli/drop_in/layouts/options.h"
#include "pipeline/cli/inspecting.h"

namespace profuse::cli {

struct ShowRequest : InspectRequest {
  ListingOptions listing{};
  bool has_listing_option = false;
};

void declare_show_options(OptionParser& table, ShowRequest& request);

// Returns nothing if the command line only asked for help.
std::optional<Arguments> parse_show_options(OptionParser& table, const Invocation& invocation);

// `table` has parsed the command line. Returns the exit status.
int show(const Arguments& named, ShowRequest& request, const OptionParser& table,
         const Invocation& invocation);

}  // namespace profuse::cli
