// What went through the graph. Each lane keeps its own tally, and they are added at the end.
#pragma once

#include <array>
#include <chrono>
#include <map>
#include <string>

#include "stages/common/file_facts.h"
#include "stages/common/findings.h"

namespace profuse {

enum class Stage : u8 { list, read, decode, normalise, accumulate, shard_merge, emit, write };
inline constexpr std::array<std::string_view, 8> stage_names = {
    "list", "read", "decode", "normalise", "accumulate", "shard-merge", "emit", "write"};

using Clock = std::chrono::steady_clock;

struct Tally {
  void add_traits(const FileFacts& facts, InputIndex input);
  void add(const Tally& other);

  u64 finished = 0;  // files, whatever became of them
  u64 merged = 0;    // files that had records
  u64 stored_bytes = 0;
  u64 expanded_bytes = 0;
  std::map<std::string, u64> formats;
  // For each respect in which files must agree (its conflict and cure), the first input to show each value.
  std::map<std::pair<std::string_view, std::string_view>, std::map<std::string, InputIndex>> traits;
  std::array<Clock::duration, stage_names.size()> times{};
};

// Adds the time until it goes out of scope to a stage's.
class StageTimer {
 public:
  StageTimer(Tally& tally, Stage stage) : total_(&tally.times.at(static_cast<size_t>(stage))) {}
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;
  StageTimer(StageTimer&&) = delete;
  StageTimer& operator=(StageTimer&&) = delete;
  ~StageTimer() { *total_ += Clock::now() - start_; }

 private:
  Clock::duration* total_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace profuse
