// Takes profiles from spools into a store, each exactly once. docs/store.md gives the steps, and what happens
// if the process dies in each.
#pragma once

#include "pipeline/store/fold.h"

namespace profuse::collect {

struct CollectOptions {
  [[nodiscard]] Day day() const { return date ? *date : today(); }

  Path store;
  std::optional<Day> date{};
  std::string id{};
  bool keeps_inputs = false;
  bool watches = false;
  std::optional<std::chrono::days> retention{};
  std::chrono::milliseconds quiet_period = std::chrono::seconds(10);
};

// The profiles that a round could not take yet.
struct Backlog {
  std::vector<Path> unfinished;
  std::chrono::milliseconds quiet_time_left{};
};

struct Round {
  std::function<void(const Path&)> before_listing{};  // called for each directory of the spools
  bool only_makes_room = false;  // the batch may stay open for the next round, if its files can be shrunk
  bool may_be_followed = false;  // more files may yet come
};

class Collector {
 public:
  [[nodiscard]] Store open_store() const;
  // With the store locked, finishes what was interrupted, and takes what is finished in the spools as one
  // batch. Throws an Error if the store or the system is at fault.
  Backlog collect(std::span<const Spool> spools, const Round& how = {});
  // The same, for a store that the caller has locked.
  Backlog collect_locked(const Store& store, std::span<const Spool> spools, const Round& how = {});
  // Like collect, but it first gives files that need a quiet period the time for one, tries again what was
  // refused, and warns of what it leaves.
  void collect_last(std::span<const Spool> spools);

  // As far as the options and the traits that have been learnt tell.
  [[nodiscard]] bool is_for_other_family(std::string_view family) const;

  void print(const Diagnostics& diagnostics) const;

  CollectOptions options;
  FoldContext context;
  std::shared_ptr<Batch> open_batch{};

 private:
  [[nodiscard]] ScanRules rules(const Round& how) const;
  void leave_strays(const Store& store, const Spool& spool, Scan& found, Diagnostics& diagnostics);
  Backlog take_new_batch(const Store& store, std::span<const Spool> spools, const Round& how,
                         Diagnostics& diagnostics);
  void commit_batch(const Store& store, Batch& batch, Diagnostics& diagnostics);
  void discard_retry(Batch& batch, const partial::Ledger::Receipt& receipt, Diagnostics& diagnostics) const;
};

Message already_collected(std::string_view id, std::string_view consequence);

}  // namespace profuse::collect
