# -XX:CompileTheWorld.

jdk() { "$(moka --print-home)/bin/$1" -J-XX:TieredStopAtLevel=1 "${@:2}"; }

write_classes() {
  cat >Work.java <<'END'
public class Work {
    static { System.out.println("initialised"); }

    static int work(String text) {
        try {
            return Helper.twice(Integer.parseInt(text)) + Helper.base;
        } catch (NumberFormatException e) {
            Runnable late = () -> {};
            return late.hashCode() * 7654321;
        }
    }
}

class Helper extends Base {
    static int base = 1;
    static { System.out.println("initialised"); }

    static int twice(int value) { return value * 1234567; }
}

class Base {}
END
  jdk javac Work.java
}

test_the_world_is_real_code_and_runs_nothing() {
  write_classes
  jdk jar cf 'a b:c.jar' Work.class Helper.class Base.class
  moka '-XX:CompileTheWorld=a b:c.jar' -XX:+VerifyIR -XX:PrintIR=final -XX:PrintFilter=Work::work >log
  for text in "8 methods of 3 classes at level 4" "compiled 8 of 8 methods" i32:1234567 i32:7654321; do
    expect 0 "$text" cat log
  done
  reject initialised cat log
  reject trap=Unresolved cat log
}

test_the_world_needs_its_classes_linked() {
  write_classes
  jdk jar cf part.jar Work.class Helper.class
  expect 1 "cannot link Helper: java.lang.NoClassDefFoundError: Base" moka -XX:CompileTheWorld=part.jar
  expect 1 "compiled 4 of 4 methods; 1 of 2 classes cannot be linked" moka -XX:CompileTheWorld=part.jar
  mkdir more && mv Base.class more
  expect 0 "compiled 7 of 7 methods" moka -cp more -XX:CompileTheWorld=part.jar
}

test_the_world_of_a_module_leaves_the_code_cache_empty() {
  expect 0 "at level 3" "$(moka --print-home)/bin/java" -XX:CompileTheWorld=java.net.http -XX:TieredStopAtLevel=3 \
    -XX:+VerifyIR -XX:ReservedCodeCacheSize=2m
  expect 0 "CompileCommand left out" moka -XX:CompileTheWorld=java.sql -XX:CompileCommand=compileonly,java.sql.Time::*
}

test_a_world_that_cannot_be_read() {
  echo text >damaged.jar
  expect 1 "cannot read damaged.jar: java.util.zip.ZipException" moka -XX:CompileTheWorld=damaged.jar
  expect 1 "cannot read absent.jar: java.nio.file.NoSuchFileException" moka -XX:CompileTheWorld=absent.jar
  expect 1 "Module no.such not found" moka -XX:CompileTheWorld=no.such
  expect 1 "needs a module or a jar" moka -XX:CompileTheWorld=
  expect 1 "needs a compiler" moka -XX:CompileTheWorld=java.sql -Xint
}
