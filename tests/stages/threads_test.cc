// The stages on plain threads, where ThreadSanitizer can see every hand-over: `scripts/test --threads`.
#include <thread>

#include <tbb/task_arena.h>

#include "pipeline/mergers.h"
#include "stages/read/input_queue.h"
#include "tests/support/check.h"
#include "tests/support/specimens.h"

namespace profuse::testing {
namespace {

constexpr size_t threads = 4;

// With one slot, oneTBB runs every loop on the thread that asks.
template <class Work>
void without_workers(const Work& work) {
  tbb::task_arena(1).execute(work);
}

std::string merged_on_plain_threads(const Specimen& specimen, size_t copies, Budgets budgets) {
  const Scratch scratch;
  InputNames names;
  names.files.assign(copies, {scratch.write("input", compress(Compression::zstd, specimen.bytes))});
  const Selection all;
  Diagnostics diagnostics;
  InputQueue queue(names, all, diagnostics);
  MemoryGate gate(0, 1);
  MergeOptions options;
  options.budgets = budgets;
  Mergers mergers;
  without_workers([&] { mergers = Mergers(all_families(), {&options}, threads, false); });
  Merger& merger = mergers.for_file(specimen.bytes);
  const auto work = [&](size_t lane) {
    Loader loader({}, lane % 2 == 0 ? &gate : nullptr);
    while (const std::optional<LoadedInput> file = queue.next(loader)) {
      FileFacts facts;
      merger.decode(lane, {file->content.bytes}, facts);
      merger.normalise(lane, facts);
      merger.accumulate(lane, 1, file->input);
      diagnostics.warn(Message(diag::internal_error, "a warning from each file"), file->input);
      loader.trim();
    }
  };
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (size_t lane = 0; lane < threads; ++lane)
    running.emplace_back([&, lane] { without_workers([&] { work(lane); }); });
  running.clear();

  CHECK(diagnostics.groups().at(0).count == copies);
  std::string output;
  without_workers([&] {
    merger.shard_merge();
    output = joined(std::get<Pieces>(merger.emit(diagnostics).content));
  });
  return output;
}

TEST_CASE("the stages give the graph's result when plain threads drive them") {
  constexpr size_t copies = 40;
  std::vector<Specimen> all;
  without_workers([&] { all = specimens(); });
  for (const Specimen& specimen : all) {
    if (specimen.decoder == "partial" || specimen.decoder == "heap-raw") continue;
    INFO(specimen.name);
    const std::string expected =
        merge_files(std::vector<Weighted>(copies, specimen.bytes), one_thread()).output;
    for (const Budgets budgets : {Budgets{}, Budgets{0, 0}}) {
      const bool is_same = merged_on_plain_threads(specimen, copies, budgets) == expected;
      CHECK(is_same);
    }
  }
}

}  // namespace
}  // namespace profuse::testing
