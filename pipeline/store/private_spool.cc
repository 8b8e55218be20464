#include "pipeline/store/private_spool.h"

#include "formats/common/text.h"
#include "stages/read/loader.h"
#include "stages/write/output.h"

namespace profuse::collect {
namespace {

constexpr std::string_view run_prefix = ".profuse-run-";

}  // namespace

PrivateSpool::PrivateSpool(Collector owner, const Store& store, Path folder, Descriptor lock)
    : folder_(std::move(folder)), lock_(std::move(lock)), collector_(std::move(owner)) {
  const std::string name = folder_.filename().native().substr(run_prefix.size());
  day_ = parse_day(name.substr(0, name.rfind('-'))).value_or(collector_.options.day());
  number_ = parse_number(name.substr(name.rfind('-') + 1), 16).value_or(0);
  collector_.context.options.selection = {};
  collector_.open_batch.reset();
  collector_.options.id.clear();
  collector_.options.keeps_inputs = false;
  if (!link_status(folder_ / "id")) return;
  id_ = load_text(folder_ / "id");
  learn_traits(store, collector_.context);
  collector_.options.store = folder_ / "staged";
  collector_.options.date = day_;
}

PrivateSpool PrivateSpool::make(const Collector& owner) {
  const CollectOptions& options = owner.options;
  const Store store = owner.open_store();
  for (const PrivateSpool& old : find_abandoned(store, owner)) {
    if (!options.id.empty() && old.id_ == options.id) old.discard();
  }
  recover(store, owner);
  const Path folder = absolute(options.store) /
                      fmt::format("{}{}-{:016x}", run_prefix, spell(options.day()), random_number());
  Changes changes;
  changes.make_directories(folder / "spool");
  changes.sync();
  if (!options.id.empty()) Output(folder / "id").commit({options.id});
  PrivateSpool made(owner, store, folder, try_lock(folder));
  made.collector_.context.options.selection = owner.context.options.selection;
  return made;
}

std::vector<PrivateSpool> PrivateSpool::find_abandoned(const Store& store, const Collector& owner) {
  std::vector<PrivateSpool> found;
  for (const Path& path : entries_of(store.directory())) {
    if (!path.filename().native().starts_with(run_prefix)) continue;
    if (Descriptor lock = try_lock(path); lock.is_open())
      found.push_back(PrivateSpool(owner, store, path, std::move(lock)));
  }
  return found;
}

void PrivateSpool::recover(const Store& store, const Collector& owner) {
  for (PrivateSpool& old : find_abandoned(store, owner)) {
    const std::array spools = {old.spool()};
    old.collector_.options.date = old.day_;
    old.id_.empty() ? old.collector_.collect_locked(store, spools) : old.collector_.collect(spools);
    old.close(store);
  }
}

// The id goes last. Without it, what is left would be counted.
void PrivateSpool::discard() const {
  for (const char* name : {"spool", "staged", ""}) remove_tree(folder_ / name);
}

void PrivateSpool::close(const Store& store) {
  const Path staged = folder_ / "staged" / store.file_of(day_).filename();
  if (!id_.empty()) {
    const std::optional<partial::Ledger::Receipt> receipt = store.find_receipt(id_);
    if (receipt && receipt->batch != number_) {
      Diagnostics diagnostics;
      diagnostics.note(already_collected(id_, "the command's profiles are not counted"));
      collector_.print(diagnostics);
      discard();
      return;
    }
    if (!receipt && link_status(staged)) fold_day(store, day_, staged, id_, number_, collector_.context);
    remove_tree(folder_ / "id");
  }
  remove_tree(folder_ / "staged");
  remove_if_empty(folder_);
}

}  // namespace profuse::collect
