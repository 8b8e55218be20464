// A lane holds what one file in flight needs: buffers, statistics, and (inside each merger) the sums that the
// file is added to.
//
// A thread takes the lane that it last used if that is idle, so in practice the sums are thread-local. A new
// lane is opened only if no other is idle, so no more hold memory than there have been files in flight.
#pragma once

#include <deque>
#include <thread>

#include "pipeline/cohorts.h"
#include "pipeline/statistics.h"
#include "stages/merge/merger.h"
#include "stages/read/input_queue.h"

namespace profuse {

// Whether a file in a root is passed over if it is bad; see job_roots.cc.
enum class Bystander : u8 {
  no,
  plain,
  lost_root,  // it is a child of --roots, so there is a warning
  container,  // only if its root has files of its own, and with a warning
};

// The file that is in a lane.
struct InFlightFile {
  InputIndex input = no_input;
  Weight weight{};
  InputFile content{};
  bool is_admitted = false;  // false once the later stages have nothing to do with it
  Merger* merger = nullptr;  // null for a partial merge with sections, which goes through them one at a time
  CohortKey cohort{};
  bool ends_archive = false;
  std::string root{};        // as in LoadedInput
  bool is_own_root = false;  // as in Claim
  Bystander bystander = Bystander::no;
  bool may_be_passed = false;  // a bystander that is passed over even if it is a sound profile
  FileFacts facts{};
  partial::Index index{};  // if it is a partial merge
};

// Files that are summed but not yet counted, and that differ only in their sizes; see Job::may_be_foreign.
struct UncountedFiles {
  InFlightFile first;  // its bytes are no longer valid
  std::vector<std::pair<InputIndex, u64>> inputs;
};

// What is wrong with a bystander, which matters only if it is not passed over.
struct HeldFault {
  InputIndex input = no_input;
  std::optional<Severity> severity;  // nothing if it is not to be said
  Message reason;
  std::vector<Trait> traits;
  Bystander bystander = Bystander::no;
  std::string root;  // of a container
};

struct alignas(64) Lane {
  Lane(size_t number, SizeLimit limit, MemoryGate& gate, const Loader::Tests& tests)
      : index(number), lease(gate), loader(limit, &lease, tests) {}

  size_t index;
  MemoryGate::Lease lease;
  Loader loader;
  Statistics statistics;
  InFlightFile file;
  Tally tally;
  std::vector<UncountedFiles> maybe_foreign;
  std::vector<HeldFault> held_faults;
  std::map<std::string, InputIndex> roots;  // that have files of their own, with the first of those
  std::vector<std::pair<std::string, InputIndex>> containers;  // streams and partial merges, by root
};

// Safe to use from any thread.
class Lanes {
 public:
  Lanes(size_t count, SizeLimit limit, MemoryGate& gate, const Loader::Tests& tests, WaitTimer waits);

  // Sets how much memory the first file is expected to need. Later ones are expected to need as much as the
  // largest of the last few.
  void expect(u64 bytes) { expected_need_ = bytes; }

  // Trades one of the graph's tickets for a lane. Returns null, and keeps the ticket, if the file would have
  // to wait for memory; the thread is then free to help with the files in flight. There must be no more
  // tickets than lanes.
  Lane* take();
  // Returns how many tickets go back to the graph: the lane's own, and a kept one if there is room again.
  int give_back(Lane& lane);

  // Calls close(lane) for each idle lane that holds buffers or sums.
  void close_idle(const std::function<void(Lane&)>& close);

  [[nodiscard]] size_t size() const { return lanes_.size(); }
  [[nodiscard]] auto begin() { return lanes_.begin(); }
  [[nodiscard]] auto end() { return lanes_.end(); }

 private:
  std::deque<Lane> lanes_;
  MemoryGate* gate_;
  WaitTimer waits_;
  std::mutex mutex_;
  std::vector<std::pair<Lane*, std::thread::id>> idle_;  // with the thread that last used each
  std::vector<Lane*> closed_;                            // these hold nothing
  size_t running_ = 0;
  size_t kept_tickets_ = 0;
  u64 expected_need_ = 0;
};

}  // namespace profuse
