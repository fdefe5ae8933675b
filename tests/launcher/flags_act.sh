# A flag that changes what a program sees, or what an experiment measures, acts or warns.

test_flag_table_has_the_columns_of_hotspot() {
  moka -Xmx200m -XX:+PrintFlagsFinal -version >table
  [[ $(grep -cvE '^ *\w+ +\w+ += \S* +\{[a-z]+\} \{[a-z ]+\}$' table) == 1 ]] # Only the title.
  for row in 'size_t MaxHeapSize = 209715200 {product} {command line}' 'bool UseEpsilonGC = false {product} {default}' \
    'bool UseSerialGC = true {product} {ergonomic}' 'bool UseCompactObjectHeaders = true' 'HeapDumpPath = {manageable}'; do
    expect 0 "$row" tr -s ' ' <table
  done
}

test_ignored_flags_warn() {
  for option in -XX:-UseSuperWord -XX:Tier3DelayOn=5 -XX:CompileThreshold=5 -XX:hashCode=4 -XX:-Inline \
    -XX:ObjectAlignmentInBytes=16 -XX:-UseCompactObjectHeaders -XX:UseSSE=2 -XX:CICompilerCount=8 -XX:+UseHeavyMonitors \
    -XX:TargetSurvivorRatio=90 -XX:MaxHeapFreeRatio=50 -XX:+UseLargePages -Xmaxf0.6 --illegal-access=permit; do
    expect 0 "Moka warning: ignoring $option" moka "$option" -version
  done
  expect 0 'ignoring -XX:CompileCommand=log -XX:CompileCommand=vectorize' \
    moka -XX:CompileCommand=log,A.b -XX:CompileCommand=Vectorize,A.b -version
  reject warning moka -XX:ObjectAlignmentInBytes=8 -XX:+UseCompactObjectHeaders -XX:+UseEpsilonGC -XX:-UseEpsilonGC \
    -XX:-UseHeavyMonitors -XX:+UseStringDeduplication -XX:HeapDumpPath=dumps -XX:+DebugNonSafepoints \
    -XX:+UseCodeCacheFlushing -XX:+Inline -version
}

test_option_files_work_however_they_were_saved() {
  for end in '\n' '\r\n' '\r'; do
    printf "\xef\xbb\xbf# It's a comment$end${end}ErrorFile=a#b # Another$end  MaxHeapSize=48m" >flags
    printf "\xef\xbb\xbf# A comment$end${end}exclude a/B.c $end\tinline a/B.d" >commands
    moka -XX:Flags=flags -XX:CompileCommandFile=commands -XX:+PrintCommandLineFlags -version >output
    for part in '-XX:ErrorFile=a#b ' -XX:MaxHeapSize=50331648 'exclude a/B.c bool' 'inline a/B.d bool'; do
      expect 0 "$part" cat output
    done
  done
}

test_hash_code_flag() {
  for mode in -Xint '-Xbatch -XX:TieredStopAtLevel=3'; do
    expect 0 'first 1, steps [0]' moka $mode -XX:hashCode=2 FlagProbe hashes
    moka $mode -XX:hashCode=3 FlagProbe hashes | grep -E 'steps \[1(, [2-9])*\]' # The JDK draws a few too.
  done
}

test_compact_strings_flag() {
  local open=--add-opens=java.base/java.lang=ALL-UNNAMED
  expect 0 '[3, 3, 3] true' moka "$open" FlagProbe strings
  for mode in -Xint -Xcomp; do
    expect 0 '[6, 6, 6] true' moka "$open" $mode -XX:TieredStopAtLevel=1 -XX:-CompactStrings FlagProbe strings
  done
}

# levels_after CALLS OPTIONS...: the levels at which a method is compiled within so many calls.
levels_after() {
  moka -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,FlagProbe::magnitude \
    -XX:CompileCommand=PrintCompilation,FlagProbe::magnitude "${@:2}" FlagProbe call "$1" | grep -v 'not entrant' |
    awk '{ printf "%s", $4 }' || true
}

test_threshold_flags() {
  [[ $(levels_after 1000) == 2 ]]
  [[ $(levels_after 1000 -XX:Tier3InvocationThreshold=2000) == '' ]]
  [[ $(levels_after 1000 -XX:Tier4InvocationThreshold=500) == 234 ]]
  [[ $(levels_after 100 -XX:Tier3CompileThreshold=50) == 2 ]]
  [[ $(levels_after 1000 -XX:Tier2CompileThreshold=300) == 23 ]]
  [[ $(levels_after 1000 -XX:Tier2CompileThreshold=300 -XX:Tier4CompileThreshold=900) == 23 ]]
  [[ $(levels_after 1000 -XX:Tier2CompileThreshold=300 -XX:Tier4CompileThreshold=700) == 234 ]]
  [[ $(levels_after 1000 -XX:-TieredCompilation) == '' ]]
  [[ $(levels_after 1000 -XX:-TieredCompilation -XX:CompileThreshold=900) == 4 ]]
  [[ $(levels_after 1000 -XX:TieredStopAtLevel=1 -XX:CompileThreshold=1100) == '' ]]
  local loop=(-Xbatch -XX:+PrintCompilation -XX:PrintFilter=Probe::spin)
  expect 0 '%  b  3' moka "${loop[@]}" Probe hot
  reject '%' moka "${loop[@]}" -XX:Tier3BackEdgeThreshold=200000 Probe hot
  reject '%  b  4' moka "${loop[@]}" Probe hot
  expect 0 '%  b  4' moka "${loop[@]}" -XX:Tier4BackEdgeThreshold=2000 Probe hot
}

test_commands_print_one_method() {
  local quiet=(-Xbatch -XX:TieredStopAtLevel=1 -XX:CompileCommand=quiet)
  moka "${quiet[@]}" -XX:CompileCommand=print,Probe::twice Probe hot >code
  expect 0 'Probe::twice' cat code
  expect 0 'ret' cat code
  reject 'Probe::spin' cat code
  expect 0 'calls in Probe::spin' moka "${quiet[@]}" -XX:CompileCommand=PrintInlining,Probe::spin Probe hot
}

test_young_generation_limit() {
  expect 0 'eden of at most 40 MB' moka -Xmx1g -XX:MaxNewSize=60m FlagProbe eden
  expect 0 'eden of at most 597 MB' moka -Xmx1g -XX:MaxNewSize=18446744073709551615 FlagProbe eden
  expect 0 'eden of at most 400 MB, now 40' moka -Xms100m -Xmx1g -XX:NewSize=60m -XX:MaxNewSize=600m FlagProbe eden
}

test_heap_is_touched_in_advance() {
  (($(moka -Xms400m FlagProbe residentMegabytes) < 200))
  (($(moka -Xms400m -XX:+AlwaysPreTouch FlagProbe residentMegabytes) > 390))
}

test_contended_flags() {
  local exports=--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
  expect 0 'own 8, JDK 136' moka "$exports" ContendedFields offsets
  expect 0 'own 8, JDK 8' moka "$exports" -XX:-RestrictContended -XX:-EnableContended ContendedFields offsets
  expect 0 'own 72, JDK 72' moka "$exports" -XX:-RestrictContended -XX:ContendedPaddingWidth=64 ContendedFields offsets
  expect 1 'must be a multiple of 8' moka -XX:ContendedPaddingWidth=12 -version
}
