find_package(Catch2 REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_compile_options(unit_tests PRIVATE -O0)  # Optimising Catch2 takes longer than the tests run.
target_link_libraries(unit_tests PRIVATE moka_vm $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
add_test(NAME unit COMMAND unit_tests)

# Each java/NAME.java checks itself, and becomes the tests java/NAME/MODE.
file(GLOB java_programs CONFIGURE_DEPENDS java/*.java)
file(GLOB java_support CONFIGURE_DEPENDS java/support/*.java)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
add_custom_command(
  OUTPUT classes.stamp
  DEPENDS ${java_programs} ${java_support}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
  COMMAND ${MOKA_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 -g -encoding UTF-8 -nowarn -XDignore.symbol.file
          --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
          --add-exports java.base/jdk.internal.perf=ALL-UNNAMED --add-exports java.base/jdk.internal.reflect=ALL-UNNAMED
          --add-exports java.base/jdk.internal.vm.annotation=ALL-UNNAMED
          --add-exports java.management/sun.management=ALL-UNNAMED
          --add-exports java.management/sun.management.counter=ALL-UNNAMED
          --add-modules jdk.incubator.foreign,jdk.incubator.vector
          --add-exports java.base/jdk.internal.misc=ALL-UNNAMED -d ${classes} ${java_programs} ${java_support}
  # JDK 25 has no ASM, so the tests get a copy of JDK 17's. A JDK that has the package ignores the copy.
  COMMAND ${MOKA_JDK}/bin/jimage extract --include "regex:/java.base/jdk/internal/org/objectweb/asm/[^/]*" --dir asm
          ${MOKA_JDK}/lib/modules
  COMMAND ${CMAKE_COMMAND} -E rename asm/java.base/jdk ${classes}/jdk
  COMMAND ${CMAKE_COMMAND} -E touch classes.stamp
  COMMENT "Compiling the Java tests"
  VERBATIM)
add_library(jniprobe MODULE java/native/jni_probe.cpp java/native/jni_functions.cpp java/native/jni_habits.cpp
                            java/native/heap_walks.cpp java/native/jni_roots.cpp)
add_library(profilingagent MODULE java/native/profiling_agent.cpp)
set_target_properties(profilingagent PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(embedder launcher/embedder.cpp)
set_target_properties(jniprobe embedder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                                                   RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(java_tests ALL DEPENDS classes.stamp profilingagent jniprobe embedder)
foreach(source debugging_agent attached_agent careless_agent early_agent jvmti_wrappers virtual_agent scarce_malloc)
  string(REPLACE _ "" library ${source})
  add_library(${library} MODULE java/native/${source}.cpp)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(java_tests ${library})
endforeach()

foreach(program ${java_programs})
  get_filename_component(name ${program} NAME_WE)
  foreach(mode int baseline comp mixed eager saved)
    add_test(NAME java/${name}/${mode}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/java/run $<TARGET_FILE:moka> ${classes} ${program} ${mode})
  endforeach()
endforeach()

# Each function test_NAME in launcher/*.sh becomes the test launcher/NAME.
file(GLOB launcher_suites CONFIGURE_DEPENDS launcher/*.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${launcher_suites})
foreach(suite ${launcher_suites})
  file(STRINGS ${suite} definitions REGEX "^test_[a-z0-9_]+\\(\\)")
  foreach(definition ${definitions})
    string(REGEX REPLACE "^test_([a-z0-9_]+).*" "\\1" name "${definition}")
    add_test(NAME launcher/${name}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launcher/run $<TARGET_FILE:moka> ${classes} ${suite} ${name})
  endforeach()
endforeach()

# Each ir/NAME.ir holds graphs, the passes to run on them, and what these must give.
file(GLOB ir_files CONFIGURE_DEPENDS ir/*.ir)
foreach(file ${ir_files})
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME ir/${name} COMMAND moka-opt --check ${file})
endforeach()

file(GLOB workbench_programs CONFIGURE_DEPENDS workbench/*.java ${PROJECT_SOURCE_DIR}/docs/examples/*.java)
add_custom_command(
  OUTPUT workbench.stamp
  DEPENDS ${workbench_programs}
  COMMAND ${MOKA_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 -d workbench ${workbench_programs}
  COMMAND ${CMAKE_COMMAND} -E touch workbench.stamp
  COMMENT "Compiling the workbench's test programs")
add_custom_target(workbench_tests ALL DEPENDS workbench.stamp)

# Each FOLDER/test_NAME.py becomes the test FOLDER/NAME. Debian's libraries belong to Debian's Python.
file(GLOB python_suites CONFIGURE_DEPENDS */test_*.py)
foreach(suite ${python_suites})
  string(REGEX REPLACE ".*/(.*/)test_(.*)\\.py" "\\1\\2" name ${suite})
  add_test(NAME ${name} COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${suite})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT MOKA_BUILD=${PROJECT_BINARY_DIR})
endforeach()

set(generate moka -XX:TieredStopAtLevel=3 -Dmoka=$<TARGET_FILE:moka> -Djava.io.tmpdir=${CMAKE_CURRENT_BINARY_DIR}
             -jar ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/generator.jar)
add_test(NAME generator/plain COMMAND ${generate} --seed 1 --count 60 --batch 30)
add_test(NAME generator/stress COMMAND ${generate} --seed 51 --count 10 --levels 3,4 --stress)
add_test(NAME generator/saved COMMAND ${generate} --seed 71 --count 10 --saved)
add_test(NAME generator/agent COMMAND ${generate} --seed 81 --count 10 --agent)
set_tests_properties(generator/plain generator/stress PROPERTIES FAIL_REGULAR_EXPRESSION "compiled 0 of")
# Programs sum up their stack traces, so this flag stands in for a fault.
add_test(NAME generator/shrink COMMAND ${generate} --count 30 --levels 1 --stop --shrink -- -XX:-StackTraceInThrowable)
set_tests_properties(generator/shrink PROPERTIES PASS_REGULAR_EXPRESSION
                     "differs from the interpreter.*tools/dev generate --seed.*/shrunk-.*1 failures")

include(OtherJdks.cmake)

get_property(all_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 180)
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
                                                           LC_ALL=C.UTF-8)
