// A family is a kind of profile whose files can be merged with one another (BOLT has two, under one name):
// one type that satisfies the concept below, and one line in families/all.cc. The graph sees it through
// Merger, at the cost of a few virtual calls for each file.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "pipeline/options.h"
#include "stages/common/diagnostics.h"
#include "stages/common/file_facts.h"
#include "stages/write/artefact.h"

namespace profuse {

// What a family may know of its job.
struct FamilyContext {
  // Into how many pieces to cut a text file, to be read side by side. Pieces learn nothing from earlier
  // files, so a file stays whole unless threads would be idle or it is too large for a thread to remember.
  [[nodiscard]] size_t pieces_for(u64 bytes) const {
    constexpr u64 smallest_piece = u64{1} << 20U;
    const u64 too_large = std::max(budgets.local_sums, 2 * smallest_piece);
    if (bytes <= too_large && inputs >= threads) return 1;
    return std::max<u64>(1 + bytes / too_large, std::min<u64>(threads, bytes / smallest_piece));
  }

  const MergeOptions* options = nullptr;
  size_t threads = 1;
  size_t inputs = 1;
  Budgets budgets = options->budgets;
  Limits limits = options->limits;
  WaitTimer waits{};
};

// An object of the type holds what a job's threads share. Each thread has a Local of its own, in which a file
// goes through decode, normalise and accumulate. The first two may throw an Error, and leave the sums alone;
// a file that has passed them is added whole. The merge then becomes a profile (emit), the payload of a
// partial merge (save), which decode must take back, or a description (inspect).
template <class F>
concept Family =
    std::constructible_from<F, const FamilyContext&> && Flushable<typename F::Local> &&
    requires(F family, typename F::Local local, std::span<typename F::Local* const> locals,
             typename F::File file, typename F::Merged merged, std::string_view bytes, InputFile content,
             FileFacts facts, u64 weight, InputIndex input, Diagnostics diagnostics) {
      { F::name } -> std::convertible_to<std::string_view>;
      { F::recognises(bytes) } -> std::same_as<bool>;
      { family.make_local() } -> std::same_as<typename F::Local>;
      { family.decode(local, content, facts) } -> std::same_as<typename F::File>;
      family.normalise(local, file, facts);
      family.accumulate(local, file, weight, input);
      { family.shard_merge(locals) } -> std::same_as<typename F::Merged>;
      { family.emit(std::move(merged), diagnostics) } -> std::same_as<Artefact>;
      { family.save(std::move(merged), diagnostics) } -> std::same_as<PartialPayload>;
      { family.inspect(std::move(merged), diagnostics) } -> std::same_as<Inspection>;
    };

// One member of each thread's Local.
template <class Local, class Member>
std::vector<Member*> members_of(std::span<Local* const> locals, Member Local::* member) {
  std::vector<Member*> members;
  members.reserve(locals.size());
  for (Local* local : locals) members.push_back(&(local->*member));
  return members;
}

// A family at work in one job. A lane is the state of one file in flight, and only one thread is in it at a
// time.
class Merger {
 public:
  Merger() = default;
  Merger(const Merger&) = delete;
  Merger& operator=(const Merger&) = delete;
  Merger(Merger&&) = delete;
  Merger& operator=(Merger&&) = delete;
  virtual ~Merger() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual bool recognises(std::string_view bytes) const = 0;
  virtual void decode(size_t lane, const InputFile& input, FileFacts& facts) = 0;
  virtual void normalise(size_t lane, FileFacts& facts) = 0;
  virtual void accumulate(size_t lane, u64 weight, InputIndex input) = 0;
  [[nodiscard]] virtual bool has_decoded() const = 0;
  [[nodiscard]] virtual bool has_merged() const = 0;
  virtual void shard_merge() = 0;
  virtual Artefact emit(Diagnostics& diagnostics) = 0;
  virtual PartialPayload save(Diagnostics& diagnostics) = 0;
  virtual Inspection inspect(Diagnostics& diagnostics) = 0;
};

template <Family F>
class MergerOf final : public Merger {
 public:
  MergerOf(const FamilyContext& context, size_t lanes)
      : family_(context), budgets_(context.budgets), lanes_(lanes) {}

  [[nodiscard]] std::string_view name() const override { return F::name; }
  [[nodiscard]] bool recognises(std::string_view bytes) const override { return F::recognises(bytes); }

  void decode(size_t lane, const InputFile& input, FileFacts& facts) override {
    if (!lanes_[lane]) lanes_[lane] = std::make_unique<Lane>(family_);
    lanes_[lane]->file = {};
    flush_if_over_budget(lanes_[lane]->local, budgets_);  // a bad file may have grown the caches
    lanes_[lane]->file = family_.decode(lanes_[lane]->local, input, facts);
  }

  void normalise(size_t lane, FileFacts& facts) override {
    family_.normalise(lanes_[lane]->local, lanes_[lane]->file, facts);
  }

  void accumulate(size_t lane, u64 weight, InputIndex input) override {
    family_.accumulate(lanes_[lane]->local, lanes_[lane]->file, weight, input);
    lanes_[lane]->has_merged = true;
    flush_if_over_budget(lanes_[lane]->local, budgets_);
  }
  [[nodiscard]] bool has_decoded() const override {
    return std::ranges::any_of(lanes_, [](const std::unique_ptr<Lane>& lane) { return lane != nullptr; });
  }
  [[nodiscard]] bool has_merged() const override {
    return std::ranges::any_of(lanes_,
                               [](const std::unique_ptr<Lane>& lane) { return lane && lane->has_merged; });
  }

  void shard_merge() override {
    std::vector<typename F::Local*> locals;
    for (const std::unique_ptr<Lane>& lane : lanes_) {
      if (!lane) continue;
      lane->file = {};
      locals.push_back(&lane->local);
    }
    flush_all<typename F::Local>(locals);
    merged_ = family_.shard_merge(locals);
    parallel_for(lanes_.size(), [&](size_t lane) { lanes_[lane].reset(); });
  }

  Artefact emit(Diagnostics& diagnostics) override { return family_.emit(std::move(merged_), diagnostics); }
  PartialPayload save(Diagnostics& diagnostics) override {
    return family_.save(std::move(merged_), diagnostics);
  }
  Inspection inspect(Diagnostics& diagnostics) override {
    return family_.inspect(std::move(merged_), diagnostics);
  }

 private:
  struct Lane {
    explicit Lane(F& family) : local(family.make_local()) {}

    typename F::Local local;
    typename F::File file;
    bool has_merged = false;
  };

  F family_;
  Budgets budgets_;
  std::vector<std::unique_ptr<Lane>> lanes_;  // each made by the thread that first needs it
  typename F::Merged merged_;
};

using Mergers = std::vector<std::unique_ptr<Merger>>;

using MakeMergers = Mergers (*)(const FamilyContext& context, size_t lanes);

// One merger for each family, in the order in which they are asked to recognise a file.
Mergers make_mergers(const FamilyContext& context, size_t lanes);

}  // namespace profuse
