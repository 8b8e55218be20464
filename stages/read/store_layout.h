// The names in a store, and the others that profuse keeps for itself. docs/store.md describes the format.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/common/day.h"
#include "formats/common/diagnostic.h"

namespace profuse::diag {
inline constexpr Diagnostic damaged_store{"damaged-store",
                                          "restore that file from a copy, or move it out of the store"};
}  // namespace profuse::diag

namespace profuse::store_layout {

inline constexpr u64 version = 1;
inline constexpr std::string_view marker = "profuse-store";
inline constexpr std::string_view rejected = "profuse-rejected";
inline constexpr std::string_view private_prefix = ".profuse-";  // locks, batches and temporary files

std::string day_file(Day day);
std::optional<Day> day_of_file(std::string_view name);

// Whether a relative path leads into something that holds no input for a merge.
bool is_private(std::string_view path);

std::string marker_text(u64 store_id);
bool looks_like_marker(std::string_view bytes);
// Returns the store's id. Throws an Error if the marker is damaged or of a later version.
u64 read_marker(std::string_view bytes);
bool is_store(const std::string& directory);
// Returns the id of the store in this directory, or nothing if it is not a store.
std::optional<u64> find_store(const std::string& directory);

}  // namespace profuse::store_layout
