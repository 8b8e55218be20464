// A cache of fdata lines, which avoids parsing most of each file.
//
// Runs of one binary write nearly the same lines in nearly the same order. So the job keeps the text of the
// lines that it has read, in the order in which it first saw them, and each new file is compared with that
// text. Identical lines need no parsing, and a line that differs only in its counts needs only its counts
// parsed. After any other line, the position in the cached text is looked up again. Only a line never seen
// before is parsed in full.
#pragma once

#include <vector>

#include "formats/bolt/fdata.h"
#include "formats/common/append_table.h"
#include "formats/common/limits.h"
#include "stages/common/arena.h"
#include "stages/common/waits.h"

namespace profuse::bolt {

// A number that any thread may read, copy or change, in no particular order.
class Hint {
 public:
  Hint() = default;
  Hint(const Hint& other) : number_(other.get()) {}
  Hint& operator=(const Hint& other) {  // NOLINT(bugprone-unhandled-self-assignment, cert-oop54-cpp)
    set(other.get());
    return *this;
  }
  Hint(Hint&&) = delete;
  Hint& operator=(Hint&&) = delete;
  ~Hint() = default;

  [[nodiscard]] u32 get() const { return number_.load(std::memory_order_relaxed); }
  void set(u32 number) { number_.store(number, std::memory_order_relaxed); }

 private:
  std::atomic<u32> number_ = 0;
};

// Lines that were learnt together are stored together, in one block.
struct CachedLine {
  [[nodiscard]] std::string_view key() const { return {text, key_size}; }

  const char* text = nullptr;
  u32 size = 0;  // with its newline
  u32 key_size = 0;
  u32 rest_of_block = 0;  // from the start of this line
  // The line that was last found where this one was predicted.
  mutable Hint instead{};
};

// Some lines of a file, as indexes into the line cache.
struct LineMatches {
  struct Repeat {
    u32 first = 0;
    u32 end = 0;
  };
  struct Recount {
    u32 line = 0;
    Counts counts;
  };
  struct Uncached {
    std::string_view text;  // without its newline; it has been checked
    u64 key_hash = 0;
    size_t key_size = 0;
  };

  [[nodiscard]] bool empty() const { return repeats.empty() && recounts.empty() && uncached.empty(); }

  std::vector<Repeat> repeats;    // runs of lines that are identical to the cached ones
  std::vector<Recount> recounts;  // lines with a cached key but other counts
  std::vector<Uncached> uncached;
};

// Parses a line that has been checked.
Line checked_line(std::string_view text, Mode mode);

// A snapshot of the cache.
class KnownLines {
 public:
  KnownLines() = default;
  KnownLines(AppendTable<CachedLine> lines, Mode mode) : lines_(std::move(lines)), mode_(mode) {}

  // Reads `text`, which is whole lines of `file`.
  [[nodiscard]] LineMatches read(std::string_view text, std::string_view file, const FdataHeader& header,
                                 const Limits& limits) const;

  [[nodiscard]] size_t size() const { return lines_.size(); }
  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] Line operator[](size_t index) const {
    return checked_line({lines_[index].text, lines_[index].size - 1}, mode_);
  }

 private:
  bool follow(std::string_view& rest, u32& next, LineMatches& seen) const;
  bool find(std::string_view& rest, u32& next, LineMatches& seen) const;
  bool recount(std::string_view& rest, u32 line, LineMatches& seen) const;

  AppendTable<CachedLine> lines_;
  Mode mode_ = Mode::branches;
};

// For the files of one mode, since a line that is valid in one mode is malformed in another. Safe to use from
// any thread.
class LineCache {
 public:
  LineCache(Mode mode, u64 room, WaitTimer waits) : mode_(mode), room_(room), waits_(waits) {}

  KnownLines snapshot();
  // Adds the uncached lines if there is room for them, and then lists them as matches instead.
  void learn(LineMatches& seen);
  // No snapshot may be used afterwards.
  void clear();

 private:
  Mode mode_;
  u64 room_;
  WaitTimer waits_;
  std::mutex mutex_;
  AppendTable<CachedLine> lines_;
  Arena text_;
};

}  // namespace profuse::bolt
