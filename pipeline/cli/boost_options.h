// A table of options in the form with which Boost.Program_options looks names up and lays out the help.
#pragma once

#include <boost/program_options/options_description.hpp>

#include "stages/common/option_table.h"

namespace profuse::cli {

boost::program_options::options_description describe_to_boost(const OptionTable& table);

}  // namespace profuse::cli
