# The installed tree, and the packages made of it. lib/moka has the shape of the build folder, so the tools find each
# other in the same way in both, and from wherever the tree is moved.
set(home lib/moka)
install(TARGETS moka moka-opt DESTINATION ${home}/bin)
install(TARGETS libjvm moka-llvm moka-llvm-shared DESTINATION ${home}/lib)
install(PROGRAMS tools/compare/moka-compare DESTINATION ${home}/bin)
install(DIRECTORY tools/compare/moka_compare DESTINATION ${home}/lib FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/bench/suite DESTINATION ${home}/bench)
install(FILES ${PROJECT_BINARY_DIR}/bench/programs.txt DESTINATION ${home}/bench)

# Few systems have these versions of fmt and Zydis, and Debian has no static ones.
install(IMPORTED_RUNTIME_ARTIFACTS fmt::fmt DESTINATION ${home}/lib)
file(REAL_PATH ${ZYDIS} zydis_file)
install(FILES ${ZYDIS} ${zydis_file} DESTINATION ${home}/lib)
set_target_properties(libjvm PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(moka-opt PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
# Link with the installed search path at once. Otherwise CMake pads the built file's path with empty entries, to rewrite
# it later, and the dynamic linker takes an empty entry for the working directory.
set_target_properties(libjvm moka-llvm moka-llvm-shared moka moka-opt PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/moka)
install(DIRECTORY docs DESTINATION share/doc/moka PATTERN moka.1 EXCLUDE)
install(FILES docs/moka.1 DESTINATION share/man/man1)

# The notices of the libraries that are part of the binaries, where Debian keeps them.
execute_process(COMMAND ${LLVM_CONFIG} --version OUTPUT_VARIABLE llvm_version)
string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_version}")
foreach(package llvm-${llvm_major}-dev libasmjit-dev libfmt-dev libzydis-dev nlohmann-json3-dev libxxhash-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION share/doc/moka/notices RENAME ${package} OPTIONAL)
endforeach()

set(links ${PROJECT_BINARY_DIR}/links)
file(MAKE_DIRECTORY ${links}/bin ${links}/share/man/man1)
foreach(tool moka moka-opt moka-compare)
  file(CREATE_LINK ../${home}/bin/${tool} ${links}/bin/${tool} SYMBOLIC)
endforeach()
foreach(tool moka-opt moka-compare)
  file(CREATE_LINK moka.1 ${links}/share/man/man1/${tool}.1 SYMBOLIC)
endforeach()
install(DIRECTORY ${links}/ DESTINATION .)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME moka)
set(CPACK_PACKAGE_CONTACT "The Moka project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Small Java virtual machine for the OpenJDK class library")
set(CPACK_PACKAGE_DESCRIPTION "Moka takes the options of java, and runs programs with an interpreter, a baseline
compiler and LLVM. It comes with tools for experiments on its compilers.")
set(CPACK_PACKAGE_FILE_NAME moka-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_STRIP_FILES OFF)  # Crash reports and perf need the symbols.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openjdk-17-jre-headless, python3")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openjdk-17-jdk-headless, python3-scipy, python3-matplotlib")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libh2-java, libhsqldb-java, libsaxonhe-java")
include(CPack)
