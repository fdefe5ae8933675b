import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tens of millions of small objects that refer to each other at random: {@code SocialGraph LIVE_MB SECONDS}.
 *
 * <p>Each member has a list of links to other members, and a list of posts. A request reads a member's feed, and replaces
 * some links and posts. So old objects die one by one, and leave very small gaps.
 */
public final class SocialGraph extends Service {
    private static final int LINKS = 12, POSTS = 4, CHANGES = 4;
    private static final int MEMBER_BYTES = 4 + 24 + LINKS * 24 + POSTS * (24 + 24 + 40);

    private static final class Member {
        final int id;
        Link links;
        Post posts;

        Member(int id) {
            this.id = id;
        }
    }

    private static final class Link {
        final Member friend;
        final int friendId;
        Link next;

        Link(Member friend, Link next) {
            this.friend = friend;
            this.friendId = friend.id;
            this.next = next;
        }
    }

    private static final class Post {
        final Member author;
        final String text;
        Post next;

        Post(Member author, Post next) {
            this.author = author;
            this.text = "a post by " + (100_000_000 + author.id);
            this.next = next;
        }
    }

    private final Member[] members;
    private Object lastFeed;

    private SocialGraph(long liveBytes) {
        members = new Member[Math.toIntExact(liveBytes / MEMBER_BYTES)];
        for (int id = 0; id < members.length; id++) members[id] = new Member(id);
        for (Member member : members) {
            for (int i = 0; i < LINKS; i++) member.links = new Link(anyone(), member.links);
            for (int i = 0; i < POSTS; i++) member.posts = new Post(member, member.posts);
        }
    }

    private Member anyone() { return members[random(members.length)]; }

    @Override protected void serve() {
        Map<Integer, List<String>> feed = new HashMap<>();
        for (Link link = anyone().links; link != null; link = link.next) {
            feed.computeIfAbsent(link.friendId, id -> new ArrayList<>()).add("seen: " + link.friend.posts.text);
        }
        lastFeed = feed;
        for (int i = 0; i < CHANGES; i++) change(anyone());
    }

    /** Adds a link and a post at the front, and drops one of each further back. */
    private void change(Member member) {
        Link link = member.links = new Link(anyone(), member.links);
        for (int steps = random(LINKS); steps > 0; steps--) link = link.next;
        link.next = link.next.next;
        Post post = member.posts = new Post(member, member.posts);
        for (int steps = random(POSTS); steps > 0; steps--) post = post.next;
        post.next = post.next.next;
    }

    @Override protected void check() {
        for (Member member : members) {
            int count = 0;
            for (Link link = member.links; link != null; link = link.next, count++) {
                require(link.friend == members[link.friendId], "a link leads to its friend");
            }
            for (Post post = member.posts; post != null; post = post.next, count++) {
                require(post.author == member && post.text.endsWith(Integer.toString(member.id)), "a post is its author's");
            }
            require(count == LINKS + POSTS, "no link or post is lost");
        }
    }

    public static void main(String[] args) {
        new SocialGraph(Long.parseLong(args[0]) << 20).measure(Integer.parseInt(args[1]));
    }
}
