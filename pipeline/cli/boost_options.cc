#include "pipeline/cli/boost_options.h"

#include <boost/program_options/value_semantic.hpp>

#include "pipeline/cli/help.h"

namespace profuse::cli {

namespace po = boost::program_options;

po::options_description describe_to_boost(const OptionTable& table) {
  constexpr unsigned line_width = 81;  // Boost leaves the last column empty
  constexpr unsigned least_help_width = 48;
  po::options_description all(line_width, least_help_width);
  for (const auto& [title, options] : sections_of(table)) {
    po::options_description section(std::string(title), line_width, least_help_width);
    for (const Option* option : options) {
      auto* value = po::value<std::string>();
      section.add_options()(
          std::string(option->names).c_str(),
          option->kind == Option::Kind::flag ? value->zero_tokens() : value->value_name(option->value_name),
          option->help);
    }
    all.add(section);
  }
  return all;
}

}  // namespace profuse::cli
