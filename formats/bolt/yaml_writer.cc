// Lays the document out as llvm-bolt does, so that the two can be compared line by line.
#include <algorithm>

#include <fmt/ranges.h>

#include "formats/bolt/yaml.h"
#include "formats/common/yaml_scalar.h"

namespace profuse::bolt {
namespace {

template <class... Args>
void put(std::string& out, fmt::format_string<Args...> format, Args&&... args) {
  fmt::format_to(std::back_inserter(out), format, std::forward<Args>(args)...);
}

template <class Number>
void put_unless_zero(std::string& out, fmt::format_string<Number&> format, Number number) {
  if (number != 0) put(out, format, number);
}

// Appends "LABEL[ item, item ]", unless there are no items.
template <class Item, class WriteItem>
void put_list(std::string& out, std::string_view label, const std::vector<Item>& items,
              const WriteItem& write_item) {
  if (items.empty()) return;
  (out += label) += "[ ";
  for (const Item& item : items) {
    if (&item != &items.front()) out += ", ";
    write_item(item);
  }
  out += " ]\n";
}

void write_call(std::string& out, const Call& call) {
  put(out, "{{ off: 0x{:X}, fid: {}", call.offset, call.callee);
  put_unless_zero(out, ", disc: {}", call.entry_point);
  put(out, ", cnt: {}", call.count);
  put_unless_zero(out, ", mis: {}", call.mispredicted);
  put_unless_zero(out, ", pp: {}", call.probe);
  put_unless_zero(out, ", ppn: {}", call.probe_node);
  out += call.is_indirect ? ", ind: true }" : " }";
}

void write_block(std::string& out, const Block& block) {
  put(out, "      - bid:             {}\n        insns:           {}\n", block.id, block.instructions);
  put_unless_zero(out, "        hash:            0x{:X}\n", block.hash);
  put_unless_zero(out, "        exec:            {}\n", block.executions);
  put_unless_zero(out, "        events:          {}\n", block.events);
  put_list(out, "        calls:           ", block.calls, [&](const Call& call) { write_call(out, call); });
  put_list(out, "        succ:            ", block.successors, [&](const Successor& successor) {
    put(out, "{{ bid: {}, cnt: {}", successor.block, successor.count);
    put_unless_zero(out, ", mis: {}", successor.mispredicted);
    out += " }";
  });
  if (!block.probes.empty()) put(out, "        {}\n", block.probes);
}

}  // namespace

YamlWriter::YamlWriter(const ProbeTable& table) : table_(&table) {
  for (u32 i = 0; i < table.guids.size(); ++i) indexes_.emplace_back(table.guids[i], i);
  std::ranges::sort(indexes_);
}

std::string YamlWriter::head(const YamlHeader& header) {
  std::vector<std::string_view> flags;
  if (header.has_branches) flags.emplace_back("lbr");
  if (header.has_samples) flags.emplace_back("sample");
  if (header.has_memory_events) flags.emplace_back("memevent");
  return fmt::format(
      "---\n"
      "header:\n"
      "  profile-version: 1\n"
      "  binary-name:     {}\n"
      "  binary-build-id: {}\n"
      "  profile-flags:   [ {} ]\n"
      "  profile-origin:  {}\n"
      "  profile-events:  {}\n"
      "  dfs-order:       {}\n"
      "{}"
      "functions:\n",
      yaml::quote(header.binary_name), yaml::quote(header.build_id), fmt::join(flags, ", "),
      yaml::quote(header.origin), yaml::quote(header.events), header.is_dfs_order,
      header.uses_xxh3 ? "  hash-func:       xxh3\n" : "");
}

std::string YamlWriter::functions(std::span<const Function> functions) const {
  std::string out;
  for (const Function& function : functions) {
    put(out, "  - name:            {}\n    fid:             {}\n", yaml::quote(function.name), function.id);
    put(out, "    hash:            0x{:X}\n    exec:            {}\n", function.hash, function.executions);
    put_unless_zero(out, "    extern:          {}\n", function.external_entries);
    put(out, "    nblocks:         {}\n", function.block_count);
    if (!function.blocks.empty()) out += "    blocks:\n";
    for (const Block& block : function.blocks) write_block(out, block);
    write_inline_tree(out, function.inline_tree);
    put_unless_zero(out, "    guid:            0x{:X}\n", function.guid);
    put_unless_zero(out, "    pseudo_probe_desc_hash: 0x{:X}\n", function.probe_hash);
  }
  return out;
}

void YamlWriter::write_inline_tree(std::string& out, const std::vector<InlineNode>& tree) const {
  u32 previous = 0;
  put_list(out, "    inline_tree:     ", tree, [&](const InlineNode& node) {
    const u32 index = std::ranges::lower_bound(indexes_, std::pair(node.guid, u32{0}))->second;
    std::string fields;
    if (index != std::exchange(previous, index)) put(fields, ", g: {}", index);
    put_unless_zero(fields, ", p: {}", node.parent_step);
    put_unless_zero(fields, ", cs: {}", node.call_site);
    put(out, "{{ {} }}", fields.erase(0, 2));
  });
}

std::string YamlWriter::tail() const {
  if (table_->guids.empty()) return "...\n";
  return fmt::format(
      "pseudo_probe_desc:\n"
      "  gs:              [ 0x{:X} ]\n"
      "  gh:              [ {} ]\n"
      "  hs:              [ 0x{:X} ]\n"
      "...\n",
      fmt::join(table_->guids, ", 0x"), fmt::join(table_->hash_indexes, ", "),
      fmt::join(table_->hashes, ", 0x"));
}

}  // namespace profuse::bolt
