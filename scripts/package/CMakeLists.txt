# What `cmake --install` puts where, and the packages that CPack makes of it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(private_directory lib/profuse)

# To make room for an installed RPATH, CMake pads that of the build tree with empty entries, and each of those loads
# libraries from the working directory. So the program that is installed is linked on its own, with its final RPATH.
add_executable(profuse_installed)
target_link_libraries(profuse_installed PRIVATE profuse_main)
set_target_properties(profuse_installed PROPERTIES
  OUTPUT_NAME profuse EXPORT_NAME profuse RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../${private_directory}")
# An old-style RPATH also serves the libraries' own libraries, which the tarball brings along.
target_link_options(profuse_installed PRIVATE LINKER:--disable-new-dtags)
install(TARGETS profuse_installed EXPORT profuse)
install(EXPORT profuse FILE profuseTargets.cmake NAMESPACE profuse:: DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/profuse")

file(RELATIVE_PATH program "/${private_directory}/drop-in" "/${CMAKE_INSTALL_BINDIR}/profuse")
foreach(link IN LISTS PROFUSE_DROP_INS)
  cmake_path(GET link FILENAME name)
  cmake_path(GET link PARENT_PATH folder)
  file(CREATE_LINK "${program}" "${CMAKE_CURRENT_BINARY_DIR}/${name}" SYMBOLIC)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}" DESTINATION "${private_directory}/${folder}")
endforeach()

# A program of the build writes the manual page, so a cross build has one only if it has an emulator.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_executable(profuse_manual_page manual_page.cc)
  target_compile_options(profuse_manual_page PRIVATE -O0)
  target_link_libraries(profuse_manual_page PRIVATE profuse_cli)
  string(TIMESTAMP today "%Y-%m-%d" UTC)  # or SOURCE_DATE_EPOCH
  configure_file(profuse.1.in profuse.1.in @ONLY)
  add_custom_command(OUTPUT profuse.1 COMMAND profuse_manual_page profuse.1.in profuse.1
    DEPENDS profuse_manual_page "${CMAKE_CURRENT_BINARY_DIR}/profuse.1.in" VERBATIM)
  add_custom_target(profuse_manual ALL DEPENDS profuse.1)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/profuse.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
endif()

write_basic_package_version_file(profuseConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES profuseConfig.cmake "${CMAKE_CURRENT_BINARY_DIR}/profuseConfigVersion.cmake"
  DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/profuse")
install(FILES completion.bash RENAME profuse DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES completion.zsh RENAME _profuse DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
install(DIRECTORY ../bazel ../make ../spark DESTINATION "${CMAKE_INSTALL_DATADIR}/profuse" USE_SOURCE_PERMISSIONS
  PATTERN __pycache__ EXCLUDE)
install(FILES ../../README.md ../../CONTRIBUTING.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY ../../docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY ../example DESTINATION "${CMAKE_INSTALL_DOCDIR}/scripts")  # where the manual's commands look

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "profuse")
set(CPACK_PACKAGE_VENDOR "profuse")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It merges LLVM instrumentation, MemProf, BOLT and AutoFDO profiles, .gcda files and lcov tracefiles.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libdebuginfod1)
set(CPACK_PROFUSE_BOOST "libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake")
include(CPack)
