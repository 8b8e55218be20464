#include "pipeline/store/collector.h"

#include <algorithm>
#include <thread>

#include "formats/common/text.h"
#include "pipeline/mergers.h"
#include "pipeline/store/private_spool.h"

namespace profuse::diag {
constexpr Diagnostic batch_already_collected{"batch-already-collected"};
constexpr Diagnostic day_removed{"day-removed"};
constexpr Diagnostic still_being_written{
    "still-being-written",
    "a later `profuse collect` takes it, unless that has the --id of a batch that was counted"};
}  // namespace profuse::diag

namespace profuse::collect {

namespace {

// Fills the next batch while one is merged, in which time a test suite can write hundreds of megabytes. A
// fault ends it quietly, since the next round takes the same steps and reports theirs.
void keep_shrinking(const std::stop_token& stop, Batch& batch, const Spool& spool, ScanRules rules) try {
  constexpr std::chrono::milliseconds interval{20};
  const std::set<Stamp> none;
  rules.refused = &none;
  Diagnostics unsaid;
  do {
    std::this_thread::sleep_for(interval);
    batch.claim(spool, scan(spool, rules, unsaid).finished, unsaid);
  } while ((batch.files.empty() || batch.shrink()) && !stop.stop_requested());
} catch (const std::exception&) {
  return;
}

}  // namespace

Message already_collected(std::string_view id, std::string_view consequence) {
  return {diag::batch_already_collected, "the store already has the batch '{}', so {}", id, consequence};
}

// Old days go first, because the room that they free may be what the batch needs. A day that is young by the
// clock stays, so that a mistyped date cannot empty the store.
Store Collector::open_store() const {
  Store store(options.store);
  if (!options.retention) return store;
  const std::vector<Day> removed = store.remove_days([&, kept = *options.retention, now = today()](Day day) {
    return options.day() - day >= kept && (day > now || now - day >= kept);
  });
  Diagnostics diagnostics;
  for (const Day day : removed)
    diagnostics.note(Message(diag::day_removed, "removed {} from the store, as --retain asks", spell(day)));
  print(diagnostics);
  return store;
}

Backlog Collector::collect(std::span<const Spool> spools, const Round& how) {
  const Store store = open_store();
  PrivateSpool::recover(store, *this);
  return collect_locked(store, spools, how);
}

Backlog Collector::collect_locked(const Store& store, std::span<const Spool> spools, const Round& how) {
  Diagnostics diagnostics;
  try {
    for (Batch& batch : Batch::find_interrupted(spools, store.id(), diagnostics)) {
      const std::set<u64> counted = store.index_of(batch.day).ledger.folders;
      batch.remove_folders([&](u64 folder) { return counted.contains(folder); });
      if (!batch.is_complete()) batch.roll_back();
      commit_batch(store, batch, diagnostics);
    }
    Backlog backlog = take_new_batch(store, spools, how, diagnostics);
    print(diagnostics);
    return backlog;
  } catch (...) {
    print(diagnostics);
    throw;
  }
}

void Collector::collect_last(std::span<const Spool> spools) {
  if (open_batch) collect(spools);
  context.refused.clear();
  std::chrono::milliseconds wait{};
  Diagnostics said_by_round;
  for (const Spool& spool : spools)
    wait = std::max(wait, scan(spool, rules({}), said_by_round).quiet_time_left);
  std::this_thread::sleep_for(wait);
  Diagnostics diagnostics;
  for (const Path& path : collect(spools).unfinished)
    diagnostics.warn(
        Message(diag::still_being_written, "{}: not collected: it is still being written", path.native()));
  print(diagnostics);
}

void Collector::print(const Diagnostics& diagnostics) const {
  Report report;
  report.diagnostics = diagnostics.groups();
  context.print(report);
}

// A command's roots must not start a store while it may yet write other profiles.
ScanRules Collector::rules(const Round& how) const {
  const bool is_family_open = context.traits.empty() && context.options.only_family.empty();
  return {&context.options.selection, options.quiet_period, options.keeps_inputs,
          &context.refused,           how.before_listing,   how.may_be_followed && is_family_open};
}

bool Collector::is_for_other_family(std::string_view family) const {
  const std::string_view chosen = context.options.only_family;
  return (!chosen.empty() && chosen != family) || is_of_other_family(context.traits, family);
}

// In a new store, the merge decides whether strays give way to the other files of their batch. Where other
// profiles may be yet to come, as they always may for a watcher, strays need --include.
void Collector::leave_strays(const Store& store, const Spool& spool, Scan& found, Diagnostics& diagnostics) {
  const auto is_stray = [](const SpoolFile& file) { return !file.stray_family.empty(); };
  if (std::ranges::any_of(found.finished, is_stray)) learn_traits(store, context);
  std::erase_if(found.finished, [&](const SpoolFile& file) {
    if (!is_stray(file)) return false;
    if (context.traits.empty() && (options.watches || found.expects_profiles) &&
        context.options.selection.includes.empty() && context.options.only_family.empty()) {
      diagnostics.warn_once(Message(diag::left_in_spool,
                                    "{}: left alone: other profiles may be yet to come; to start a store of "
                                    "{}, choose its files with --include",
                                    (spool.directory / file.name).native(), file.stray_family));
    } else if (!is_for_other_family(file.stray_family)) {
      return false;
    }
    found.refused.insert(file.stamp);
    return true;
  });
}

Backlog Collector::take_new_batch(const Store& store, std::span<const Spool> spools, const Round& how,
                                  Diagnostics& diagnostics) {
  std::shared_ptr<Batch> held = std::exchange(open_batch, {});
  if (!held) held = std::make_shared<Batch>(store.id(), options.day(), options.id);
  Batch& batch = *held;
  Backlog backlog;
  std::set<Stamp> refused;
  for (const Spool& spool : spools) {
    Scan found = scan(spool, rules(how), diagnostics);
    leave_strays(store, spool, found, diagnostics);
    options.keeps_inputs ? batch.add_in_place(spool, found.finished)
                         : batch.claim(spool, found.finished, diagnostics);
    backlog.unfinished.insert(backlog.unfinished.end(), found.unfinished.begin(), found.unfinished.end());
    backlog.quiet_time_left = std::max(backlog.quiet_time_left, found.quiet_time_left);
    refused.merge(found.refused);
  }
  context.refused = std::move(refused);
  std::jthread shrinking;
  if (how.only_makes_room && spools.front().is_private) {
    if (batch.shrink()) {
      open_batch = std::move(held);
      return backlog;
    }
    open_batch = std::make_shared<Batch>(store.id(), options.day(), "");
    shrinking =
        std::jthread(keep_shrinking, std::ref(*open_batch), spools.front(), rules({.may_be_followed = true}));
  }
  // A batch with an id counts only once, so it must not count without a file that could not be claimed.
  if (!batch.id.empty() && diagnostics.has_errors()) {
    batch.roll_back();
    batch.id.clear();
  }
  commit_batch(store, batch, diagnostics);
  backlog.unfinished.insert(backlog.unfinished.end(), batch.unfinished.begin(), batch.unfinished.end());
  return backlog;
}

void Collector::commit_batch(const Store& store, Batch& batch, Diagnostics& diagnostics) {
  batch.seal();
  const std::optional<partial::Ledger::Receipt> receipt =
      batch.id.empty() || batch.files.empty() ? std::nullopt : store.find_receipt(batch.id);
  if (receipt && receipt->batch != batch.number) {
    discard_retry(batch, *receipt, diagnostics);
  } else {
    fold(store, batch, context, diagnostics);
  }
  const std::set<u64> folders = batch.folder_numbers();
  batch.remove_folders([](u64 /*folder*/) { return true; });
  store.forget_folders(folders);
}

// Left in the spool, a retry's files would count in the next batch. They are deleted only if they are the
// very files that were counted.
void Collector::discard_retry(Batch& batch, const partial::Ledger::Receipt& receipt,
                              Diagnostics& diagnostics) const {
  const bool is_same = batch.digest() == receipt.digest;
  if (is_same || !batch.files.front().is_claimed()) {
    const Message message = already_collected(
        batch.id, is_same ? "it is not counted again" : "these other files are not counted");
    is_same ? diagnostics.note(message) : diagnostics.warn(message);
    return;
  }
  for (const Batch::File& file : batch.files)
    batch.set_aside(file, context.rejected, already_collected(batch.id, "this file was not counted").cause);
  diagnostics.warn(
      already_collected(batch.id, fmt::format("these other files are not counted, and are moved to {}",
                                              (context.rejected / spell(batch.day)).native())));
}

}  // namespace profuse::collect
