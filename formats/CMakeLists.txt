file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(profuse_formats STATIC ${sources})
target_include_directories(profuse_formats PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(profuse_formats
  PUBLIC absl::flat_hash_map absl::flat_hash_set fmt::fmt
  PRIVATE PkgConfig::deflate PkgConfig::dw PkgConfig::md PkgConfig::yaml)
