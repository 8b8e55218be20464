#include "stages/emit/sample_gcov.h"

#include <set>

#include "formats/common/text.h"
#include "formats/sample/gcov.h"
#include "formats/sample/survey.h"
#include "stages/emit/sample_edits.h"

namespace profuse::sample {
namespace {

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

}  // namespace

void drop_files_and_timestamps(Profile& profile, Encoding encoding, SymbolPool& pool, Findings& findings) {
  const u64 timestamps =
      edit_each(profile, [](Function& function) { return std::exchange(function.timestamp, 0) != 0 ? 1 : 0; });
  const u64 files = rename_all(profile, pool, [](Symbol symbol) {
    symbol.file = {};
    return symbol;
  });
  if (files > 0) {
    findings.warn(Message("{} holds no file names: dropped those of {}, and added up any of one name",
                          name_of(encoding), plural(files, "symbol")).about(Topic::loss));
  }
  if (timestamps > 0) {
    findings.warn(Message("{} holds no timestamps: dropped {}", name_of(encoding), timestamps).about(Topic::loss));
  }
}

void drop_wide_locations(Profile& profile, Findings& findings) {
  if (const u64 dropped = drop_where(profile, [](Location at) { return line_of(at) > gcov::largest_field; })) {
    findings.warn(Message("GCC's profiles hold no line above 65535: dropped {}", plural(dropped, "location")).about(Topic::loss));
  }
  if (const u64 dropped = drop_where(profile, [](Location at) { return discriminator_of(at) > gcov::largest_field; })) {
    findings.warn(Message("GCC's profiles hold no discriminator above 65535: dropped {}", plural(dropped, "location"))
                      .with_cure("--discriminators=fold keeps their counts").about(Topic::loss));
  }
}

void check_base_names(const Profile& profile, Findings& findings) {
  std::map<std::string_view, std::set<std::string_view>> paths_by_base_name;
  const SymbolTable table(profile, side_by_side);
  for (const Symbol* symbol : table.symbols()) {
    paths_by_base_name[symbol->file.substr(symbol->file.rfind('/') + 1)].insert(symbol->file);
  }
  for (const auto& [base_name, paths] : paths_by_base_name) {
    if (paths.size() < 2) continue;
    findings.warn(Message("the source files {} and {} share a base name, so GCC 16 loses the profile of one",
                          *paths.begin(), *std::next(paths.begin()))
                      .with_cure("if they are one file, built in two directories, use --path-prefix-map=OLD=NEW"));
  }
}

}  // namespace profuse::sample
