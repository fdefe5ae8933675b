# The program generator, as build/lib/generator.jar. `tools/dev generate` and the tests run it.
file(GLOB generator_sources CONFIGURE_DEPENDS *.java)
set(generator_jar ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/generator.jar)
add_custom_command(
  OUTPUT ${generator_jar}
  DEPENDS ${generator_sources} grammar.txt
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  COMMAND ${MOKA_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 -g -Xlint:all,-serial -Werror -d classes ${generator_sources}
  COMMAND ${MOKA_JDK}/bin/jar --create --file ${generator_jar} --main-class Generator -C classes .
          -C ${CMAKE_CURRENT_SOURCE_DIR} grammar.txt
  COMMENT "Compiling the program generator")
add_custom_target(generator ALL DEPENDS ${generator_jar})
