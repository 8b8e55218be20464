// Runs a family's stages for the graph, which sees every family through one interface. That costs a few
// virtual calls for each file.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

#include "stages/merge/revision.h"

namespace profuse {

// One form of a family at work in one job. A lane is the state of one file in flight, and only one thread is
// in it at a time.
class Merger {
 public:
  explicit Merger(std::string_view family) : family_(family) {}
  Merger(const Merger&) = delete;
  Merger& operator=(const Merger&) = delete;
  Merger(Merger&&) = delete;
  Merger& operator=(Merger&&) = delete;
  virtual ~Merger() = default;

  [[nodiscard]] std::string_view name() const { return family_; }

  virtual void decode(size_t lane, const InputFile& input, FileFacts& facts) = 0;
  virtual void normalise(size_t lane, FileFacts& facts) = 0;
  virtual void accumulate(size_t lane, u64 weight, InputIndex input) = 0;
  virtual void tally(size_t lane, Tally& tally) = 0;
  virtual void flush(size_t lane) = 0;
  // After the last file, makes the merger count as unused.
  virtual void discard() = 0;

  [[nodiscard]] virtual bool has_decoded() const = 0;
  [[nodiscard]] virtual bool has_merged() const = 0;

  virtual void shard_merge() = 0;
  // The last is for what Form::make_inspector made, and the others for what Form::make_merger made.
  virtual void list_functions(CurrentBuild& build) = 0;
  virtual Pruning prune(const CurrentBuild& build, FunctionHistory* history) = 0;
  virtual u64 largest_count() = 0;
  virtual void rescale(const Rescaling& rescaling) = 0;
  virtual Artefact emit(Diagnostics& diagnostics) = 0;
  virtual PartialPayload save(Diagnostics& diagnostics) = 0;
  virtual Inspection inspect(Diagnostics& diagnostics) = 0;

 private:
  std::string_view family_;
};

template <InputStages S>
class MergerOf final : public Merger {
 public:
  MergerOf(std::string_view family, const FamilyContext& context, size_t lanes)
      : Merger(family), stages_(context), budgets_(context.budgets), lanes_(lanes) {}

  static std::unique_ptr<Merger> make(std::string_view family, const FamilyContext& context, size_t lanes) {
    return std::make_unique<MergerOf>(family, context, lanes);
  }

  void decode(size_t lane, const InputFile& input, FileFacts& facts) override {
    if (!lanes_[lane]) lanes_[lane] = std::make_unique<Lane>(stages_);
    lanes_[lane]->file = {};
    flush_if_over_budget(lanes_[lane]->local, budgets_);  // a bad file may have grown the caches
    lanes_[lane]->file = stages_.decode(lanes_[lane]->local, input, facts);
  }

  void normalise(size_t lane, FileFacts& facts) override {
    stages_.normalise(lanes_[lane]->local, lanes_[lane]->file, facts);
  }

  void accumulate(size_t lane, u64 weight, InputIndex input) override {
    stages_.accumulate(lanes_[lane]->local, lanes_[lane]->file, weight, input);
    if (!has_merged_) has_merged_ = true;
    flush_if_over_budget(lanes_[lane]->local, budgets_);
  }

  void tally(size_t lane, Tally& tally) override {
    stages_.tally(lanes_[lane]->local, lanes_[lane]->file, tally);
  }

  void flush(size_t lane) override {
    if (!lanes_[lane]) return;
    lanes_[lane]->file = {};
    lanes_[lane]->local.flush();
  }

  void discard() override {
    for (std::unique_ptr<Lane>& lane : lanes_) lane.reset();
    has_merged_ = false;
  }

  [[nodiscard]] bool has_decoded() const override {
    return std::ranges::any_of(lanes_, [](const std::unique_ptr<Lane>& lane) { return lane != nullptr; });
  }
  [[nodiscard]] bool has_merged() const override { return has_merged_; }

  void shard_merge() override {
    std::vector<typename S::Local*> locals;
    for (const std::unique_ptr<Lane>& lane : lanes_) {
      if (!lane) continue;
      lane->file = {};
      locals.push_back(&lane->local);
    }
    flush_all<typename S::Local>(locals);
    merged_ = stages_.shard_merge(locals);
    parallel_for(lanes_.size(), [&](size_t lane) { lanes_[lane].reset(); });
  }

  void list_functions(CurrentBuild& build) override {
    if constexpr (MergeStages<S>) return profuse::list_functions<S>(merged_, build);
    throw wrong_stages();
  }
  Pruning prune(const CurrentBuild& build, FunctionHistory* history) override {
    if constexpr (MergeStages<S>) return profuse::prune<S>(merged_, build, history);
    throw wrong_stages();
  }
  u64 largest_count() override {
    if constexpr (MergeStages<S>) return largest_count_in<S>(merged_);
    throw wrong_stages();
  }
  void rescale(const Rescaling& rescaling) override {
    if constexpr (MergeStages<S>) return profuse::rescale<S>(merged_, rescaling);
    throw wrong_stages();
  }
  Artefact emit(Diagnostics& diagnostics) override {
    if constexpr (MergeStages<S>) return stages_.emit(std::move(merged_), diagnostics);
    throw wrong_stages();
  }
  PartialPayload save(Diagnostics& diagnostics) override {
    if constexpr (MergeStages<S>) return stages_.save(std::move(merged_), diagnostics);
    throw wrong_stages();
  }
  Inspection inspect(Diagnostics& diagnostics) override {
    if constexpr (InspectStages<S>) return stages_.inspect(std::move(merged_), diagnostics);
    throw wrong_stages();
  }

 private:
  struct Lane {
    explicit Lane(S& stages) : local(stages.make_local()) {}

    typename S::Local local;
    typename S::File file;
  };

  static Error wrong_stages() {
    return {diag::internal_error, "internal error: these stages make something else"};
  }

  S stages_;
  Budgets budgets_;
  std::vector<std::unique_ptr<Lane>> lanes_;  // each made by the thread that first needs it
  std::atomic<bool> has_merged_ = false;
  typename S::Merged merged_;
};

// A family gives stages of their own to inspection if that needs what a merge forgets.
template <MergeStages Merging, InspectStages Inspecting = Merging>
Form form_of(Claim (*claim)(std::string_view bytes)) {
  return {claim, MergerOf<Merging>::make, MergerOf<Inspecting>::make};
}

// One member of each thread's Local.
template <class Local, class Member>
std::vector<Member*> members_of(std::span<Local* const> locals, Member Local::* member) {
  std::vector<Member*> members;
  members.reserve(locals.size());
  for (Local* local : locals) members.push_back(&(local->*member));
  return members;
}

}  // namespace profuse
