#include "pipeline/job.h"

#include <algorithm>

#include "formats/common/text.h"
#include "stages/decode/foreign.h"

namespace profuse {
namespace {

std::vector<Input> list_inputs(const MergeOptions& options, Findings& findings) {
  if (options.inputs.empty()) {
    throw Error("no input files specified").with_cure("name files or directories, or - for standard input");
  }
  std::vector<Input> inputs = expand_directories(options.inputs, Output::identity(options.output), findings);
  if (inputs.empty()) {
    throw Error("{}: no profile can be merged: there are no files in this directory",
                options.inputs.front().path);
  }
  return inputs;
}

// Lists the inputs before the output is opened, so that its temporary file is never among them.
const std::string& output_after_listing(const MergeOptions& options, Findings& findings, Report& report) {
  const StageTimer timer(report.tally, Stage::list);
  report.inputs = list_inputs(options, findings);
  return options.output;
}

}  // namespace

Job::Job(const MergeOptions& options, MakeMergers families, size_t lanes, Findings& findings, Report& report)
    : options_(&options),
      findings_(&findings),
      report_(&report),
      lanes_(lanes),
      output_(output_after_listing(options, findings, report)),
      mergers_(families({&options, report.threads, report.inputs.size()}, lanes)) {}

template <class Step>
void Job::attempt(Lane& lane, Stage stage, const Step& step) noexcept {
  if (lane.is_dropped) return;
  const StageTimer timer(lane.tally, stage);
  try {
    step();
    return;
  } catch (...) {
    findings_->error(message_of_current_exception(), lane.input);
  }
  lane.is_dropped = true;
}

Lane& Job::read(InputIndex input) noexcept {
  Lane& lane = lanes_.take();
  lane.input = input;
  lane.facts = {};
  lane.is_dropped = false;
  attempt(lane, Stage::read, [&] {
    const Loaded loaded = lane.loader.load(report_->inputs[input].path, options_->expansion_limit);
    lane.tally.stored_bytes += loaded.stored_size;
    lane.tally.expanded_bytes += loaded.bytes.size();
    lane.bytes = loaded.bytes;
    lane.is_dropped = lane.bytes.empty();
    if (lane.is_dropped) {
      findings_->warn(Message("the file is empty, and is passed over")
                          .with_cure("a process that crashes or is killed leaves an empty profile"),
                      input);
    } else {
      lane.merger = &merger_for(lane.bytes);
    }
  });
  return lane;
}

Merger& Job::merger_for(std::string_view bytes) const {
  for (const std::unique_ptr<Merger>& merger : mergers_) {
    if (!merger->recognises(bytes)) continue;
    if (options_->only_family.empty() || options_->only_family == merger->name()) return *merger;
    throw Error("this is from {}, but this command takes only {} profiles", merger->name(), options_->only_family)
        .with_cure("`profuse merge` takes any kind");
  }
  throw Error(describe_foreign_file(bytes));
}

void Job::decode(Lane& lane) noexcept {
  attempt(lane, Stage::decode, [&] { lane.merger->decode(lane.index, lane.bytes, lane.facts); });
  // A file whose header clashes with the others' often has bad records too, and the clash explains them.
  if (lane.is_dropped) lane.tally.add_traits(lane.facts, lane.input);
}

void Job::normalise(Lane& lane) noexcept {
  attempt(lane, Stage::normalise, [&] { lane.merger->normalise(lane.index, lane.facts); });
}

void Job::accumulate(Lane& lane) noexcept {
  attempt(lane, Stage::accumulate, [&] {
    for (Message& warning : lane.facts.warnings) findings_->warn(std::move(warning), lane.input);
    if (!lane.facts.has_records) {
      findings_->warn(Message("the profile has no records, and is passed over"), lane.input);
      return;
    }
    lane.merger->accumulate(lane.index, report_->inputs[lane.input].weight, lane.input);
    lane.facts.traits.push_back(
        {"cannot mix two families of profile", fmt::format("is from {}", lane.merger->name())});
    lane.tally.add_traits(lane.facts, lane.input);
    ++lane.tally.merged;
    ++lane.tally.formats[lane.facts.format];
    chosen_.store(lane.merger, std::memory_order_relaxed);
  });
}

void Job::retire(Lane& lane) noexcept {
  ++lane.tally.finished;
  Lanes::give_back(lane);
}

void Job::check_inputs_agree() {
  for (const auto& [respect, firsts] : report_->tally.traits) {
    if (firsts.size() < 2) continue;
    auto a = firsts.begin();
    auto b = std::next(a);
    if (b->second < a->second) std::swap(a, b);
    findings_->conflict(Message("{}: the first {}, but the second {}", respect.first, a->first, b->first)
                            .with_cure(std::string(respect.second)),
                        a->second, b->second);
  }
}

void Job::check_options_apply() {
  const std::string_view family = chosen_.load()->name();
  for (const FamilyOption& given : options_->family_options) {
    if (given.family == family) continue;
    findings_->error(Message("--{} is for {} profiles, but these are from {}", given.option, given.family, family));
  }
}

void Job::shard_merge() {
  Tally& tally = report_->tally;
  for (Lane& lane : lanes_) {
    tally.add(lane.tally);
    lane.loader = {};
  }
  if (tally.finished != input_count()) {
    throw Error("internal error: {} of {} files left the graph", tally.finished, input_count());
  }
  if (findings_->has_errors()) {
    findings_->error(Message("no profile can be merged while an input is bad; nothing was written"));
  } else if (tally.merged == 0) {
    findings_->error(Message("no profile can be merged: no input has a record"));
  }
  check_inputs_agree();
  if (!findings_->has_errors()) check_options_apply();
  if (findings_->has_errors()) return;

  const StageTimer timer(tally, Stage::shard_merge);
  chosen_.load()->shard_merge();
}

void Job::emit() {
  if (findings_->has_errors()) return;
  Emitted emitted = [&] {
    const StageTimer timer(report_->tally, Stage::emit);
    return chosen_.load()->emit(*findings_);
  }();
  if (findings_->has_errors()) return;
  if (!emitted.is_text && output_.is_terminal()) {
    throw Error("the output is binary, and would go to a terminal").with_cure("name a file with -o");
  }
  const StageTimer timer(report_->tally, Stage::write);
  const Pieces bytes = std::exchange(emitted.bytes, {});
  if (!bytes.empty()) output_.commit(bytes);
  report_->output_bytes = total_size(bytes);
  report_->output = std::move(emitted);
}

}  // namespace profuse
