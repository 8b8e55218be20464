// A per-thread cache of fdata lines, which avoids parsing most of each file.
//
// Runs of one binary write nearly the same lines in nearly the same order. So a thread keeps the text of the
// lines that it has read, in the order in which it first saw them, and compares each new file with that text.
// Identical lines need no parsing, and a line that differs only in its counts needs only its counts parsed.
// After any other line, the position in the cached text is looked up again. Only a line never seen before is
// parsed in full.
#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>

#include "formats/bolt/fdata.h"
#include "formats/common/limits.h"
#include "stages/read/buffer.h"

namespace profuse::bolt {

// A file's lines, as indexes into the line cache.
struct LineMatches {
  struct Repeat {
    u32 first = 0;
    u32 end = 0;
  };
  struct Recount {
    u32 line = 0;
    Counts counts;
  };

  [[nodiscard]] bool empty() const { return repeats.empty() && recounts.empty(); }

  std::vector<Repeat> repeats;    // runs of lines that are identical to the cached ones
  std::vector<Recount> recounts;  // lines with a cached key but other counts
};

class LineCache {
 public:
  // Reads `text`, which is whole lines of `file`, and adds the new lines to the cache. All the files that one
  // cache reads must have the same mode.
  LineMatches read(std::string_view text, std::string_view file, const FdataHeader& header,
                   const Limits& limits);

  [[nodiscard]] size_t size() const { return lines_.size(); }
  [[nodiscard]] Line operator[](size_t index) const;
  [[nodiscard]] size_t memory() const;

 private:
  struct Known {
    size_t end = 0;  // past its newline
    u32 key_size = 0;
    u32 instead = 0;  // the line that was last found where this one was predicted
  };

  [[nodiscard]] size_t start_of(size_t index) const { return index == 0 ? 0 : lines_[index - 1].end; }
  [[nodiscard]] std::string_view key_of(size_t index) const {
    return text_.view().substr(start_of(index), lines_[index].key_size);
  }

  bool follow(std::string_view& rest, u32& next, LineMatches& seen) const;
  bool find(std::string_view& rest, u32& next, LineMatches& seen);
  bool recount(std::string_view& rest, u32 line, LineMatches& seen) const;
  [[nodiscard]] std::optional<u32> look_up(std::string_view rest) const;
  void learn(std::string_view line, size_t key_size, LineMatches& seen);

  Mode mode_ = Mode::branches;
  Buffer text_;
  std::vector<Known> lines_;
  absl::flat_hash_map<u64, u32> by_key_hash_;  // a collision only costs a second copy of a line
};

}  // namespace profuse::bolt
