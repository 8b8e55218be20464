// What the emit stage of every family returns.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "formats/common/lazy_pieces.h"
#include "stages/common/parallel.h"
#include "stages/inspect/coverage.h"

namespace profuse {

// Files by their paths, relative to the output.
using Tree = std::map<std::string, Pieces>;

// Files of one input that were merged, but are left out of the result because they conflict with others.
struct Outvoted {
  InputIndex input = no_input;
  u64 files = 1;
  u64 bytes = 0;
  std::string format;
  Message reason;
};

struct Artefact {
  // Takes the content, which must be one file.
  Pieces take_pieces() {
    const auto* lazy = std::get_if<LazyPieces>(&content);
    return lazy != nullptr ? make_all(*lazy, parallel_for) : std::move(std::get<Pieces>(content));
  }

  std::variant<Pieces, LazyPieces, Tree> content{};  // a file with no pieces means that no output is wanted
  std::string format{};                              // with its version
  bool is_text = false;
  u64 functions = 0;
  std::set<std::string> binary_ids{};                  // of the inputs
  std::vector<std::pair<std::string, u64>> ranking{};  // hottest first, if one was asked for
  std::string listing{};                               // the result as text, if that was asked for
  std::vector<Message> shortfalls{};  // of a result that is right; they fail the job once it is written
  std::optional<Coverage> coverage{};
  std::vector<Outvoted> outvoted{};
};

// A family's part of a partial merge.
struct PartialPayload {
  Pieces bytes{};
  u32 version = 1;  // the oldest version of the envelope that may hold it
};

}  // namespace profuse
