#include "formats/sample/text.h"
#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "pipeline/cli/drop_in/layouts/parts.h"
#include "pipeline/cli/json.h"

namespace profuse::cli {
namespace {

Json at_location(sample::Location location, Json samples) {
  Json json = {{"line", sample::line_of(location)}};
  if (sample::discriminator_of(location) != 0) json["discriminator"] = sample::discriminator_of(location);
  json["samples"] = std::move(samples);
  return json;
}

// Only a function has a head count.
Json json_of(const sample::Body& body, std::optional<u64> head) {
  Json json = {{"name", sample::text::spell(*body.symbol)}, {"total", body.total.value}};
  if (head) json["head"] = *head;
  for_each_site(body, [&](const sample::Site& site) {
    if (site.position == nullptr) return;
    Json& line = json["body"].emplace_back(at_location(site.position->location, site.position->sum.value));
    for (const sample::Count& target : site.targets)
      line["calls"].push_back(
          {{"function", sample::text::spell(*target.symbol)}, {"samples", target.sum.value}});
  });
  for (const sample::Body& callee : body.callees)
    json["callsites"].push_back(at_location(callee.call_site, Json::array({json_of(callee, std::nullopt)})));
  return json;
}

}  // namespace

// Each function is printed as an array of one, so that it is indented as an item, and the brackets are cut.
LazyPieces list_samples_as_json(const sample::Profile& profile) {
  constexpr size_t functions_in_a_piece = 64;
  const auto put_function = [&profile](std::string& out, size_t i) {
    const sample::Function& function = profile.functions[i];
    const std::string text = to_text(Json::array({json_of(function, function.head.value)}));
    (out += i > 0 ? "," : "").append(text, 1, text.size() - std::string_view("[\n]\n").size());
  };
  return framed("[", in_batches(profile.functions.size(), functions_in_a_piece, put_function),
                profile.functions.empty() ? "]\n" : "\n]\n");
}

}  // namespace profuse::cli
