// What several layouts share.
#pragma once

#include <iterator>
#include <span>

#include <fmt/format.h>

#include "formats/common/lazy_pieces.h"
#include "formats/common/summary.h"

namespace profuse::cli {

template <class... Args>
void put(std::string& out, fmt::format_string<Args...> format, Args&&... args) {
  fmt::format_to(std::back_inserter(out), format, std::forward<Args>(args)...);
}

// Appends a line in which each cell starts at its column, or after one space if the line is already that
// long. The first cell starts at once.
void put_row(std::string& out, std::span<const size_t> columns, std::initializer_list<std::string> cells);

// Returns 0 if the whole is 0.
double percent(u64 part, u64 whole);

struct SummaryFigures {
  u64 functions = 0;
  u64 largest_entry_count = 0;
  u64 largest_other_count = 0;
  u64 blocks = 0;
  u64 total = 0;
};
void put_summary(std::string& out, const SummaryFigures& figures);
void put_cutoffs(std::string& out, std::span<const Cutoff> cutoffs, u64 blocks);

// Makes a piece of each batch of items, with put_item(piece, index).
LazyPieces in_batches(size_t items, size_t batch, std::function<void(std::string&, size_t)> put_item);
LazyPieces framed(std::string head, LazyPieces body, std::string tail);

}  // namespace profuse::cli
