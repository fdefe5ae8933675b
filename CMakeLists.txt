cmake_minimum_required(VERSION 3.22)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

project(Moka VERSION 0.1.0 LANGUAGES CXX)

option(MOKA_WERROR "Treat compiler warnings as errors" ON)
option(MOKA_TESTS "Build the tests and benchmarks" ON)
option(MOKA_SANITIZE "Build only the fuzzers and the unit tests, under sanitizers; needs Clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2 -g1)
endif()
add_compile_options(-Wall -Wextra -Wno-invalid-offsetof $<$<BOOL:${MOKA_WERROR}>:-Werror>)
# Clang reports libstdc++ 12's own use of a deprecated function in std::stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
# The heap is read through many types, and stack walks follow the rbp chain through C++ frames.
add_compile_options(-fno-strict-aliasing -fno-omit-frame-pointer -ftls-model=initial-exec -ffunction-sections)
add_link_options(LINKER:--gc-sections)
find_program(LLD ld.lld)
if(LLD)
  add_link_options(-fuse-ld=lld)
endif()

include(cmake/Jdk.cmake)
include(cmake/Asmjit.cmake)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_library(ZYDIS libZydis.so.4.0 REQUIRED)

include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${MOKA_JDK}/include ${MOKA_JDK}/include/linux)

add_library(moka_dependencies INTERFACE)
target_link_libraries(moka_dependencies INTERFACE asmjit_pic fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
                      ${ZYDIS} ${CMAKE_DL_LIBS})

if(MOKA_SANITIZE)
  enable_testing()
  add_subdirectory(tests/fuzz)
  return()
endif()

# The whole VM but for its entry points: one object library per folder, shared by libjvm.so and the tests.
add_library(moka_vm INTERFACE)
target_link_libraries(moka_vm INTERFACE moka_dependencies)
foreach(folder runtime gc interp jit)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "^jit/llvm/")
  if(sources)
    add_library(moka_${folder} OBJECT ${sources})
    target_link_libraries(moka_${folder} PRIVATE moka_dependencies)
    target_link_libraries(moka_vm INTERFACE $<TARGET_OBJECTS:moka_${folder}>)
  endif()
endforeach()

# GCC's libbacktrace names the native frames of the report. Its header is copied out, as it lies among GCC's own.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=include/backtrace.h OUTPUT_VARIABLE backtrace_header
                OUTPUT_STRIP_TRAILING_WHITESPACE)
configure_file(${backtrace_header} include/backtrace.h COPYONLY)
set_property(SOURCE jit/workbench/native_names.cpp PROPERTY COMPILE_OPTIONS -isystem${PROJECT_BINARY_DIR}/include)
target_link_libraries(moka_vm INTERFACE backtrace)

include(cmake/ReportPage.cmake)
target_sources(moka_jit PRIVATE ${REPORT_PAGE_SOURCE})

# Everything that running a Java program needs.
add_custom_target(jvm ALL)
add_subdirectory(libjvm)
add_subdirectory(launcher)
add_subdirectory(tools)

add_subdirectory(jit/llvm)
add_subdirectory(bench)

if(MOKA_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tools/generator)
endif()

include(cmake/Install.cmake)
