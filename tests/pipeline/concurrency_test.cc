#include <condition_variable>

#include "tests/support/check.h"
#include "tests/support/null_family.h"

namespace profuse::testing {
namespace {

constexpr unsigned gathering_threads = 8;

// A family whose every stage waits until that many threads are in it.
class Gathering : public NullStages {
 public:
  using NullStages::NullStages;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): nothing calls these through the base
  File decode(Local& /*local*/, const InputFile& /*input*/, FileFacts& facts) {
    facts.has_records = true;
    gather(1);
    return 0;
  }
  void normalise(Local& /*local*/, File& /*file*/, FileFacts& /*facts*/) { gather(2); }
  void accumulate(Local& /*local*/, File& /*file*/, u64 /*weight*/, InputIndex /*input*/) { gather(3); }
  static Merged shard_merge(std::span<Local* const> locals) { return static_cast<int>(locals.size()); }
  static Artefact emit(Merged locals, Diagnostics& /*diagnostics*/) {
    return {Pieces{fmt::format("{} maps", locals)}};
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  void gather(unsigned round) {
    std::unique_lock lock(mutex_);
    ++arrivals_;
    arrived_.notify_all();
    if (!arrived_.wait_for(lock, std::chrono::minutes(1),
                           [&] { return arrivals_ >= round * gathering_threads; })) {
      arrivals_ = 3 * gathering_threads;
      throw Error(diag::internal_error, "the other threads never came");
    }
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  unsigned arrivals_ = 0;
};

TEST_CASE("every stage runs on all threads at once, each with one map of its own") {
  const Scratch scratch;
  const Family gathering = family_for_any_file<Gathering>();
  MergeOptions options;
  options.inputs.assign(1000, {scratch.write("input", "x")});
  options.output = scratch.path("output");
  options.threads = gathering_threads;
  CHECK(all_said(run_merge(options, {&gathering, 1}).diagnostics) == "");
  CHECK(read_file(options.output) == "8 maps");
}

}  // namespace
}  // namespace profuse::testing
