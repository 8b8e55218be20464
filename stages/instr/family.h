// LLVM instrumentation profiles, and MemProf's heap profiles, which are stored in the same files.
#pragma once

#include "formats/instr/indexed.h"
#include "stages/common/first_file.h"
#include "stages/instr/decode.h"
#include "stages/instr/emit.h"
#include "stages/instr/normalise.h"
#include "stages/instr/options.h"
#include "stages/instr/revise.h"
#include "stages/instr/tally.h"
#include "stages/memprof/revise.h"
#include "stages/merge/merger.h"

namespace profuse::instr {

class Stages {
 public:
  struct Local {
    [[nodiscard]] size_t memory() const { return heap.memory(); }
    void flush() {
      listed = {};
      counts.flush();
      heap.flush();
    }

    LocalSums counts;
    memprof::Sums heap;
    ListedCounts listed{};  // of the file being processed
  };
  using File = DecodedFile;
  struct Merged {
    instr::Merged counts;
    memprof::Merged heap;
  };

  // The reader of indexed profiles skips the blank records that it knows, if it may keep them.
  explicit Stages(const FamilyContext& context, bool keeps_blank_entries = true)
      : settings_(context.settings),
        options_(&context.settings->of<Options>()),
        budgets_(context.budgets),
        limits_(context.limits),
        names_(std::make_shared<NamePool>(settings_->kernels->md5, context.waits)),
        binaries_(settings_->binaries, limits_.memory),
        decoder_(*names_, *settings_->kernels, limits_, budgets_.shared_cache, binaries_,
                 options_->correlation, options_->skips_bad_functions, context.waits),
        sums_(options_->remapping, *names_, *settings_->kernels,
              keeps_blank_entries ? budgets_.shared_cache : 0, context.waits),
        first_indexed_(context.waits),
        modules_(binaries_, context.waits),
        heap_shards_(context.waits) {
    if (context.goes_straight_to_emit) sums_.traces.emplace(options_->emit.traces);
  }

  Local make_local() { return {LocalSums(sums_), {modules_, heap_shards_}}; }

  // Decodes a file, but does not find its records' places in the sums.
  File read(Local& local, const InputFile& input, FileFacts& facts, const RecordSink* sink = nullptr) {
    return instr::decode(input, decoder_, *names_, local.listed.known.entries, local.listed.list, limits_,
                         facts, sink);
  }
  [[nodiscard]] std::shared_ptr<const NamePool> names() const { return names_; }

  // The records are placed here, and not in the normalise stage, so that the files that wait for the first
  // find them cached.
  File decode(Local& local, const InputFile& input, FileFacts& facts) {
    ListedCounts& listed = local.listed;
    const auto decode_file = [&] {
      if (!looks_like_raw(input.bytes)) listed.known = sums_.records.snapshot();
      File file = read(local, input, facts);
      if (const auto* found = std::get_if<ListedFile>(&file); found != nullptr && found->has_counts)
        sums_.records.place(listed.list, input, listed.known, listed.placements);
      return file;
    };
    return looks_like_indexed(input.bytes) ? first_indexed_.decode(decode_file) : decode_file();
  }

  static void normalise(Local& local, File& file, FileFacts& facts) {
    if (auto* raw = std::get_if<RawFile>(&file)) {
      instr::normalise(*raw);
    } else if (auto* heap = std::get_if<HeapDumps>(&file); heap != nullptr && !heap->dumps.empty()) {
      heap->contexts = local.heap.known.read(heap->dumps, facts.warnings);
    }
  }

  static void accumulate(Local& local, File& file, u64 weight, InputIndex input) {
    std::visit([&](auto& decoded) { add(local, decoded, weight, input); }, file);
  }

  static void tally(Local& local, const File& file, Tally& tally) {
    instr::tally(file, local.listed, local.heap.known, tally);
  }

  Merged shard_merge(std::span<Local* const> locals) {
    decoder_.forget_layouts();
    return {instr::shard_merge(members_of(locals, &Local::counts), sums_),
            memprof::shard_merge(members_of(locals, &Local::heap), heap_shards_)};
  }

  static void revise(Merged& merged, const auto& visit) {
    instr::revise(merged.counts, visit);
    memprof::revise(merged.heap, heap_part, visit);
  }

  Artefact emit(Merged merged, Diagnostics& diagnostics) const {
    return write(finalise(std::move(merged.counts), std::move(merged.heap), options_->emit, diagnostics),
                 options_->emit);
  }

  static PartialPayload save(const Merged& merged, Diagnostics& /*diagnostics*/) {
    return {.bytes = write_payload(merged.counts, merged.heap),
            .version = payload_version(merged.counts.provenance)};
  }

 private:
  static void add(Local& local, const RawFile& file, u64 weight, InputIndex input) {
    local.counts.add(file, weight, input);
  }
  static void add(Local& local, const ListedFile& file, u64 weight, InputIndex input) {
    if (file.has_counts)
      local.counts.add(local.listed.list, local.listed.known, local.listed.placements, weight, input);
    local.heap.add(file.heap, weight);
    if (!file.heap.empty()) local.heap.extras.stored_schema |= file.heap.schema;
  }
  static void add(Local& local, const HeapDumps& file, u64 weight, InputIndex /*input*/) {
    local.heap.add(file.dumps, file.contexts, weight);
  }
  static void add(Local& local, const HeapYaml& file, u64 weight, InputIndex /*input*/) {
    local.heap.add(file.heap, weight);
    local.heap.extras.written_schema |= file.heap.schema;
  }
  static void add(Local& local, Payload& partial, u64 weight, InputIndex input) {
    local.counts.add(partial.provenance, std::move(partial.records), weight, input);
    local.heap.add(memprof::Profile{std::move(partial.heap.stacks), {}}, weight);
    local.heap.extras.add(partial.heap.extras, weight);
  }

  const FamilySettings* settings_;
  const Options* options_;
  Budgets budgets_;
  Limits limits_;
  std::shared_ptr<NamePool> names_;
  BinaryFinder binaries_;
  RawDecoder decoder_;
  SharedSums sums_;
  FirstFile first_indexed_;
  memprof::Modules modules_;
  memprof::StackShards heap_shards_;
};

}  // namespace profuse::instr
