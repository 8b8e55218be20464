#include "stages/memprof/normalise.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "formats/common/text.h"
#include "stages/common/debuginfod.h"
#include "stages/memprof/normalise/lost_frames.h"

namespace profuse::diag {
constexpr Diagnostic program_not_found{"program-not-found", "give it with another --profiled-binary",
                                       Topic::loss};
constexpr Diagnostic no_frame_symbolised{"no-frame-symbolised",
                                         "build with `-gmlt -fdebug-info-for-profiling`, or with `-g`"};
constexpr Diagnostic thin_debug_info{
    "thin-debug-info", "build with `-fdebug-info-for-profiling` as well as `-gmlt`, or with `-g`"};
constexpr Diagnostic no_build_id{"no-build-id",
                                 "link the program with `-Wl,--build-id`, and profile it again"};
constexpr Diagnostic profiled_binary_not_found{
    "profiled-binary-not-found",
    "the first is the program's; give it with --profiled-binary, --debug-file-directory or --debuginfod"};
}  // namespace profuse::diag

namespace profuse::memprof {
namespace {

// In a stack's key, each word has the module's number above this many address bits. No linker places code
// higher.
constexpr unsigned address_bits = 44;
// Marks the address that a stack starts with, which is in the runtime's malloc or new.
constexpr u64 innermost_bit = u64{1} << 63U;

}  // namespace

// One process's modules, each looked for only once an address falls in it.
class StackCache::AddressSpace {
 public:
  AddressSpace(const Dump& dump, Modules& modules) : dump_(&dump), modules_(&modules), lost_(dump) {
    for (const Segment& segment : dump.segments) mappings_.push_back({segment, mappings_.size()});
    std::ranges::sort(mappings_, {}, [](const Mapping& mapping) { return mapping.segment.end; });
  }

  // Calls visit(module, address in its file, is_innermost) for each address that lies in a module that was
  // found.
  template <class Visit>
  void for_each_address(const RawContext& context, const Visit& visit) {
    unfound_.clear();
    size_t depth = 0;
    for (size_t i = 0; i < context.addresses.size(); i += sizeof(u64)) {
      const u64 address = load<u64>(&context.addresses[i]);
      if (!last_.segment.holds(address)) last_ = mapping_at(address);
      const u64 in_file = address - last_.segment.bias;
      if (last_.module != nullptr && in_file >> address_bits == 0) {
        visit(*last_.module, in_file, i == 0);
        ++depth;
      } else if (last_.was_sought && i != 0) {
        unfound_.push_back({last_.index, depth});
      }
    }
  }

  void resolve_in_parallel(std::span<const RawContext> contexts) {
    absl::flat_hash_map<Module*, absl::flat_hash_set<u64>> by_module;
    for (const RawContext& context : contexts)
      for_each_address(context, [&](Module& module, u64 address, bool /*is_innermost*/) {
        by_module[&module].insert(address);
      });
    for (const auto& [module, addresses] : by_module) module->resolve({addresses.begin(), addresses.end()});
  }

  // Counts the lost frames of the context that for_each_address last visited.
  void count_lost_frames(const Known& known) {
    const bool is_kept = !known.inline_stacks.empty();
    for (const Module* module : known.lost)
      lost_.add(std::ranges::find(mappings_, module, &Mapping::module)->index, module, is_kept);
    for (const UnfoundFrame& frame : unfound_) lost_.add(frame.segment, nullptr, is_kept);
    if (known.main_depth == 0) return;
    const auto caller = std::ranges::find(unfound_, known.main_depth, &UnfoundFrame::depth);
    if (caller != unfound_.end()) lost_.set_caller_of_main(caller->segment);
  }

  void warn(std::vector<Message>& warnings) const {
    lost_.warn(modules_->find(dump_->segments.front().build_id), warnings);
  }

 private:
  struct Mapping {
    Segment segment{};
    size_t index = 0;  // in the dump
    Module* module = nullptr;
    bool was_sought = false;
  };
  struct UnfoundFrame {
    size_t segment;
    size_t depth;  // the number of addresses before it that are in the key
  };

  Mapping mapping_at(u64 address) {
    const auto found = std::ranges::lower_bound(mappings_, address, {},
                                                [](const Mapping& mapping) { return mapping.segment.end; });
    if (found == mappings_.end() || !found->segment.holds(address)) return {};
    if (!std::exchange(found->was_sought, true)) found->module = find_module(*found);
    return *found;
  }

  // A debuginfod failure only loses this library's frames. Had it been the program, check_program would have
  // thrown.
  Module* find_module(const Mapping& mapping) try {
    return modules_->find(mapping.segment.build_id);
  } catch (const Error& error) {
    if (error.message().diagnostic != diag::debuginfod_error) throw;
    lost_.set_failure(mapping.index, error.message().cause);
    return nullptr;
  }

  const Dump* dump_;
  Modules* modules_;
  std::vector<Mapping> mappings_;
  Mapping last_;
  std::vector<UnfoundFrame> unfound_;
  LostFrames lost_;
};

// Throws an Error if the dump's program is not found. It only warns if the user named one of the dump's
// libraries; a library that merely turns up in a search does not count.
void StackCache::check_program(const Dump& dump, std::span<const Dump> all, std::vector<Message>& warnings) {
  if (!dump.segments.empty() && modules_->find(dump.segments.front().build_id) != nullptr) return;
  const BinaryFinder& finder = modules_->finder();
  const auto is_named = [&](const Segment& segment) {
    return !segment.build_id.empty() && finder.was_named(segment.build_id);
  };
  if (std::ranges::any_of(dump.segments, is_named)) {
    warnings.push_back(
        Message(diag::program_not_found,
                "the program, with build id {}, was not found, so the stacks have only libraries' frames",
                to_hex(dump.segments.front().build_id)));
    return;
  }
  std::vector<std::string_view> build_ids;
  for (const Dump& each : all) {
    for (const Segment& segment : each.segments) build_ids.push_back(segment.build_id);
  }
  const bool has_no_id = !build_ids.empty() && build_ids.front().empty();
  const Diagnostic kind = has_no_id ? diag::no_build_id : diag::profiled_binary_not_found;
  // The first wording is llvm-profdata's, because scripts look for it.
  const std::string search = finder.describe_search();
  Message message =
      search.empty()
          ? Message(kind,
                    "Path to profiled binary is empty, expected binary with one of the following build ids:")
          : Message(
                kind,
                "the profiled binary was not found: {}expected binary with one of the following build ids:",
                search);
  if (!finder.named_paths().empty())
    message = std::move(message).about(finder.named_paths().front()).in_part("named binary");
  throw Error(BinaryFinder::with_ids(std::move(message), build_ids));
}

Stack StackCache::frames_of(size_t index) const {
  Stack stack;
  for (const InlineStack* address : (*this)[index])
    stack.insert(stack.end(), address->frames.begin(), address->frames.end());
  return stack;
}

u32 StackCache::find_or_learn(const RawContext& context, AddressSpace& space) {
  key_.clear();
  space.for_each_address(context, [&](const Module& module, u64 address, bool is_innermost) {
    key_.push_back((is_innermost ? innermost_bit : 0) | u64{module.number()} << address_bits | address);
  });
  if (const auto found = indexes_.find(key_); found != indexes_.end()) return found->second;

  Known known;
  size_t depth = 0;
  space.for_each_address(context, [&](Module& module, u64 address, bool is_innermost) {
    const InlineStack& inline_stack = module.inline_stack_at(address);
    ++depth;
    if (inline_stack.is_lost && !is_innermost) known.lost.push_back(&module);
    if (!inline_stack.names.empty() && inline_stack.names.back() == "main") known.main_depth = depth;
    if (!inline_stack.frames.empty()) known.inline_stacks.push_back(&inline_stack);
    // A compiler-generated function has no declaration line either, so thin debug info is reported only if
    // the functions inlined at the address lack one too.
    if (inline_stack.lacks_decl_lines && inline_stack.frames.size() > 1)
      known.module_without_decl_lines = &module;
  });
  memory_ += 2 * (sizeof(Known) + sizeof(std::vector<u64>) + key_.size() * sizeof(u64));
  stacks_.push_back(std::move(known));
  return indexes_[key_] = static_cast<u32>(stacks_.size() - 1);
}

std::vector<ResolvedContext> StackCache::read(std::span<const Dump> dumps, std::vector<Message>& warnings) {
  std::vector<ResolvedContext> seen;
  const Module* module_without_decl_lines = nullptr;
  for (const Dump& dump : dumps) {
    if (dump.contexts.empty()) continue;
    check_program(dump, dumps, warnings);
    AddressSpace space(dump, *modules_);
    // A dump with a few new stacks probably has many.
    constexpr size_t few = 64;
    size_t resolves_at = stacks_.empty() ? 0 : stacks_.size() + few;
    for (const RawContext& context : dump.contexts) {
      if (stacks_.size() >= resolves_at) {
        space.resolve_in_parallel({&context, std::to_address(dump.contexts.end())});
        resolves_at = saturated;
      }
      const u32 index = find_or_learn(context, space);
      space.count_lost_frames(stacks_[index]);
      if (stacks_[index].module_without_decl_lines != nullptr)
        module_without_decl_lines = stacks_[index].module_without_decl_lines;
      if (!stacks_[index].inline_stacks.empty()) seen.push_back({index, &dump, &context});
    }
    space.warn(warnings);
  }
  if (seen.empty()) {
    throw Error(diag::no_frame_symbolised,
                "the debug info has no function for any address in the dump's stacks");
  }
  const auto has_lines = [&](const ResolvedContext& context) {
    return !std::ranges::all_of(stacks_[context.stack].inline_stacks, &InlineStack::lacks_decl_lines);
  };
  if (module_without_decl_lines != nullptr || std::ranges::none_of(seen, has_lines)) {
    warnings.push_back(Message(
        diag::thin_debug_info, "the debug info of {} is too thin: a compiler will not match these stacks",
        module_without_decl_lines != nullptr ? module_without_decl_lines->path() : "the program"));
  }
  return seen;
}

}  // namespace profuse::memprof
