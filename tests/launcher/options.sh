# Command lines as they are written for HotSpot.

test_foreign_flags() {
  reject 'warning' moka -server -Xshare:auto -XX:MaxGCPauseMillis=200 -XX:G1HeapRegionSize=16M -XX:+AlwaysPreTouch \
    -XX:-UseBiasedLocking -XX:CICompilerCount=2 -XX:-HeapDumpOnOutOfMemoryError -XX:-UsePerfData Probe gc
  expect 0 'ignoring -XX:+UseEpsilonGC -XX:+LogCompilation' moka -XX:+UseEpsilonGC -XX:+LogCompilation Probe gc
  [[ -z $(moka -XX:+UseEpsilonGC Probe gc 2>/dev/null) ]]
  reject 'warning' moka -XX:+UseEpsilonGC -XX:-PrintWarnings Probe gc
  for option in -Xbootclasspath/p:a -Xshare:on; do
    expect 1 "does not support the option $option" moka "$option" -version
  done
}

test_flags_of_newer_releases() {
  reject 'warning' moka -XX:+ZGenerational -XX:AOTCache=app.aot -XX:AOTMode=auto -XX:+AutoCreateSharedArchive \
    -XX:+UseCompactObjectHeaders -XX:-ShowCarrierFrames -Xlog:aot,continuations,deoptimization=debug Probe gc
  expect 0 'ignoring -XX:CompileCommand=memlimit' moka -Xlog:async:stall '-XX:CompileCommand=MemLimit,*.*,1g' Probe gc
  expect 0 'ignoring -XX:LockingMode=1 -XX:AOTCacheOutput=app.aot' \
    moka -XX:LockingMode=1 -XX:AOTCacheOutput=app.aot Probe gc
  for option in -XX:AOTMode=on -XX:AOTMode=create -XX:+UseGraalJIT; do
    expect 1 "does not support the option $option" moka "$option" -version
  done
}

test_client_stops_at_level_one() {
  moka -client -XX:+PrintFlagsFinal -version | grep -E 'TieredStopAtLevel += 1'
  moka -client -server -XX:+PrintFlagsFinal -version | grep -E 'TieredStopAtLevel += 4'
}

test_sources_of_options() {
  _JAVA_OPTIONS=-Dkey=last expect 0 $'\nlast' moka -Dkey=first Probe property key
  printf '\xef\xbb\xbf-Xint\r\n"-Dkey=two words"\r\n' >options
  expect 0 'two words' moka -XX:VMOptionsFile=options Probe property key
  printf '# The heap\nMaxHeapSize=48M\n+UseSerialGC\n' >flags
  expect 0 48 moka -XX:Flags=flags Probe maxMemory
  expect 1 "Could not read 'missing'" moka -XX:VMOptionsFile=missing -version
}

test_share_of_the_machine() {
  expect 0 256 moka -XX:MaxRAM=1g Probe maxMemory
  expect 0 768 moka -XX:MaxRAM=1g -XX:MaxRAMPercentage=75.0 Probe maxMemory
  expect 0 512 moka -XX:MaxRAM=1g -XX:MaxRAMFraction=2 Probe maxMemory
  expect 0 50 moka -XX:MaxRAM=100m Probe maxMemory
  expect 1 'must be 0 to 100' moka -XX:MaxRAMPercentage=101 -version
  expect 0 77 moka -XX:ActiveProcessorCount=77 Probe processors
}

test_out_of_memory_actions() {
  expect 3 'Terminating due to java.lang.OutOfMemoryError' moka -Xmx16m -XX:+ExitOnOutOfMemoryError Probe exhaust
  expect 1 'OutOfMemoryError' moka -Xmx16m '-XX:OnOutOfMemoryError=echo %p >pid' Probe exhaust
  grep -E '^[0-9]+$' pid
  ulimit -c 0
  expect 134 'Aborting due to java.lang.OutOfMemoryError' moka -Xmx16m -XX:+CrashOnOutOfMemoryError Probe exhaust
}

test_open_file_limit() {
  ulimit -Sn 200
  ulimit -Hn 500
  expect 0 'Max open files 500 500' moka Probe limits
  expect 0 'Max open files 200 500' moka -XX:-MaxFDLimit Probe limits
}

test_compile_only_takes_a_list() {
  moka -Xbatch -XX:TieredStopAtLevel=1 -XX:+PrintCompilation -XX:CompileOnly=Probe.twice,::consume,java/lang/String \
    Probe hot | grep -v CompileCommand >log
  for method in Probe::twice Probe::consume java.lang.String::; do expect 0 "$method" cat log; done
  reject 'Probe::spin' cat log
}

test_rare_spellings() {
  expect 0 64 moka -Xmx0x4000000 -XX:ActiveProcessorCount=-1 Probe maxMemory
  moka -XX:ReservedCodeCacheSize=1g -XX:+PrintFlagsFinal -version | grep -E 'ReservedCodeCacheSize += 536870912'
  expect 0 'ignoring -Xprof -verbose:jni' moka -Xprof -verbose:jni Probe gc
  expect 0 'Moka 64-Bit Server VM' moka -Xinternalversion
  for line in 'Pause Full' '[class,load] Probe'; do expect 0 "$line" moka -verbose:gc,class Probe gc; done
  expect 0 'Pause Full' moka "-verbose:$(printf 'gc,%.0s' {1..5000})gc" Probe gc
  expect 1 'Unrecognized option: -verbose:wrong' moka -verbose:wrong,gc Probe gc
}

test_output_that_cannot_be_written_is_no_crash() {
  moka -XX:+PrintFlagsFinal -XX:+PrintCommandLineFlags Probe gc >/dev/full
  moka -Xlog:help >/dev/full
}

test_boot_library_path_is_extended() {
  expect 0 '/lib:extra' moka -Dsun.boot.library.path=extra Probe property sun.boot.library.path
}

test_old_gc_log_options_combine() {
  [[ -z $(moka -XX:+PrintGCDetails -Xloggc:a:b.log -XX:+PrintGC Probe gc) ]]
  expect 0 '[gc,heap]' cat a:b.log
  expect 0 'Pause Full' moka -XX:+PrintGC Probe gc
  reject 'Pause Full' moka -XX:+PrintGC -XX:-PrintGC Probe gc
}

test_missing_agent_is_named() {
  expect 1 'Could not find agent library absent on the library path' moka -agentlib:absent=x -version
  expect 1 'Could not find agent library /absent.so in absolute path' moka -agentpath:/absent.so -version
  expect 1 'agent library failed to init: instrument' moka -javaagent:absent.jar -version
}

test_box_cache() {
  expect 0 false moka Probe boxes 1000
  expect 0 true moka -XX:AutoBoxCacheMax=1000 Probe boxes 1000
}

test_log_outputs() {
  [[ $(moka -Xlog:gc::none Probe gc) == 'Using Serial'* ]]
  [[ -z $(moka -Xlog:gc -Xlog:disable -Xlog:gc+age=trace,jit+compilation Probe gc) ]]
  expect 0 '[gc,heap] GC(0) Eden Space' moka -Xlog:heap+gc=debug:stderr:tags Probe gc
  moka '-Xlog:gc*:file="a:%p.log":utctime,pid' -Xloggc:old.log Probe gc
  grep -E '^\[[0-9-]+T[0-9:.]+\+0000\]\[[0-9]+\] GC\(0\) Pause Full' a:[0-9]*.log
  grep 'Pause Full' old.log
  moka -Xlog:class+load:classes::filecount=2,filesize=1k Probe gc
  [[ $(echo classes*) == 'classes classes.0 classes.1' ]]
  expect 1 "'colour' is not a decorator" moka -Xlog:gc::colour -version
  expect 1 "cannot open 'no/log'" moka -Xlog:gc:no/log -version
}

test_compile_commands() {
  local watch=(-Xbatch -XX:TieredStopAtLevel=1 -XX:+PrintCompilation)
  expect 0 'Probe::twice' moka "${watch[@]}" Probe hot
  reject 'Probe::twice' moka "${watch[@]}" -XX:CompileCommand=exclude,Probe::tw* Probe hot
  reject 'java.lang' moka "${watch[@]}" '-XX:CompileCommand=compileonly,Probe.*' Probe hot
  expect 0 'CompileCommand: exclude a/B.c' moka -XX:CompileCommand=exclude,a.B::c -version
  printf '# No echo\r\nquiet\r\ndontinline Probe.twice (I)I\r\n' >commands
  expect 0 'twice (4 bytes)   forbidden' moka "${watch[@]}" -XX:+PrintInlining -XX:CompileCommandFile=commands Probe hot
  reject 'CompileCommand' moka -XX:CompileCommandFile=commands -version
  expect 0 'twice (4 bytes)   inlined' moka "${watch[@]}" -XX:+PrintInlining -XX:MaxInlineSize=0 \
    -XX:CompileCommand=inline,*.twice Probe hot
  expect 1 "'hurry' is not one of" moka -XX:CompileCommand=hurry,A.b -version
  expect 1 'stars only at the ends' moka '-XX:CompileCommand=exclude,A*B.c' -version
}

test_blackhole_keeps_its_argument() {
  local watch=(-Xbatch -XX:TieredStopAtLevel=1 -XX:PrintIR=final -XX:PrintFilter=Probe::spin)
  reject 'Store' moka "${watch[@]}" Probe hot
  expect 0 'Store' moka "${watch[@]}" -XX:CompileCommand=blackhole,Probe::consume Probe hot
}

test_boot_class_path_and_patches() {
  local bin
  bin=$(moka --print-home)/bin
  mkdir -p source/java/util
  echo 'package extra; public class Added {}' >Added.java
  echo 'package java.util; public class Patched {}' >source/java/util/Patched.java
  "$bin/javac" -d '附加 classes' Added.java
  "$bin/javac" --patch-module java.base=source -d patch source/java/util/Patched.java
  "$bin/jar" cf added.jar -C '附加 classes' .
  for path in '附加 classes' missing:added.jar; do
    LC_ALL=C.UTF-8 expect 0 'null unnamed module' moka "-Xbootclasspath/a:$path" Probe loader extra.Added
  done
  expect 0 'package extra' moka -Xbootclasspath/a:added.jar Probe loader extra.Added
  expect 0 'null module java.base' moka --patch-module java.base=patch Probe loader java.util.Patched
  expect 1 'cannot open the jar Added.java' moka -Xbootclasspath/a:Added.java -version
}
