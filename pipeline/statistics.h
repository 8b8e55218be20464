// Statistics on what went through the graph. Each lane keeps its own, and they are added up at the end.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/partial/envelope.h"
#include "stages/common/diagnostics.h"
#include "stages/common/file_facts.h"
#include "stages/common/waits.h"

namespace profuse {

using partial::SkipKind;

enum class Stage : u8 { list, read, decode, normalise, accumulate, shard_merge, emit, write };
inline constexpr std::array<std::string_view, 8> stage_names = {
    "list", "read", "decode", "normalise", "accumulate", "shard-merge", "emit", "write"};

// One thread's time in one stage.
struct Span {
  Stage stage = Stage::list;
  int thread = 0;
  InputIndex input = no_input;
  Clock::time_point start;
  Clock::duration length{};
};

struct MergedFile {
  std::string format;
  u64 bytes = 0;
  BinaryIds binary_ids;
};

struct Statistics {
  // If the inputs disagree in a property, this has one of their values.
  [[nodiscard]] Traits trait_values() const;
  [[nodiscard]] bool has_trait(const Trait& trait) const;

  void add_traits(const FileFacts& facts, InputIndex input);
  void add_merged(const FileFacts& facts, const partial::Manifest& files, InputIndex input);
  void add_skipped(InputIndex input, const Message& reason, u64 bytes, SkipKind kind);
  void add(const Statistics& other);

  u64 started = 0;   // files and members of archives
  u64 finished = 0;  // whatever became of them
  u64 partials = 0;
  u64 stored_bytes = 0;
  u64 expanded_bytes = 0;
  partial::Manifest manifest;                  // a partial merge counts as the files that it was made from
  std::map<std::string, std::string> readers;  // by format
  // The files that this job skipped. They join the manifest at the end, when their names are known.
  std::map<InputIndex, partial::Skipped> skipped;
  std::map<InputIndex, MergedFile> merged;  // only if the job lists them
  std::map<InputIndex, Message> faults;     // of the skipped ones, in such a job
  std::set<size_t> cut_archives;            // the files that lost an unknown number of members
  // For each property on which files must agree (keyed by its wording and diagnostic), the first input to
  // have each value.
  std::map<std::pair<std::string_view, const Diagnostic*>, std::map<std::string, InputIndex>> traits;
  std::array<Clock::duration, stage_names.size()> times{};
  std::optional<std::vector<Span>> timeline;  // if one is wanted
};

// Adds the time from its construction to its destruction to a stage's total.
class StageTimer {
 public:
  StageTimer(Statistics& statistics, Stage stage, InputIndex file = no_input)
      : input(file), statistics_(&statistics), stage_(stage) {}
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;
  StageTimer(StageTimer&&) = delete;
  StageTimer& operator=(StageTimer&&) = delete;
  ~StageTimer();

  InputIndex input;

 private:
  Statistics* statistics_;
  Stage stage_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace profuse
