# What `cmake --install` and `cpack` lay down. cudalint-run installs itself.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# A libclang from outside the system's folders must still be found once installed.
set_target_properties(cudalint PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS cudalint)

add_custom_command(
  OUTPUT cudalint.1
  COMMAND ${CMAKE_COMMAND} -DLINTER=$<TARGET_FILE:cudalint> -DRUNNER=$<TARGET_FILE:cudalint-run>
          -DVERSION=${PROJECT_VERSION} -P ${CMAKE_CURRENT_SOURCE_DIR}/man.cmake
  DEPENDS cudalint cudalint-run man.cmake cudalint.1.in
  VERBATIM)
add_custom_target(man ALL DEPENDS cudalint.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cudalint.1 cudalint-run.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(FILES cudalint.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME cudalint)
install(FILES cudalint.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
# Debian's zsh looks in one folder under /usr and in another under /usr/local.
foreach(folder site-functions vendor-completions)
  install(FILES cudalint.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder} RENAME _cudalint)
endforeach()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/cudalint)
configure_package_config_file(cudalint-config.cmake.in cudalint-config.cmake INSTALL_DESTINATION ${package_dir}
                              PATH_VARS CMAKE_INSTALL_BINDIR NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(cudalint-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cudalint-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/cudalint-config-version.cmake DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The cudalint project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "linter for CUDA kernel launches")
set(CPACK_PACKAGE_DESCRIPTION "Checks launches against each GPU's limits, and the accesses that they lead to.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Besides its libraries, a parse needs clang's own headers and those of the C++ library.
get_filename_component(clang_major ${clang_resource_dir} NAME_WE)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${clang_major}-dev, g++")
include(CPack)
