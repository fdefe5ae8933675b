# The level-4 back end: a module with its own static LLVM, which the compiler thread loads on first use.
find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config-19 REQUIRED)

function(llvm_config variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

llvm_config(llvm_headers --includedir)
llvm_config(llvm_library_folder --libdir)
llvm_config(llvm_libraries --link-static --libs debuginfodwarf orcjit passes x86codegen x86asmparser x86disassembler)
list(FILTER llvm_libraries EXCLUDE REGEX Polly)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(moka_llvm_parts OBJECT ${sources})
target_include_directories(moka_llvm_parts SYSTEM PRIVATE ${llvm_headers})
target_compile_options(moka_llvm_parts PRIVATE -O1 -g0 -fno-rtti)

add_library(moka-llvm MODULE $<TARGET_OBJECTS:moka_llvm_parts>)
target_link_directories(moka-llvm PRIVATE ${llvm_library_folder})
target_link_libraries(moka-llvm PRIVATE ${llvm_libraries} :libz.so.1 :libzstd.so.1 Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(moka-llvm PRIVATE LINKER:--exclude-libs,ALL LINKER:--wrap=__cxa_atexit LINKER:--no-undefined
                    LINKER:--build-id)

# A plugin must share its LLVM with the back end. So this form of the module has none, and the VM first loads the system's.
add_library(moka-llvm-shared MODULE $<TARGET_OBJECTS:moka_llvm_parts>)
target_link_options(moka-llvm-shared PRIVATE LINKER:--wrap=__cxa_atexit)
llvm_config(llvm_version --version)
string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_version}")
set_property(SOURCE ${PROJECT_SOURCE_DIR}/jit/policy/llvm_module.cpp TARGET_DIRECTORY moka_jit
             PROPERTY COMPILE_DEFINITIONS MOKA_LLVM_LIBRARY="libLLVM-${llvm_major}.so")
add_dependencies(jvm moka-llvm moka-llvm-shared)

# The manual's plugin. A test builds it by the manual's command, so this is for the linter.
add_library(example_plugin OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/count_loads.cpp)
target_include_directories(example_plugin SYSTEM PRIVATE ${llvm_headers})
