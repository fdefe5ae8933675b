# The litmus tests at each level, with proof that the racing methods reached that level while they warmed up. A race may
# at any time take a rare branch, such as a failed compare-and-swap, and its method then climbs the levels again.

race_at_level() {
  local level=$1 source name actor
  shift
  for source in "$(dirname "$suite")"/../java/Litmus*.java; do
    name=$(basename "$source" .java)
    "$(dirname "$suite")/../java/run" "$launcher" "$CLASSPATH" "$source" mixed -Xbatch -XX:TieredStopAtLevel="$level" \
      -XX:+PrintCompilation -XX:PrintFilter="$name::race*" "$@" >log
    for actor in $(grep -oP 'static void \Krace\w+' "$source"); do
      expect 0 "" grep -E " $level +$name::$actor \([0-9]+ bytes\)$" <(sed '/^warm$/q' log)
    done
    expect 0 "warm" grep -x warm log
  done
}

test_litmus_at_level_1() { race_at_level 1; }
test_litmus_at_level_2() { race_at_level 2; }
test_litmus_at_level_3() { race_at_level 3; }
test_litmus_at_level_4() { race_at_level 4; }
test_litmus_at_level_4_without_avx_512() { race_at_level 4 -XX:UseAVX=2; }
