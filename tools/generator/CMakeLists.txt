# The program generator, as build/lib/generator.jar. `tools/dev generate` and the tests run it.
file(GLOB generator_sources CONFIGURE_DEPENDS *.java)
file(GLOB generator_grammar CONFIGURE_DEPENDS grammar/*.txt)
set(generator_jar ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/generator.jar)
set(asm_package java.base/jdk.internal.org.objectweb.asm)
file(CONFIGURE OUTPUT manifest.txt CONTENT "Main-Class: Generator
Add-Exports: ${asm_package}
Premain-Class: Retransformer
Can-Retransform-Classes: true
")
add_custom_command(
  OUTPUT ${generator_jar}
  DEPENDS ${generator_sources} ${generator_grammar}
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  COMMAND ${MOKA_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 -g -Xlint:all,-serial -Werror -XDignore.symbol.file
          -XDstringConcat=inline --add-exports ${asm_package}=ALL-UNNAMED -d classes ${generator_sources}
  COMMAND ${MOKA_JDK}/bin/jar --create --file ${generator_jar} --manifest manifest.txt -C classes .
          -C ${CMAKE_CURRENT_SOURCE_DIR} grammar
  COMMENT "Compiling the program generator")
add_custom_target(generator ALL DEPENDS ${generator_jar})
