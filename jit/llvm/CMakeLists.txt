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
add_library(moka-llvm MODULE ${sources})
target_include_directories(moka-llvm SYSTEM PRIVATE ${llvm_headers})
target_compile_options(moka-llvm PRIVATE -O1 -g0 -fno-rtti)
target_link_directories(moka-llvm PRIVATE ${llvm_library_folder})
target_link_libraries(moka-llvm PRIVATE ${llvm_libraries} :libz.so.1 :libzstd.so.1 Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(moka-llvm PRIVATE LINKER:--exclude-libs,ALL LINKER:--wrap=__cxa_atexit LINKER:--no-undefined
                    LINKER:--build-id)
add_dependencies(jvm moka-llvm)
