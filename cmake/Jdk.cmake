# Sets MOKA_JDK to the JDK 17 that supplies jni.h, compiles the Java tests, and is the launcher's default.

# Finds the first of the homes that is a whole JDK of this release. The result is empty if there is none.
function(find_jdk result release)
  foreach(home ${ARGN})
    if(EXISTS ${home}/release AND EXISTS ${home}/include/jni.h)
      file(STRINGS ${home}/release version REGEX "^JAVA_VERSION=\"${release}[.\"]")
      if(version)
        set(${result} ${home} PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
  set(${result} "" PARENT_SCOPE)
endfunction()

set(MOKA_JDK "" CACHE PATH "Home of the OpenJDK 17 that Moka is built with, and runs on by default")
if(NOT MOKA_JDK)
  file(GLOB installed_jdks /usr/lib/jvm/*)
  find_jdk(home 17 $ENV{MOKA_JDK} /usr/lib/jvm/java-17-openjdk-amd64 $ENV{JAVA_HOME} ${installed_jdks})
  set_property(CACHE MOKA_JDK PROPERTY VALUE "${home}")
endif()

find_jdk(home 17 ${MOKA_JDK})
if(NOT home)
  message(FATAL_ERROR "Moka needs a JDK 17 to build. Install openjdk-17-jdk-headless, or name one with -DMOKA_JDK=DIR.")
endif()
