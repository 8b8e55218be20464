#include "pipeline/cli/show_command.h"

#include <cstdlib>

#include "formats/common/text.h"
#include "pipeline/cli/common_options.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/coverage_listing.h"
#include "pipeline/cli/drop_in/listing.h"
#include "pipeline/cli/json.h"
#include "pipeline/cli/show_store.h"
#include "stages/inspect/comparison.h"
#include "stages/read/store_layout.h"
#include "stages/write/output.h"

namespace profuse::cli {
namespace {

Help show_help() {
  return {
      .name = "show",
      .synopses = {"[options] FILE"},
      .description =
          "Describes a profile of any family: what it is, which compilers read it, its totals, and its "
          "hottest functions or least covered files. FILE may be ARCHIVE:MEMBER. For a store, it lists the"
          " days, files and builds, or with an option such as --topn describes their sum.",
      .examples = {{"List the 20 hottest functions, by their names in the source",
                    "profuse show --demangle --topn=20 app.profdata"}}};
}

std::string as_json(const Inspected& file, const InspectRequest& request) {
  const Inspection& contents = file.contents;
  Json json = {{"schema_version", 1},
               {"path", file.path},
               {"format", file.format},
               {"read_by", file.readers},
               {"unit", contents.unit},
               {"functions", contents.functions.size()},
               {"total_count", total_of(contents)},
               {"totals", Json::object()},
               {"binary_ids", in_hex(contents.binary_ids)},
               {"hottest", Json::array()},
               {"details", Json::array()},
               {"other_parts", Json::object()}};
  for (const Inspection& other : contents.others) {
    json["other_parts"][std::string(other.part.key)] = {{"functions", other.functions.size()},
                                                        {"total_count", total_of(other)}};
  }
  for (const auto& [name, total] : contents.totals) json["totals"][std::string(name)] = total;
  for (size_t rank = 0; const FunctionDigest& function : contents.functions) {
    if (rank++ < request.rows(contents.functions.size()))
      json["hottest"].push_back({{"name", request.spell(function.name)}, {"count", function.total}});
    if (function.detail.empty()) continue;
    json["details"].push_back(
        {{"name", request.spell(function.name)}, {"count", function.total}, {"text", function.detail}});
  }
  if (contents.coverage) json["coverage"] = coverage_as_json(*contents.coverage, request);
  return to_text(json);
}

std::string counts_as_text(const Inspection& contents, const InspectRequest& request) {
  std::string out;
  const auto row = [&](std::string_view label, const auto& value) {
    out += labelled(label, fmt::to_string(value));
  };
  const u64 total = total_of(contents);
  row("Counts", contents.unit);
  // llvm-profdata's summary, which comes before this one, counts each record as a function.
  if (contents.description.has_value() && contents.records != contents.functions.size()) {
    row("Functions", fmt::format("{} by name, in the {} records counted above", contents.functions.size(),
                                 contents.records));
  } else {
    row("Functions", contents.functions.size());
  }
  row("Sum of counts", total);
  for (const auto& [name, value] : contents.totals) row(name, value);
  for (const std::string& id : contents.binary_ids) row("Binary id", to_hex(id));
  if (total > 0) out += "\nHottest functions:\n";
  for (const FunctionDigest& function :
       std::span(contents.functions).first(request.rows(contents.functions.size()))) {
    if (function.total == 0) break;
    out += fmt::format("  {:>{}}  {:5.1f}%  {}\n", function.total,
                       fmt::formatted_size("{}", contents.functions.front().total),
                       100 * static_cast<double>(function.total) / static_cast<double>(total),
                       escape_controls(request.spell(function.name)));
  }
  return out;
}

std::string as_text(const Inspected& file, const InspectRequest& request) {
  const Inspection& contents = file.contents;
  std::string out = labelled("Format", file.format) + labelled("Read by", file.readers);
  out +=
      contents.coverage ? coverage_as_text(*contents.coverage, request) : counts_as_text(contents, request);
  for (const FunctionDigest& function : contents.functions) {
    if (!function.detail.empty())
      out += fmt::format("\n{}:\n{}", escape_controls(request.spell(function.name)), function.detail);
  }
  return out;
}

bool asks_about_counts(const OptionParser& table) {
  return std::ranges::any_of(table.given(), [](const GivenOption& given) {
    return !given.families.empty() || given.name == "function" || given.name == "all-functions" ||
           given.name == "topn";
  });
}

}  // namespace

void declare_show_options(OptionParser& table, ShowRequest& request) {
  InspectOptions& functions = request.options.inspect;
  OptionGroup group = table.group("Functions in detail", ActsOn::job);
  group.value(
      "function", "TEXT", [&](Text text) { functions.function = text; },
      "list the functions whose names contain TEXT");
  group.flag("all-functions", functions.all_functions, "list every function");
  declare_inspection_options(table, request, Command::show);
  declare_listing_options(table, request.listing);
  table.mark_common({{"function", "list the functions whose names contain TEXT"},
                     {"all-functions", "list every function"},
                     {"counts", "list each function's counts"}});
  table.after_parsing.emplace_back([&] {
    request.has_listing_option =
        request.listing.is_alone_for_counters || request.listing.is_alone_for_samples;
    request.listing.is_alone_for_counters |=
        table.was_given("function") || table.was_given("all-functions") || functions.hottest > 0;
  });
}

std::optional<Arguments> parse_show_options(OptionParser& table, const Invocation& invocation) {
  return invocation.parse(table, show_help());
}

int show(const Arguments& named, ShowRequest& request, const OptionParser& table,
         const Invocation& invocation) {
  if (named.size() != 1) throw Error(diag::usage, "show takes one file, but {} are named", named.size());
  const std::string& path = named.front();
  guard_output(request, {{{path}}}, invocation.response_files, text_family_of(request.listing));
  if (store_layout::find_store(path) && !asks_about_counts(table)) {
    Output(request.output).commit({describe_store(path, request.as_json)});
    return EXIT_SUCCESS;
  }
  if (!request.as_json) ask_for_listing(request.listing, request.options);
  warn_of_foreign_options(table, request.options);
  const std::optional<Inspected> file = inspect(path, request.options);
  if (!file) return EXIT_FAILURE;
  const Inspection& contents = file->contents;
  // Other foreign options are only warnings, but a check must not pass for being ignored.
  const auto is_minimum = [](const GivenOption& given) { return given.name.starts_with("fail-under-"); };
  if (!contents.coverage && std::ranges::any_of(table.given(), is_minimum))
    throw Error(diag::usage, "{}: this has no coverage of source files to check against a minimum", path);
  if (request.listing.as_text_profile && !is_of_counters(contents)) guard_output(request, {}, {});
  print_pieces(request, [&] {
    if (request.as_json) return one_piece(as_json(*file, request));
    if (!contents.description.has_value())
      return one_piece(request.listing.covered ? "" : as_text(*file, request));
    LazyPieces listing = listing_of(contents, request.options, request.listing);
    if (!has_own_text_too(contents, request.options)) return listing;
    return one_piece(joined(make_all(listing)) + '\n' + as_text(*file, request));
  });
  for (const Message& shortfall : contents.shortfalls) print_error(shortfall);
  return contents.shortfalls.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

int show_command(const Invocation& invocation) {
  ShowRequest request{{invocation.defaults}};
  OptionParser table;
  declare_show_options(table, request);
  const std::optional<Arguments> named = parse_show_options(table, invocation);
  if (!named) return EXIT_SUCCESS;
  if (request.as_json && request.has_listing_option)
    print_warning(
        Message(diag::option_ignored, "the options of llvm-profdata's listings do not act on --json"));
  return show(*named, request, table, invocation);
}

}  // namespace profuse::cli
