# libjvm.so: the entry points, the options and the start-up that wire the VM together.
file(GLOB libjvm_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER libjvm_sources EXCLUDE REGEX "/no_destructors.cpp$")
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(libjvm SHARED ${libjvm_sources} ../launcher/overlay.cpp)
set_target_properties(libjvm PROPERTIES OUTPUT_NAME jvm LINK_DEPENDS ${exports})
target_compile_definitions(libjvm PRIVATE MOKA_VERSION="${PROJECT_VERSION}")
target_link_libraries(libjvm PRIVATE moka_vm)
target_link_options(libjvm PRIVATE LINKER:--version-script=${exports} LINKER:-z,defs LINKER:--build-id=sha1)

# Every binary that links the VM, moka-opt and the tests too, leaves its static objects undestroyed.
add_library(moka_no_destructors OBJECT no_destructors.cpp)
target_link_libraries(moka_vm INTERFACE $<TARGET_OBJECTS:moka_no_destructors>)
target_link_options(moka_vm INTERFACE LINKER:--wrap=__cxa_atexit)
