// Hands out a job's files to the threads that ask, and the members of those that turn out to be archives.
#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "formats/partial/envelope.h"
#include "stages/common/diagnostics.h"
#include "stages/common/waits.h"
#include "stages/read/archive_walk.h"
#include "stages/read/inputs.h"
#include "stages/read/loader.h"
#include "stages/read/read_ahead.h"

namespace profuse {

// An input's index is its file's position in the list and, for a member, its position in the archive, from 1.
// The members of an inner archive are counted among those of the outermost.
constexpr InputIndex input_index(u64 file, u64 member = 0) { return file << 32U | member; }
constexpr size_t file_of(InputIndex input) { return input >> 32U; }

struct InputNames {
  // The path, "archive:member", or "archive:inner-archive:member".
  [[nodiscard]] std::string operator[](InputIndex input) const;

  std::vector<Input> files;
  std::map<InputIndex, std::string> members;
  std::set<size_t> filtered_archives{};  // the files of which a filter left some member out
};

struct LoadedInput {
  InputIndex input = no_input;
  Weight weight{};
  std::string path{};  // as in InputFile; of a fault, at least its end
  std::string root{};  // its name, or empty if the file has none
  Loaded content{};
  std::optional<Message> fault{};
  partial::SkipKind fault_kind = partial::SkipKind::bad;
  bool has_waited = false;    // for storage
  bool ends_archive = false;  // if this input is bad, any remaining archive members are lost with it
};

// Safe to use from any thread. An archive is read by one thread at a time, and its members are decoded by
// all.
class InputQueue {
 public:
  InputQueue(InputNames& names, const Selection& selection, Diagnostics& diagnostics, WaitTimer waits = {})
      : names_(&names), selection_(&selection), diagnostics_(&diagnostics), waits_(waits) {}

  // Loads the next input. Returns nothing once all have been handed out, and may block until that is known.
  std::optional<LoadedInput> next(Loader& loader);

  [[nodiscard]] bool is_exhausted() const;
  // Returns how many files were left out by a filter or for being macOS metadata.
  [[nodiscard]] u64 excluded() const { return excluded_; }
  // Makes next() return nothing from now on.
  void stop();

 private:
  // A file not yet opened, or an open archive.
  struct Source {
    size_t file = 0;
    std::unique_ptr<ArchiveWalk> archive{};
    u64 members = 0;
  };

  std::optional<Source> take();
  void give_back(Source source, std::string member);
  bool open_next(Source& source, Loader& loader, LoadedInput& loaded, std::string& member);

  InputNames* names_;
  const Selection* selection_;
  Diagnostics* diagnostics_;
  WaitTimer waits_;
  std::atomic<u64> excluded_ = 0;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  size_t next_file_ = 0;
  size_t taken_ = 0;
  std::vector<Source> open_archives_;
  bool is_stopped_ = false;
  ReadAhead read_ahead_;
};

}  // namespace profuse
