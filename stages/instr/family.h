// LLVM instrumentation profiles, and MemProf's heap profiles, which are stored in the same files.
#pragma once

#include "stages/family.h"
#include "stages/instr/decode.h"
#include "stages/instr/emit.h"
#include "stages/instr/inspect.h"
#include "stages/instr/normalise.h"

namespace profuse {

class InstrFamily {
 public:
  struct Local {
    [[nodiscard]] size_t memory() const { return counts.memory() + heap.memory(); }
    void flush() {
      counts.flush();
      heap.flush();
    }

    instr::LocalSums counts;
    memprof::Sums heap;
    instr::RecordList list{};  // of the file in hand
    instr::AsStored stored{};
  };
  using File = instr::DecodedFile;
  struct Merged {
    instr::Merged counts;
    memprof::Merged heap;
    instr::AsStored stored{};
  };

  static constexpr std::string_view name = family_name::instr;

  explicit InstrFamily(const FamilyContext& context)
      : options_(context.options),
        budgets_(context.budgets),
        limits_(context.limits),
        names_(options_->kernels->md5, context.waits),
        binaries_(options_->binaries, limits_.memory),
        decoder_(names_, *options_->kernels, limits_, budgets_.shared_cache, binaries_, options_->correlation,
                 options_->skips_bad_functions, context.waits),
        shards_(options_->remapping, names_, context.waits),
        modules_(binaries_, context.waits),
        heap_shards_(context.waits) {}

  static bool recognises(std::string_view bytes) { return instr::looks_like_profile(bytes); }

  Local make_local() {
    return {{shards_, names_, *options_->kernels, budgets_.local_sums},
            {modules_, heap_shards_, is_inspecting()}};
  }

  File decode(Local& local, const InputFile& input, FileFacts& facts) {
    // A description lists every record, blank or not.
    const instr::EntryCache none(0);
    const instr::EntryCache& known = is_inspecting() ? none : local.counts.record_cache().entries();
    return instr::decode(input, decoder_, names_, known, local.list, limits_, facts);
  }

  static void normalise(Local& local, File& file, FileFacts& facts) {
    if (auto* raw = std::get_if<instr::RawFile>(&file)) {
      instr::normalise(*raw);
    } else if (auto* listed = std::get_if<instr::ListedFile>(&file);
               listed != nullptr && listed->has_counts) {
      listed->placements = local.counts.record_cache().read(local.list, listed->bytes);
    } else if (auto* heap = std::get_if<instr::HeapDumps>(&file); heap != nullptr && !heap->dumps.empty()) {
      heap->contexts = local.heap.known.read(heap->dumps, facts.warnings);
    }
  }

  void accumulate(Local& local, File& file, u64 weight, InputIndex input) const {
    if (is_inspecting()) local.stored.add(file, local.list, local.counts.record_cache().placements(), input);
    std::visit([&](auto& decoded) { add(local, decoded, weight, input); }, file);
  }

  Merged shard_merge(std::span<Local* const> locals) {
    decoder_.forget_layouts();
    Merged merged{instr::shard_merge(members_of(locals, &Local::counts), shards_),
                  memprof::shard_merge(members_of(locals, &Local::heap), heap_shards_)};
    for (Local* local : locals) merged.stored.add(std::move(local->stored));
    return merged;
  }

  Artefact emit(Merged merged, Diagnostics& diagnostics) const {
    return instr::write(
        instr::finalise(std::move(merged.counts), std::move(merged.heap), options_->instr, diagnostics),
        options_->instr);
  }

  static PartialPayload save(const Merged& merged, Diagnostics& /*diagnostics*/) {
    return {.bytes = instr::write_payload(merged.counts, merged.heap),
            .version = instr::payload_version(merged.counts.provenance)};
  }

  Inspection inspect(Merged merged, Diagnostics& diagnostics) const {
    Inspection inspection =
        instr::inspect(merged.stored, merged.counts.provenance, std::move(merged.heap), options_->inspect);
    if (options_->inspect.notes_other_parts) instr::note_other_parts(inspection, diagnostics);
    return inspection;
  }

 private:
  static void add(Local& local, const instr::RawFile& file, u64 weight, InputIndex input) {
    local.counts.add(file, weight, input);
  }
  static void add(Local& local, const instr::ListedFile& file, u64 weight, InputIndex input) {
    if (file.has_counts) local.counts.add(local.list, file.placements, weight, input);
    local.heap.add(file.heap, weight);
    if (!file.heap.empty()) local.heap.extras.stored_schema |= file.heap.schema;
  }
  static void add(Local& local, const instr::HeapDumps& file, u64 weight, InputIndex /*input*/) {
    local.heap.add(file.dumps, file.contexts, weight);
  }
  static void add(Local& local, const instr::HeapYaml& file, u64 weight, InputIndex /*input*/) {
    local.heap.add(file.heap, weight);
    local.heap.extras.written_schema |= file.heap.schema;
  }
  static void add(Local& local, instr::Payload& partial, u64 weight, InputIndex input) {
    local.counts.add(partial.provenance, std::move(partial.records), weight, input);
    local.heap.add(memprof::Profile{std::move(partial.heap.stacks), {}}, weight);
    local.heap.extras.add(partial.heap.extras, weight);
  }

  [[nodiscard]] bool is_inspecting() const { return options_->product == Product::inspection; }

  const MergeOptions* options_;
  Budgets budgets_;
  Limits limits_;
  NamePool names_;
  BinaryFinder binaries_;
  instr::RawDecoder decoder_;
  instr::RecordShards shards_;
  memprof::Modules modules_;
  memprof::StackShards heap_shards_;
};

}  // namespace profuse
