# A program that uses up metadata or the code cache gets an OutOfMemoryError or goes on. The VM does not end.

survives() {
  local way=$1
  shift
  expect 0 survived moka --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -Xmx600m \
    -XX:ReservedCodeCacheSize=32m -XX:TieredStopAtLevel=3 -Djava.library.path="$CLASSPATH/.." "$@" Exhaustion "$way"
}

test_metadata_in_holes() { survives holes; }
test_roots_beside_full_metadata() { survives roots; }
test_threads_race_for_metadata() { survives manyThreads; }
test_truncated_files_take_no_metadata() { survives truncatedFiles; }
test_stubs_outgrow_the_code_cache() { survives stubs -XX:ReservedCodeCacheSize=2m; }

# Java code may still run on a thread after its thread_local objects are destroyed: from a key's destructor, or atexit.
test_no_thread_local_has_a_destructor() {
  reject __cxa_thread_atexit nm -D "$(moka --print-home)/lib/server/libjvm.so"
}
