file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cc$")
add_library(profuse_pipeline STATIC ${sources})
target_link_libraries(profuse_pipeline PUBLIC profuse_stages Boost::program_options)

add_executable(profuse cli/main.cc)
target_compile_definitions(profuse PRIVATE PROFUSE_VERSION="${PROJECT_VERSION}")
target_link_libraries(profuse PRIVATE profuse_pipeline)
