#include "pipeline/store/private_spool.h"

#include "formats/common/text.h"
#include "stages/read/loader.h"
#include "stages/write/output.h"

namespace profuse::diag {
constexpr Diagnostic command_interrupted{"command-interrupted",
                                         "if the store lacks that id, run the command again"};
}  // namespace profuse::diag

namespace profuse::collect {
namespace {

constexpr std::string_view run_prefix = ".profuse-run-";
constexpr std::string_view id_suffix = "-id";

bool has_batch(const partial::Ledger& ledger, u64 number) {
  return std::ranges::any_of(ledger.receipts,
                             [&](const auto& entry) { return entry.second.batch == number; });
}

}  // namespace

// Once a command's batch is in the store, what its stragglers write goes there directly.
PrivateSpool::PrivateSpool(Collector owner, const Store& store, Path folder, Descriptor lock)
    : folder_(std::move(folder)), lock_(std::move(lock)), collector_(std::move(owner)) {
  std::string name = folder_.filename().native().substr(run_prefix.size());
  const bool has_id = name.ends_with(id_suffix);
  if (has_id) name.resize(name.size() - id_suffix.size());
  day_ = parse_day(name.substr(0, name.rfind('-'))).value_or(collector_.options.day());
  number_ = parse_number(name.substr(name.rfind('-') + 1), 16).value_or(0);
  collector_.context.options.selection = {};
  collector_.open_batch.reset();
  collector_.options.id.clear();
  collector_.options.keeps_inputs = false;
  if (!has_id) return;
  collector_.options.date = day_;
  if (has_batch(store.index_of(day_).ledger, number_)) {
    remove_tree(folder_ / "staged");
    return;
  }
  learn_traits(store, collector_.context);
  collector_.options.store = folder_ / "staged";
  collector_.options.retention.reset();
}

PrivateSpool PrivateSpool::make(const Collector& owner) {
  const CollectOptions& options = owner.options;
  const Store store = owner.open_store();
  recover(store, owner);
  const Path folder =
      absolute(options.store) / fmt::format("{}{}-{:016x}{}", run_prefix, spell(options.day()),
                                            random_number(), options.id.empty() ? "" : id_suffix);
  Changes changes;
  changes.make_directories(folder / "spool");
  changes.sync();
  return {owner, store, folder, try_lock(folder)};
}

void PrivateSpool::recover(const Store& store, const Collector& owner) {
  for (const Path& path : entries_of(store.directory())) {
    Descriptor lock = path.filename().native().starts_with(run_prefix) ? try_lock(path) : Descriptor();
    if (!lock.is_open()) continue;
    PrivateSpool old(owner, store, path, std::move(lock));
    Collector& collector = old.collector_;
    collector.options.date = old.day_;
    const std::array spools = {old.spool()};
    collector.options.store == owner.options.store ? collector.collect_locked(store, spools)
                                                   : collector.collect(spools);
    old.close(store);
  }
}

void PrivateSpool::seal(const std::string& id) {
  if (!id.empty()) Output(folder_ / "id").commit({id});
}

void PrivateSpool::close(const Store& store) {
  const Path staged = folder_ / "staged" / store.file_of(day_).filename();
  if (link_status(staged)) {
    if (!link_status(folder_ / "id")) {
      set_aside(staged, {diag::command_interrupted,
                         "profiles of a command with an --id are not counted: it was interrupted, or they "
                         "came after an attempt that did not count"});
    } else if (const std::string id = load_text(folder_ / "id"); store.find_receipt(id)) {
      set_aside(staged, already_collected(id, "the command's profiles are not counted"));
    } else {
      fold_day(store, day_, staged, id, number_, collector_.context);
    }
  }
  remove_tree(folder_ / "staged");
  remove_if_empty(spool().directory);
  if (link_status(spool().directory)) return;
  for (const Path& path : entries_of(folder_)) {
    if (path != spool().directory) remove_tree(path);
  }
  remove_if_empty(folder_);
}

// A straggler's profiles may follow the command's, so the name is a new one each time.
void PrivateSpool::set_aside(const Path& staged, const Message& reason) {
  const Path place = rejected_folder(collector_.context.rejected, day_, number_) /
                     fmt::format("{:016x}.partial", random_number());
  Changes changes;
  changes.make_directories(place.parent_path());
  write_reason(place, reason.cause);
  if (const int code = changes.move(staged, place); code != 0) throw cannot("move it", staged, code);
  changes.sync();
  Diagnostics diagnostics;
  diagnostics.warn(Message(reason.diagnostic, "{}; their sum is kept as {}", reason.cause, place.native()));
  collector_.print(diagnostics);
}

}  // namespace profuse::collect
