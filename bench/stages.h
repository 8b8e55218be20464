// A benchmark for each stage after read, written once over a family's stages.
#pragma once

#include <string>

#include <benchmark/benchmark.h>

#include "stages/merge/merger.h"
#include "tests/support/files.h"
#include "tests/support/gcda_builder.h"

namespace profuse::testing {

// A family's stages, ready to take one file again and again.
template <MergeStages F>
struct Rig {
  explicit Rig(const std::string& file_bytes) : bytes(&file_bytes) {}

  typename F::File decode() {
    facts = {};
    return family.decode(local, {*bytes}, facts);
  }

  void normalise(typename F::File& file) { family.normalise(local, file, facts); }
  void add_file() {
    typename F::File file = decode();
    normalise(file);
    family.accumulate(local, file, 1, 0);
  }

  typename F::Merged shard_merge() {
    local.flush();
    return family.shard_merge(std::array{&local});
  }
  // A tree has only the one file.
  Pieces emit(typename F::Merged merged) {
    Artefact artefact = family.emit(std::move(merged), diagnostics);
    Tree* const tree = std::get_if<Tree>(&artefact.content);
    return tree != nullptr ? std::move(tree->begin()->second) : artefact.take_pieces();
  }

  const std::string* bytes;
  MergeOptions options;
  F family{FamilyContext{&options}};
  typename F::Local local = family.make_local();
  FileFacts facts;
  Diagnostics diagnostics;
};

template <class Step>
double seconds_for(const Step& step) {
  const Clock::time_point start = Clock::now();
  step();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Each of these sets its stage up, and returns the seconds that the stage alone took.
template <MergeStages F>
struct StageBenchmarks {
  static double first_decode(Rig<F>& warm) {
    Rig<F> fresh(*warm.bytes);
    return seconds_for([&] { fresh.decode(); });
  }

  static double decode(Rig<F>& warm) {
    return seconds_for([&] { warm.decode(); });
  }

  static double normalise(Rig<F>& warm) {
    typename F::File file = warm.decode();
    return seconds_for([&] { warm.normalise(file); });
  }

  static double accumulate(Rig<F>& warm) {
    typename F::File file = warm.decode();
    warm.normalise(file);
    return seconds_for([&] { warm.family.accumulate(warm.local, file, 1, 0); });
  }

  static double shard_merge(Rig<F>& warm) {
    Rig<F> fresh(*warm.bytes);
    fresh.add_file();
    typename F::Merged merged;
    return seconds_for([&] { merged = fresh.shard_merge(); });
  }

  static double emit(Rig<F>& warm) {
    Rig<F> fresh(*warm.bytes);
    fresh.add_file();
    typename F::Merged merged = fresh.shard_merge();
    return seconds_for([&] { fresh.emit(std::move(merged)); });
  }

  // Two passes through the stages must give what the whole graph gives for the file at weight 2.
  // The name that for_gcda gives the output matters to no other family.
  static bool is_right(const std::string& bytes) {
    Rig<F> rig(bytes);
    rig.add_file();
    rig.add_file();
    return joined(rig.emit(rig.shard_merge())) == merge_files({{bytes, 2}}, for_gcda()).output;
  }

  static void run(benchmark::State& state, std::string (*make_file)(), double (*stage)(Rig<F>&)) {
    const std::string bytes = make_file();
    if (!is_right(bytes)) state.SkipWithError("wrong result");
    Rig<F> warm(bytes);
    warm.add_file();
    for ([[maybe_unused]] auto _ : state) state.SetIterationTime(stage(warm));
    state.SetBytesProcessed(state.iterations() * static_cast<i64>(bytes.size()));
  }

  static bool add(const std::string& name, std::string (*make_file)()) {
    constexpr int iterations = 20;  // fixed, because setting a stage up can take far longer than the stage
    for (const auto& [label, stage] : {std::pair{"first_decode", &first_decode},
                                       {"decode", &decode},
                                       {"normalise", &normalise},
                                       {"accumulate", &accumulate},
                                       {"shard_merge", &shard_merge},
                                       {"emit", &emit}}) {
      benchmark::RegisterBenchmark((name + "/" + label).c_str(), run, make_file, stage)
          ->UseManualTime()
          ->Iterations(iterations)
          ->Unit(benchmark::kMicrosecond);
    }
    return true;
  }
};

}  // namespace profuse::testing
