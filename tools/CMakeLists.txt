file(GLOB libjvm_sources CONFIGURE_DEPENDS libjvm/*.cpp)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/libjvm/exports.map)
add_library(libjvm SHARED ${libjvm_sources} launcher/overlay.cpp)
set_target_properties(libjvm PROPERTIES OUTPUT_NAME jvm LINK_DEPENDS ${exports})
target_compile_definitions(libjvm PRIVATE MOKA_VERSION="${PROJECT_VERSION}")
target_link_libraries(libjvm PRIVATE moka_vm)
target_link_options(libjvm PRIVATE LINKER:--version-script=${exports} LINKER:-z,defs LINKER:--wrap=__cxa_atexit)

add_executable(moka launcher/jdk.cpp launcher/main.cpp launcher/overlay.cpp)
target_compile_definitions(moka PRIVATE MOKA_DEFAULT_JDK="${MOKA_JDK}")
# Loading libstdc++.so would double the launcher's own time.
target_link_options(moka PRIVATE -static-libstdc++ -static-libgcc)

# The overlay for a user who has no cache folder.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/jdk)
add_custom_command(OUTPUT overlay.stamp DEPENDS moka libjvm COMMENT "Creating the overlay JDK"
                   COMMAND ${CMAKE_COMMAND} -E env XDG_CACHE_HOME=/dev/null $<TARGET_FILE:moka> --print-home > overlay.stamp)
add_custom_target(overlay DEPENDS overlay.stamp)
add_dependencies(jvm overlay)

add_executable(moka-opt opt/cases.cpp opt/main.cpp)
target_link_libraries(moka-opt PRIVATE moka_vm)
add_dependencies(jvm moka-opt)

add_executable(flag_reference flags/main.cpp)
target_link_libraries(flag_reference PRIVATE fmt::fmt)

add_subdirectory(compare)
