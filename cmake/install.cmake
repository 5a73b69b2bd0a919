# The program finds its files relative to itself (src/sys/machine.h), so these paths are fixed, and an
# installed prefix can be moved.

set(programs dejaroc test_rocgdb test_rocr-debug-agent)

# The program writes its own man pages and completions, so they always match its flags.
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/share/man/man1 ${CMAKE_BINARY_DIR}/share/bash-completion/completions)
foreach(name IN LISTS programs)
  add_custom_command(
    TARGET dejaroc POST_BUILD
    COMMAND bin/${name} --generate man > share/man/man1/${name}.1
    COMMAND bin/${name} --generate bash > share/bash-completion/completions/${name}
    WORKING_DIRECTORY ${CMAKE_BINARY_DIR})
endforeach()

# Libraries from outside the system's directories, such as a module's, are still found once it is installed.
set_target_properties(dejaroc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS dejaroc RUNTIME DESTINATION bin)
install(TARGETS dejaroc-supervisor dejaroc-build RUNTIME DESTINATION libexec/dejaroc)

set(left_out PATTERN __pycache__ EXCLUDE)
if(SKBUILD)
  # In a wheel the prefix lies inside the Python package, whose scripts stand in for the links.
  set(documents ${SKBUILD_DATA_DIR}/share)
  list(APPEND left_out REGEX "/harness/dejaroc$" EXCLUDE)
else()
  set(documents share)
  install(FILES ${CMAKE_BINARY_DIR}/bin/test_rocgdb ${CMAKE_BINARY_DIR}/bin/test_rocr-debug-agent DESTINATION bin)
endif()
install(DIRECTORY harness testsuites xfail DESTINATION share/dejaroc ${left_out} PATTERN "test_roc*.py"
        PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(DIRECTORY ${CMAKE_BINARY_DIR}/share/man ${CMAKE_BINARY_DIR}/share/bash-completion DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents}/doc/dejaroc)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION ${documents}/doc/dejaroc OPTIONAL)
