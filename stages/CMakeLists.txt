file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(profuse_stages STATIC ${sources})
target_link_libraries(profuse_stages
  PUBLIC profuse_formats TBB::tbb
  PRIVATE Boost::iostreams PkgConfig::zstd)

# The kernels rely on the vectoriser, whatever the build type.
set_source_files_properties(common/kernels.cc PROPERTIES COMPILE_OPTIONS -O3)
