# The build of -DMOKA_SANITIZE=ON: the parts of the VM that work without a running VM, under AddressSanitizer and
# UndefinedBehaviorSanitizer. The fuzzers and the unit tests share its objects.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "MOKA_SANITIZE needs Clang, for libFuzzer. Name it with -DCMAKE_CXX_COMPILER=clang++-22.")
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-O1 -gline-tables-only -fdata-sections -fsanitize=address,undefined -fno-sanitize=vptr
                    -fno-sanitize-recover=all -Wno-error)
add_compile_definitions(_GLIBCXX_ASSERTIONS)  # A span or a view may end in the middle of an allocation.
add_link_options(-fsanitize=address,undefined)

# Linking drops the functions that need the rest of the VM, as long as nothing calls them.
function(add_parts name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC moka_dependencies)
endfunction()

add_parts(fuzzed_parts runtime/base/*.cpp runtime/bytecode/*.cpp runtime/classfile/*.cpp runtime/object/class.cpp
          runtime/object/method.cpp runtime/object/local_types.cpp runtime/object/compile_commands.cpp jit/ir/*.cpp
          jit/workbench/profile_file.cpp jit/aot/cache_file.cpp jit/aot/digest.cpp jit/aot/records.cpp
          libjvm/*option*.cpp libjvm/foreign_flags.cpp)
target_compile_options(fuzzed_parts PRIVATE -fsanitize=fuzzer-no-link)

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE fuzzed_parts)
endforeach()

add_parts(tested_parts gc/heap_sizing.cpp gc/reservation.cpp jit/base/*.cpp jit/baseline/*.cpp jit/baseline/x86/*.cpp
          runtime/code/x86/calling_convention.cpp runtime/code/code_cache.cpp runtime/code/pointer_cells.cpp
          runtime/heap/strings.cpp runtime/code/code_references.cpp runtime/object/class_group.cpp
          runtime/object/write_barrier.cpp runtime/object/roots.cpp runtime/thread/lock_stack.cpp
          runtime/thread/biased_locking.cpp runtime/thread/identity_hash.cpp
          runtime/object/x86/copy_elements.cpp runtime/x86/redirected_access.cpp runtime/object/handle.cpp
          runtime/thread/safepoint.cpp runtime/thread/futex.cpp jit/policy/processor_demand.cpp)
target_link_libraries(tested_parts PUBLIC fuzzed_parts)

find_package(Catch2 REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS ../unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE tested_parts $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
# These run too briefly to repay optimising.
target_compile_options(tested_parts PRIVATE -O0)
target_compile_options(unit_tests PRIVATE -O0)
add_test(NAME unit COMMAND unit_tests)
# That check reads a type's tag from before the function, and generated code has none.
set_source_files_properties(../unit/baseline_test.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=function)
