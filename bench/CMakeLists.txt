# Whole programs, which moka-compare, `tools/dev bench` and `tools/dev pauses` run.
file(GLOB suite_sources CONFIGURE_DEPENDS Pauses.java Timed.java programs/*.java)
file(GLOB programs RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/programs programs/*.java)
string(REGEX REPLACE "\\.java;?" "\n" programs "${programs}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/programs.txt "${programs}")
add_custom_command(
  OUTPUT suite.stamp
  DEPENDS ${suite_sources}
  COMMAND ${MOKA_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -nowarn -d suite ${suite_sources}
  COMMAND ${CMAKE_COMMAND} -E touch suite.stamp
  COMMENT "Compiling the benchmark suite")
add_custom_target(suite ALL DEPENDS suite.stamp)
add_dependencies(jvm suite)

if(NOT MOKA_TESTS)
  return()
endif()

find_package(benchmark REQUIRED)
add_custom_command(
  OUTPUT Workloads.class
  DEPENDS Workloads.java
  COMMAND ${MOKA_JDK}/bin/javac -d . ${CMAKE_CURRENT_SOURCE_DIR}/Workloads.java
  COMMENT "Compiling the benchmarks' workloads")
add_executable(benchmarks vm_benchmark.cpp Workloads.class)
add_dependencies(benchmarks jvm)
target_compile_definitions(
  benchmarks PRIVATE MOKA_HOME_FILE="${PROJECT_BINARY_DIR}/tools/overlay.stamp" MOKA_LAUNCHER="$<TARGET_FILE:moka>"
                     MOKA_WORKLOADS="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(benchmarks PRIVATE benchmark::benchmark_main ${CMAKE_DL_LIBS})
