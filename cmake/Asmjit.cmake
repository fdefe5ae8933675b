# Debian's libasmjit.a refers to `stderr` with a relocation that a shared library cannot have. We link a copy in which
# that reference names a hidden variable of ours instead (runtime/base/asmjit_stderr.cpp).
find_library(ASMJIT_ARCHIVE libasmjit.a REQUIRED)
set(asmjit_copy ${PROJECT_BINARY_DIR}/libasmjit_pic.a)
if(${ASMJIT_ARCHIVE} IS_NEWER_THAN ${asmjit_copy})
  execute_process(COMMAND ${CMAKE_OBJCOPY} --redefine-sym stderr=mokaAsmjitStderr ${ASMJIT_ARCHIVE} ${asmjit_copy}
                  COMMAND_ERROR_IS_FATAL ANY)
endif()

add_library(asmjit_pic STATIC IMPORTED)
set_target_properties(asmjit_pic PROPERTIES IMPORTED_LOCATION ${asmjit_copy} INTERFACE_COMPILE_DEFINITIONS ASMJIT_STATIC)
