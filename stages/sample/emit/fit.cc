#include "stages/sample/emit/fit.h"

#include <set>

#include "formats/common/text.h"
#include "formats/sample/binary.h"
#include "formats/sample/gcov.h"
#include "stages/sample/emit/edits.h"

namespace profuse::diag {
constexpr Diagnostic shared_base_name{
    "shared-base-name", "if they are one file, built in two directories, use --path-prefix-map=OLD=NEW"};
constexpr Diagnostic partly_known_source_file{
    "partly-known-source-file", "write the inputs that have files as version 2 first, and merge that"};
constexpr Diagnostic name_in_several_files{"name-in-several-files"};
constexpr Diagnostic hashed_names_unwritable{
    "hashed-names-unwritable", "write --extbinary, or also merge a profile that has their names"};
constexpr Diagnostic hashed_names_in_text{
    "hashed-names-in-text",
    "profuse reads those back, but clang does not: convert the text to --extbinary for it"};
constexpr Diagnostic probes_unwritable{"probes-unwritable", "write --extbinary or --text"};
constexpr Diagnostic contexts_unwritable{
    "contexts-unwritable", "write --extbinary or --text, or pass --convert-sample-profile-layout"};
constexpr Diagnostic wide_discriminators_dropped{"wide-discriminators-dropped",
                                                 "--discriminators=fold keeps their counts", Topic::loss};
constexpr Diagnostic flow_sensitive_mark_dropped{"flow-sensitive-mark-dropped",
                                                 "give --profile-isfs to whatever reads it", Topic::loss};
}  // namespace profuse::diag

namespace profuse::sample {
namespace {

void report_loss(Encoding encoding, const char* what, const std::string& amount, Diagnostics& diagnostics,
                 const Diagnostic& kind = diag::not_in_output_format) {
  diagnostics.warn(
      Message(kind, "{} holds no {}: dropped {}", name_of(encoding), what, amount).in_part(what));
}

template <class IsWide>
u64 drop_where(Profile& profile, const IsWide& is_wide) {
  return edit_each(profile, [&](Function& function) {
    u64 dropped = 0;
    for_each_body(function, [&](Body& body) {
      std::erase_if(body.counts, [&](const Count& count) {
        dropped += is_wide(count.location) && count.kind == Kind::position ? 1 : 0;
        return is_wide(count.location);
      });
      dropped += std::erase_if(body.callees, [&](const Body& callee) { return is_wide(callee.call_site); });
    });
    return dropped;
  });
}

void drop_wide_locations(Encoding encoding, Profile& profile, Diagnostics& diagnostics) {
  // LLVM reads a large line from text if a discriminator follows it.
  const auto has_wide_line = [&](Location at) {
    return line_of(at) > (is_gcov(encoding) ? gcov::largest_field : binary::largest_line) &&
           (encoding != Encoding::text || discriminator_of(at) == 0);
  };
  if (const u64 dropped = drop_where(profile, has_wide_line))
    report_loss(encoding, "line above 65535", plural(dropped, "location"), diagnostics);
  if (!is_gcov(encoding)) return;
  if (const u64 dropped =
          drop_where(profile, [](Location at) { return discriminator_of(at) > gcov::largest_field; })) {
    report_loss(encoding, "discriminator above 65535", plural(dropped, "location"), diagnostics,
                diag::wide_discriminators_dropped);
  }
}

// GCC 16 tells source files apart by their base names alone.
void check_base_names(const Profile& profile, Diagnostics& diagnostics) {
  std::map<std::string_view, std::set<std::string_view>> paths_by_base_name;
  const SymbolTable table(profile, parallel_for);
  for (const Symbol* symbol : table.symbols()) {
    paths_by_base_name[symbol->file.substr(symbol->file.rfind('/') + 1)].insert(symbol->file);
  }
  for (const auto& [base_name, paths] : paths_by_base_name) {
    if (paths.size() < 2) continue;
    diagnostics.warn(
        Message(diag::shared_base_name,
                "the source files {} and {} share a base name, so GCC 16 loses the profile of one",
                *paths.begin(), *std::next(paths.begin())));
  }
}

// GCC 16 adds up the functions of one name, and gives the sum to the last of their files.
void check_shared_names(const Profile& profile, Diagnostics& diagnostics) {
  std::map<std::string_view, std::set<std::string_view>> files_by_name;
  for (const Function& function : profile.functions)
    files_by_name[function.symbol->name].insert(function.symbol->file);
  for (const auto& [name, files] : files_by_name) {
    if (files.size() < 2) continue;
    if (files.begin()->empty()) {
      diagnostics.warn_once(
          Message(diag::partly_known_source_file,
                  "{} has a source file in only some inputs, so it is written twice, and GCC 16 loses some "
                  "of its profile",
                  name));
    } else {
      diagnostics.detail(
          Message(diag::name_in_several_files,
                  "{} is in several source files, and GCC 16 uses its profile only for the last", name));
    }
  }
}

void check_hashed_names(Encoding encoding, Profile& profile, Diagnostics& diagnostics) {
  if ((profile.traits & trait::hashed_names) == 0) return;
  const u64 hashed = edit_each(profile, [](Function& function) {
    u64 found = 0;
    for_each_symbol(function, [&](const Symbol* symbol) { found += symbol->is_hashed() ? 1 : 0; });
    return found;
  });
  if (hashed == 0) profile.traits &= ~trait::hashed_names;
  if (hashed == 0 || encoding == Encoding::extbinary) return;
  if (encoding != Encoding::text) {
    throw Error(diag::hashed_names_unwritable,
                "some functions are known only by the MD5 of their names, which {} cannot hold",
                name_of(encoding));
  }
  diagnostics.warn(
      Message(diag::hashed_names_in_text,
              "some functions are known only by the MD5 of their names, and are written as numbers"));
}

void drop_extensions(Encoding encoding, Profile& profile, bool keeps_vtables, Diagnostics& diagnostics) {
  const bool is_plain = encoding != Encoding::text && encoding != Encoding::extbinary;
  const auto sum_over_bodies = [&](const auto& edit) {
    return edit_each(profile, [&](Function& function) {
      u64 sum = 0;
      for_each_body(function, [&](Body& body) { sum += edit(body); });
      return sum;
    });
  };
  if (is_plain || (encoding == Encoding::extbinary && !keeps_vtables)) {
    const u64 dropped = sum_over_bodies([](Body& body) {
      return std::erase_if(body.counts, [](const Count& count) { return count.kind == Kind::vtable; });
    });
    if (dropped > 0 && keeps_vtables) report_loss(encoding, "vtables", plural(dropped, "count"), diagnostics);
  }
  if (const u64 dropped = is_plain ? sum_over_bodies([](Body& body) {
        return std::exchange(body.attributes, 0) != 0 ? 1 : 0;
      })
                                   : 0) {
    report_loss(encoding, "attributes", fmt::format("those of {}", plural(dropped, "function")), diagnostics);
  }
  if (encoding == Encoding::extbinary) return;
  if (!profile.symbol_list.empty())
    report_loss(encoding, "symbol list", plural(profile.symbol_list.size(), "name"), diagnostics);
  if ((profile.traits & trait::flow_sensitive) != 0) {
    report_loss(encoding, "mark of flow-sensitive discriminators", "the mark", diagnostics,
                diag::flow_sensitive_mark_dropped);
  }
}

}  // namespace

void drop_files_and_timestamps(Profile& profile, Encoding encoding, SymbolPool& pool,
                               Diagnostics& diagnostics) {
  const u64 timestamps = edit_each(
      profile, [](Function& function) { return std::exchange(function.timestamp, 0) != 0 ? 1 : 0; });
  const auto without_file = [](const Symbol& symbol) {
    return Symbol{.name = symbol.name, .hash = symbol.hash};
  };
  const u64 files = pool.has_files() ? rename_all(profile, pool, without_file) : 0;
  if (files > 0) {
    diagnostics.warn(Message(diag::not_in_output_format,
                             "{} holds no file names: dropped those of {}, and added up any of one name",
                             name_of(encoding), plural(files, "symbol")));
  }
  if (timestamps > 0) {
    diagnostics.warn(Message(diag::not_in_output_format, "{} holds no timestamps: dropped {}",
                             name_of(encoding), timestamps));
  }
}

void fit_to(Encoding encoding, Profile& profile, bool keeps_vtables, Diagnostics& diagnostics) {
  if (encoding != Encoding::text && encoding != Encoding::extbinary) {
    if ((profile.traits & trait::probes) != 0) {
      throw Error(diag::probes_unwritable, "a probe-based profile cannot be written as {}",
                  name_of(encoding));
    }
    if ((profile.traits & trait::contexts) != 0) {
      throw Error(diag::contexts_unwritable, "a context-sensitive profile cannot be written as {}",
                  name_of(encoding));
    }
  }
  check_hashed_names(encoding, profile, diagnostics);
  drop_extensions(encoding, profile, keeps_vtables, diagnostics);
  drop_wide_locations(encoding, profile, diagnostics);
  if (encoding != Encoding::gcov_3) return;
  check_base_names(profile, diagnostics);
  check_shared_names(profile, diagnostics);
}

}  // namespace profuse::sample
