# The tests on JDK 21 and 25. Each is looked for in MOKA_TEST_JDKS and then in /usr/lib/jvm. For one that is missing, a
# test that is reported as skipped takes the place of its tests.
set(MOKA_TEST_JDKS "$ENV{MOKA_TEST_JDKS}" CACHE STRING "Homes of other JDKs to test on, separated by colons")
string(REPLACE ":" ";" named_jdks "${MOKA_TEST_JDKS}")
file(GLOB installed_jdks /usr/lib/jvm/*)
file(GLOB modern_programs CONFIGURE_DEPENDS modern/*.java)
file(GLOB modern_support CONFIGURE_DEPENDS modern/support/*.java java/support/Check.java)

# Keeps the programs that run on this release. A line "// Since: N" or "// Up to: N" in one limits that.
function(programs_for result release)
  set(kept "")
  foreach(program ${ARGN})
    file(STRINGS ${program} range REGEX "^// (Since|Up to): [0-9]+$")
    string(REGEX MATCH "[0-9]+" limit "${range}")
    if(NOT (range MATCHES "Since" AND release LESS limit) AND NOT (range MATCHES "Up to" AND release GREATER limit))
      list(APPEND kept ${program})
    endif()
  endforeach()
  set(${result} ${kept} PARENT_SCOPE)
endfunction()

# Each modern/NAME.java becomes the tests jdkRELEASE/NAME/MODE. They may use previews, which 21 has many of.
function(add_tests_on release home)
  programs_for(programs ${release} ${modern_programs})
  set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes${release})
  add_custom_command(
    OUTPUT classes${release}.stamp
    DEPENDS ${programs} ${modern_support}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
    COMMAND ${home}/bin/javac -J-XX:TieredStopAtLevel=1 -g -nowarn --enable-preview --release ${release} -d ${classes}
            ${programs} ${modern_support}
    COMMAND ${CMAKE_COMMAND} -E touch classes${release}.stamp
    COMMENT "Compiling the tests for JDK ${release}")
  add_custom_target(jdk${release}_tests ALL DEPENDS classes${release}.stamp)
  foreach(program ${programs})
    get_filename_component(name ${program} NAME_WE)
    foreach(mode int baseline comp mixed eager)
      add_test(NAME jdk${release}/${name}/${mode}
               COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/java/run $<TARGET_FILE:moka> ${classes} ${program} ${mode})
      set_tests_properties(jdk${release}/${name}/${mode} PROPERTIES ENVIRONMENT
                           "MOKA_JDK=${home};JDK_JAVA_OPTIONS=--enable-preview")
    endforeach()
  endforeach()
endfunction()

# Each java/NAME.java, as compiled for JDK 17, becomes the test jdkRELEASE/java/NAME/mixed. The other modes test the
# compilers, which are the same on every release. Only the intrinsics differ, so their tests also run as `eager`.
function(add_java_tests_on release home)
  programs_for(programs ${release} ${java_programs})
  foreach(program ${programs})
    get_filename_component(name ${program} NAME_WE)
    file(STRINGS ${program} expected_intrinsics REGEX "^// Expect: .*intrinsic")
    set(modes mixed)
    if(expected_intrinsics)
      list(APPEND modes eager)
    endif()
    foreach(mode ${modes})
      add_test(NAME jdk${release}/java/${name}/${mode}
               COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/java/run $<TARGET_FILE:moka> ${classes} ${program} ${mode})
      set_tests_properties(jdk${release}/java/${name}/${mode} PROPERTIES ENVIRONMENT MOKA_JDK=${home})
    endforeach()
  endforeach()
endfunction()

foreach(release 21 25)
  find_jdk(home ${release} ${named_jdks} ${installed_jdks})
  if(home)
    add_tests_on(${release} ${home})
    add_java_tests_on(${release} ${home})
    add_test(NAME jdk${release}/generator COMMAND ${generate} --jdk ${home} --virtual --seed 1 --count 12)
    set_tests_properties(jdk${release}/generator PROPERTIES FAIL_REGULAR_EXPRESSION "compiled 0 of")
  else()
    add_test(NAME jdk${release} COMMAND ${CMAKE_COMMAND} -E echo "No JDK ${release}: name one in MOKA_TEST_JDKS")
    set_tests_properties(jdk${release} PROPERTIES SKIP_REGULAR_EXPRESSION "No JDK")
  endif()
endforeach()
