// BOLT's YAML profile, which `llvm-bolt -w` and perf2bolt write: one document, with counts by basic block.
//
//   header:             profile-version (1), binary-name, binary-build-id, profile-flags, profile-origin,
//                       profile-events, dfs-order, hash-func
//   functions:          name, fid, hash, exec, extern, nblocks, blocks, inline_tree
//     blocks:           bid, insns, hash, exec, events, calls, succ, probes
//       calls:          off, fid, disc, cnt, mis, pp, ppn, ind
//       succ:           bid, cnt, mis
//     inline_tree:      g (index in gs; if absent, the previous node's, or 0 in the first), p, cs
//   pseudo_probe_desc:  gs (GUIDs), gh (for each, an index in hs), hs (hashes)
//
// Keys at their default are left out. LLVM 19 wrote probes as a block's pseudo_probes and a function's guid
// and pseudo_probe_desc_hash. LLVM 20 and 21 use different keys inside a probe than LLVM 22 does.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/error.h"

namespace profuse::bolt {

struct Call {
  u32 offset = 0;  // within the block
  u32 callee = 0;
  u32 entry_point = 0;
  u32 probe = 0;
  u32 probe_node = 0;
  bool is_indirect = false;
  u64 count = 0;
  u64 mispredicted = 0;
};

struct Successor {
  u32 block = 0;
  u64 count = 0;
  u64 mispredicted = 0;
};

struct Block {
  u32 id = 0;
  u32 instructions = 0;
  u64 hash = 0;
  u64 executions = 0;
  u64 events = 0;
  std::vector<Call> calls;
  std::vector<Successor> successors;
  std::string probes;     // the key and its value as canonical YAML text; probes hold no counts
  InputIndex origin = 0;  // the first input that had this block; for messages only
};

struct InlineNode {
  u64 guid = 0;  // as read, an index in the probe table; see resolve_inline_tree
  u32 parent_step = 0;
  u32 call_site = 0;

  friend auto operator<=>(const InlineNode&, const InlineNode&) = default;
};

struct Function {
  std::string name;
  u32 id = 0;
  u32 block_count = 0;
  u64 hash = 0;
  u64 executions = 0;
  u64 external_entries = 0;
  std::vector<Block> blocks;
  std::vector<InlineNode> inline_tree;
  u64 guid = 0;
  u64 probe_hash = 0;
  InputIndex origin = 0;
};

template <class Visit>
void for_each_count(Function& function, const Visit& visit) {
  visit(function.executions);
  visit(function.external_entries);
  for (Block& block : function.blocks) {
    visit(block.executions);
    visit(block.events);
    for (Call& call : block.calls) visit(call.count), visit(call.mispredicted);
    for (Successor& successor : block.successors) visit(successor.count), visit(successor.mispredicted);
  }
}

struct ProbeTable {
  std::vector<u64> guids;
  std::vector<u32> hash_indexes;
  std::vector<u64> hashes;

  friend bool operator==(const ProbeTable&, const ProbeTable&) = default;
};

struct YamlHeader {
  std::string binary_name;
  std::string build_id;
  std::string origin;
  std::string events;
  bool has_branches = false;
  bool has_samples = false;
  bool has_memory_events = false;
  bool is_dfs_order = true;
  bool uses_xxh3 = false;
};

struct YamlFunctions {
  std::vector<Function> functions;
  std::set<std::string> unknown_keys;
};

struct YamlProfile : YamlFunctions {
  YamlHeader header;
  ProbeTable probes;
  bool has_end_marker = false;
  u64 functions_line = 0;
};

bool looks_like_yaml(std::string_view bytes);

YamlProfile read_yaml(std::string_view text);

// A document split, by its indentation alone, into the text of each function and the rest.
struct YamlParts {
  std::string frame;  // a document with no functions
  u64 functions_line = 0;
  std::vector<std::string_view> functions;
};

// Splits a document without parsing it. Returns nothing unless the text is indented as YAML writers indent
// it. The caller must confirm the split: every part has to parse, and the frame's empty function list has to
// be at `functions_line`.
std::optional<YamlParts> split_yaml(std::string_view text);

// Reads consecutive items of the function list.
YamlFunctions read_yaml_functions(std::string_view text);

// Replaces the probe table index in each node of the function's inline tree with the GUID that it refers to.
void resolve_inline_tree(Function& function, const ProbeTable& table);

// Writes a document in three parts: head, functions and tail. `table` must have every GUID of the functions'
// inline trees.
class YamlWriter {
 public:
  explicit YamlWriter(const ProbeTable& table);

  [[nodiscard]] static std::string head(const YamlHeader& header);
  [[nodiscard]] std::string functions(std::span<const Function> functions) const;
  [[nodiscard]] std::string tail() const;

 private:
  void write_inline_tree(std::string& out, const std::vector<InlineNode>& tree) const;

  const ProbeTable* table_;
  std::vector<std::pair<u64, u32>> indexes_;  // by GUID
};

}  // namespace profuse::bolt
