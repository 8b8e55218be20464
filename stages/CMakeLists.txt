file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(profuse_stages STATIC ${sources})
profuse_speed_up_build(profuse_stages)
profuse_uses_gzip_filter(write/compress.cc)
target_link_libraries(profuse_stages
  PUBLIC profuse_formats TBB::tbb
  PRIVATE Boost::iostreams PkgConfig::archive PkgConfig::deflate PkgConfig::isal PkgConfig::zstd "${iberty}" ${CMAKE_DL_LIBS})
target_include_directories(profuse_stages SYSTEM PRIVATE ${debuginfod_INCLUDE_DIRS} "${iberty_headers}")

# The kernels rely on the vectoriser, whatever the build type.
set_source_files_properties(common/kernels.cc PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
