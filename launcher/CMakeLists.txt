# moka: runs the JDK's own launcher, in an overlay of the JDK that has our libjvm.so.
add_executable(moka jdk.cpp main.cpp overlay.cpp)
target_compile_definitions(moka PRIVATE MOKA_DEFAULT_JDK="${MOKA_JDK}")
# Loading libstdc++.so would double the launcher's own time.
target_link_options(moka PRIVATE -static-libstdc++ -static-libgcc)

# The overlay for a user who has no cache folder.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/jdk)
add_custom_command(OUTPUT overlay.stamp DEPENDS moka libjvm COMMENT "Creating the overlay JDK"
                   COMMAND ${CMAKE_COMMAND} -E env XDG_CACHE_HOME=/dev/null $<TARGET_FILE:moka> --print-home > overlay.stamp)
add_custom_target(overlay DEPENDS overlay.stamp)
add_dependencies(jvm overlay)
