add_executable(moka-opt opt/cases.cpp opt/main.cpp opt/replay.cpp)
target_link_libraries(moka-opt PRIVATE moka_vm)
add_dependencies(jvm moka-opt)

add_executable(flag_reference flags/main.cpp ../runtime/base/flag_table.cpp)
target_link_libraries(flag_reference PRIVATE fmt::fmt)

add_subdirectory(compare)
