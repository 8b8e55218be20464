// Chooses the listing in llvm-profdata's layout that `show` prints, under either name.
#pragma once

#include "formats/common/lazy_pieces.h"
#include "pipeline/cli/drop_in/layouts/options.h"
#include "pipeline/options.h"

namespace profuse::cli {

void declare_listing_options(OptionTable& table, ListingOptions& listing);

// Tells the families what their inspections must hold for this listing.
void ask_for_listing(const ListingOptions& listing, MergeOptions& options);

bool is_of_counters(const Inspection& inspection);

// The family of the text profile that the listing of counters is, or an empty string if it is none.
std::string_view text_family_of(const ListingOptions& listing);

// Whether profuse's own text follows the listing.
bool has_own_text_too(const Inspection& inspection, const MergeOptions& options);

// The inspection must have a description. The arguments must outlive the result.
LazyPieces listing_of(const Inspection& inspection, const MergeOptions& options,
                      const ListingOptions& listing);

}  // namespace profuse::cli
