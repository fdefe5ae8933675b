// Eager flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,HeapWalks::*
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** JVMTI's heap walks report what the specification says. native/heap_walks.cpp logs each callback on a tag. */
public class HeapWalks {
    static final int LEAVE_OUT_TAGGED = 4, LEAVE_OUT_UNTAGGED = 8;
    static final int NEVER = -1;

    static native void tag(Object object, long tag);
    static native long tagOf(Object object);
    /** Does not follow the object with the tag `ignored`, and aborts at the one with the tag `last`. */
    static native String follow(Object start, Class<?> only, long ignored, long last);
    /** Gives each untagged object that it visits the tag `newTag`, unless that is 0. */
    static native String iterate(int filter, Class<?> only, long newTag);
    static native String followInOldWay(Object start);
    static native String iterateInOldWay(Class<?> only);

    interface Constants {
        int FIRST = 1, SECOND = 2;
    }

    static class Base implements Constants {
        int count = 7;
    }

    /** Its fields have the indices 3 to 6, after the two of its interface and the one of its superclass. */
    static final class Node extends Base {
        static Object shared;
        Object left;
        Object right;
        static short limit = 9;
    }

    static final class OnStack {
        int value = 3;
    }

    static void expect(String log, String... lines) {
        List<String> actual = new ArrayList<>(log.lines().toList());
        actual.sort(null);
        Arrays.sort(lines);
        Check.same(List.of(lines), actual);
    }

    static void expectAmong(String log, String line) {
        Check.that(log.lines().anyMatch(line::equals), line + " is in " + log);
    }

    static void graph() {
        Node node = new Node();
        int[] numbers = {4, 5, 6};
        String text = new String("h\u20acllo");
        Object[] array = {null, numbers, text};
        node.left = node;
        node.right = array;
        Node.shared = new Object();
        Object[] tagged = {node, array, numbers, text, Node.class, Base.class, Node.shared};
        for (int i = 0; i < tagged.length; i++) tag(tagged[i], i + 1);

        String all = follow(node, null, NEVER, NEVER);
        for (String line : List.of("field 1>1 @4", "field 1>2 @5", "element 2>3 @1", "element 2>4 @2", "class 1>5",
                "super 5>6", "static 5>7 @3", "value 1 @2 I=7", "value 5 @6 S=9", "array 3 I[3]=4",
                "string 4 [5]=8364")) {
            expectAmong(all, line);
        }
        Check.that(!follow(node, null, 2, NEVER).contains("element"), "an ignored object is not followed");
        Check.that(follow(node, null, NEVER, 2).endsWith("field 1>2 @5\n"), "an aborted walk ends at once");
        expect(follow(node, int[].class, NEVER, NEVER), "element 2>3 @1", "array 3 I[3]=4");
        expectAmong(follow(null, Node.class, NEVER, NEVER), "local 0>1 in graph @0");

        expect(iterate(LEAVE_OUT_UNTAGGED, Node.class, 0), "object 1 of 5", "value 1 @2 I=7");
        expect(iterate(LEAVE_OUT_TAGGED, Node.class, 0));
        expect(iterate(LEAVE_OUT_UNTAGGED, Base.class, 0));

        expect(iterateInOldWay(Base.class), "object 1 of 5");
        expectAmong(followInOldWay(node), "element 2>3 @1");
        expectAmong(followInOldWay(null), "local 0>1 in graph @0");
        expectAmong(followInOldWay(null), "static 5>7 @3");
        Check.equal(1, tagOf(node));
    }

    static int walkIf(boolean walks, OnStack object) {
        if (walks) {
            iterate(0, OnStack.class, 20);
            System.gc();
            expect(iterate(LEAVE_OUT_UNTAGGED, OnStack.class, 0), "object 20 of 0", "value 20 @0 I=3");
        }
        return object.value;
    }

    /** Once this is compiled, its object is on the object stack. A tag must find it there, and follow it. */
    static int holdOnStack(boolean walks) {
        return walkIf(walks, new OnStack());
    }

    public static void main(String[] args) {
        System.loadLibrary("jniprobe");
        graph();
        for (int i = 0; i < 30_000; i++) holdOnStack(false);
        holdOnStack(true);
    }
}
