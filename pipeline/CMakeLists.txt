file(GLOB sources CONFIGURE_DEPENDS *.cc store/*.cc)
add_library(profuse_pipeline STATIC ${sources})
profuse_speed_up_build(profuse_pipeline)
target_link_libraries(profuse_pipeline PUBLIC profuse_stages)
# It stays an object of its own, so that a test can link another list of families in its place.
set_source_files_properties(families.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB sources CONFIGURE_DEPENDS cli/drop_in/layouts/*.cc)
add_library(profuse_layouts STATIC ${sources})
profuse_speed_up_build(profuse_layouts)
target_link_libraries(profuse_layouts PUBLIC profuse_stages PRIVATE nlohmann_json::nlohmann_json)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cc)
list(FILTER sources EXCLUDE REGEX "/cli/(main|allocation)\\.cc$|/layouts/")
add_library(profuse_cli STATIC ${sources})
profuse_speed_up_build(profuse_cli)
target_link_libraries(profuse_cli PUBLIC profuse_pipeline profuse_layouts PRIVATE Boost::program_options nlohmann_json::nlohmann_json)
target_compile_definitions(profuse_cli PRIVATE PROFUSE_VERSION="${PROJECT_VERSION}")
# The commands do little work, and their JSON and option templates are large and slow to optimise.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  target_compile_options(profuse_cli PRIVATE -Os)
  set_target_properties(profuse_cli PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()

# scripts/package links the same objects again, for installation.
add_library(profuse_main OBJECT cli/main.cc)
if(NOT PROFUSE_SANITIZE)  # a sanitizer brings its own operator new
  target_sources(profuse_main PRIVATE cli/allocation.cc)
  set_source_files_properties(cli/allocation.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
profuse_speed_up_build(profuse_main)
target_link_libraries(profuse_main PUBLIC profuse_cli)
add_executable(profuse)
target_link_libraries(profuse PRIVATE profuse_main)

# Under these names profuse takes the arguments of the tool that it replaces. They have folders of their own, so
# that they shadow that tool only for those who put the folder on their path.
foreach(link IN LISTS PROFUSE_DROP_INS)
  cmake_path(GET link PARENT_PATH folder)
  add_custom_command(TARGET profuse POST_BUILD VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E make_directory "$<TARGET_FILE_DIR:profuse>/${folder}"
    COMMAND "${CMAKE_COMMAND}" -E create_symlink ../profuse "$<TARGET_FILE_DIR:profuse>/${link}")
endforeach()
