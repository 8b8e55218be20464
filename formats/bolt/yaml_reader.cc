#include "formats/common/yaml_reader.h"

#include <algorithm>

#include "formats/bolt/yaml.h"
#include "formats/common/text.h"

namespace profuse::bolt {
namespace {

using yaml::optional;
using yaml::required;

template <class Number>
auto numbers_into(yaml::Reader& in, std::vector<Number>& numbers) {
  return [&] { in.list([&] { in.read(numbers.emplace_back()); }); };
}

std::string read_probe_value(yaml::Reader& in, bool is_guid) {
  if (!in.at_list()) return is_guid ? fmt::format("0x{:X}", in.number()) : std::to_string(in.number());
  std::string numbers;
  in.list([&] { numbers += fmt::format("{}{}", numbers.empty() ? "" : ", ", in.number()); });
  return "[ " + numbers + " ]";
}

// Returns a block's probes as YAML text. The keys of a probe and their defaults differ between releases of
// BOLT, so they are passed through as written.
std::string read_probes(yaml::Reader& in, std::string_view label) {
  static const std::set<std::string_view> keys = {"blk", "blx", "call", "guid", "icall", "id", "ids", "type"};
  std::string probes;
  in.list([&] {
    std::string fields;
    in.each_key([&](const std::string& key) {
      if (!keys.contains(key)) throw malformed(in.place(), "a probe has the unknown key '{}'", excerpt(key));
      fields += fmt::format("{}{}: {}", fields.empty() ? "" : ", ", key, read_probe_value(in, key == "guid"));
    });
    probes += fmt::format("{}{{ {} }}", probes.empty() ? "" : ", ", fields);
  });
  return probes.empty() ? "" : fmt::format("{:<17}[ {} ]", label, probes);
}

void read_call(yaml::Reader& in, Call& call) {
  in.map(required("off", call.offset), required("fid", call.callee), required("cnt", call.count),
         optional("mis", call.mispredicted), optional("disc", call.entry_point), optional("pp", call.probe),
         optional("ppn", call.probe_node), optional("ind", call.is_indirect));
}

void read_successor(yaml::Reader& in, Successor& successor) {
  in.map(required("bid", successor.block), required("cnt", successor.count),
         optional("mis", successor.mispredicted));
}

void read_block(yaml::Reader& in, Block& block) {
  in.map(required("bid", block.id), required("insns", block.instructions), optional("hash", block.hash),
         optional("exec", block.executions), optional("events", block.events),
         optional("calls", [&] { in.list([&] { read_call(in, block.calls.emplace_back()); }); }),
         optional("succ", [&] { in.list([&] { read_successor(in, block.successors.emplace_back()); }); }),
         optional("probes", [&] { block.probes = read_probes(in, "probes:"); }),
         optional("pseudo_probes", [&] { block.probes = read_probes(in, "pseudo_probes:"); }));
}

void read_inline_tree(yaml::Reader& in, std::vector<InlineNode>& tree) {
  u32 index = 0;
  in.list([&] {
    InlineNode& node = tree.emplace_back();
    in.map(optional("g", index), optional("p", node.parent_step), optional("cs", node.call_site));
    node.guid = index;
  });
}

void read_function(yaml::Reader& in, Function& function) {
  // nblocks may come after the blocks, so the highest block id is checked at the end.
  std::optional<u32> furthest;
  Place furthest_place;
  const auto block = [&] {
    const Place place = in.place();
    Block& read = function.blocks.emplace_back();
    read_block(in, read);
    u32 last = read.id;
    for (const Successor& successor : read.successors) last = std::max(last, successor.block);
    if (last > furthest) std::tie(furthest, furthest_place) = std::pair(last, place);
  };
  in.map(required("name", function.name), required("fid", function.id), required("hash", function.hash),
         required("exec", function.executions), optional("extern", function.external_entries),
         required("nblocks", function.block_count), optional("blocks", [&] { in.list(block); }),
         optional("inline_tree", [&] { read_inline_tree(in, function.inline_tree); }),
         optional("guid", function.guid), optional("pseudo_probe_desc_hash", function.probe_hash));
  if (furthest && *furthest >= function.block_count) {
    throw malformed(furthest_place, "{}: bid {} is not below nblocks, which is {}", function.name, *furthest,
                    function.block_count);
  }
}

void read_functions(yaml::Reader& in, std::vector<Function>& functions) {
  in.list([&] { read_function(in, functions.emplace_back()); });
}

void read_flags(yaml::Reader& in, YamlHeader& header) {
  const Place place = in.place();
  in.list([&] {
    const std::string flag = in.text();
    const bool is_branches = flag == "lbr" || flag == "brstack";
    header.has_branches |= is_branches;
    header.has_samples |= flag == "sample";
    header.has_memory_events |= flag == "memevent";
    if (!is_branches && flag != "sample" && flag != "memevent") {
      throw malformed(place, "the profile flag '{}' is none of lbr, brstack, sample and memevent",
                      excerpt(flag));
    }
  });
  if (header.has_branches && header.has_samples)
    throw malformed(place, "the profile is flagged both lbr and sample");
}

void read_header(yaml::Reader& in, YamlHeader& header) {
  const auto version = [&] {
    const Place place = in.place();
    if (const u64 number = in.number(); number != 1) {
      throw Error(diag::unknown_version, place,
                  "unknown BOLT YAML profile version {}; profuse reads version 1", number);
    }
  };
  const auto hash_function = [&] {
    const Place place = in.place();
    const std::string name = in.text();
    header.uses_xxh3 = name == "xxh3";
    if (!header.uses_xxh3 && name != "std-hash") {
      throw malformed(place, "the hash function '{}' is neither std-hash nor xxh3", excerpt(name));
    }
  };
  in.map(required("profile-version", version), required("binary-name", header.binary_name),
         optional("binary-build-id", header.build_id),
         required("profile-flags", [&] { read_flags(in, header); }),
         optional("profile-origin", header.origin), optional("profile-events", header.events),
         optional("dfs-order", header.is_dfs_order), optional("hash-func", hash_function));
}

void read_probe_table(yaml::Reader& in, ProbeTable& table) {
  const Place place = in.place();
  in.map(required("gs", numbers_into(in, table.guids)), required("gh", numbers_into(in, table.hash_indexes)),
         required("hs", numbers_into(in, table.hashes)));
  if (table.hash_indexes.size() != table.guids.size() ||
      std::ranges::any_of(table.hash_indexes, [&](u32 index) { return index >= table.hashes.size(); })) {
    throw malformed(place, "gh must have an index into hs for each GUID in gs");
  }
}

bool is_blank_or_comment(std::string_view line) {
  line = trim(line);
  return line.empty() || line.front() == '#';
}

}  // namespace

bool looks_like_yaml(std::string_view bytes) {
  const std::string_view text = trim(without_utf8_mark(bytes));
  const std::string_view first = yaml::first_content_line(text);
  return text.starts_with("---") || first.starts_with("header:") || first.starts_with("functions:");
}

YamlProfile read_yaml(std::string_view text) {
  YamlProfile profile;
  yaml::Reader in(text);
  const auto functions = [&] {
    profile.functions_line = in.place().number;
    read_functions(in, profile.functions);
  };
  in.map(required("header", [&] { read_header(in, profile.header); }), required("functions", functions),
         optional("pseudo_probe_desc", [&] { read_probe_table(in, profile.probes); }));
  profile.has_end_marker = in.finish();
  profile.unknown_keys = std::move(in.unknown_keys);
  return profile;
}

std::optional<YamlParts> split_yaml(std::string_view text) {
  YamlParts parts;
  std::string_view rest = text;
  do {
    if (rest.empty()) return std::nullopt;
    ++parts.functions_line;
  } while (trim_end(take_line(rest)) != "functions:");
  parts.frame = text.substr(0, text.size() - rest.size());

  std::string_view item_start;  // the first item's indentation and dash
  const char* start = nullptr;
  const auto end_item = [&] {
    if (start != nullptr) parts.functions.emplace_back(start, static_cast<size_t>(rest.data() - start));
    start = rest.data();
  };
  for (std::string_view next = rest; !next.empty(); rest = next) {
    const std::string_view line = take_line(next);
    const size_t indent = line.find_first_not_of(' ');
    if (!item_start.empty() && indent + 2 > item_start.size()) continue;
    if (is_blank_or_comment(line)) continue;
    if (item_start.empty() && line.substr(indent).starts_with("- ")) item_start = line.substr(0, indent + 2);
    if (item_start.empty() || !line.starts_with(item_start)) {
      if (indent > 0) return std::nullopt;
      break;
    }
    end_item();
  }
  end_item();
  parts.frame += rest;
  return parts;
}

YamlFunctions read_yaml_functions(std::string_view text) {
  YamlFunctions read;
  yaml::Reader in(text);
  read_functions(in, read.functions);
  in.finish();
  read.unknown_keys = std::move(in.unknown_keys);
  return read;
}

void resolve_inline_tree(Function& function, const ProbeTable& table) {
  for (InlineNode& node : function.inline_tree) {
    if (node.guid >= table.guids.size()) {
      throw malformed({}, "{}: its inline_tree refers to GUID {}, but pseudo_probe_desc has {}",
                      function.name, node.guid, table.guids.size());
    }
    node.guid = table.guids[node.guid];
  }
}

}  // namespace profuse::bolt
