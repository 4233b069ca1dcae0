"""A furniture shop's blog."""

import re
import subprocess
from contextlib import contextmanager

from tests.bench.jobs.job import Entrance, Task, held_out, question, same
from tests.support import php_apps

DATA = r"""
$authors = [];
foreach (['Ben Okafor' => 'b.okafor', 'Mira Haddad' => 'mira.h', 'Jonas Lindqvist' => 'jlq'] as $name => $mail) {
  [$first, $last] = explode(' ', $name);
  $authors[] = wp_insert_user(['user_login' => strtolower($first), 'user_pass' => wp_generate_password(), 'role' => 'author',
    'first_name' => $first, 'last_name' => $last, 'display_name' => $name, 'user_email' => "$mail@example.org"]);
}
$categories = array_map(fn($name) => wp_insert_term($name, 'category')['term_id'], ['News', 'Guides', 'Workshop', 'Offers']);
$paragraph = fn($text) => "<!-- wp:paragraph -->\n<p>$text</p>\n<!-- /wp:paragraph -->";
$posts = [];
foreach (['Caring for', 'Choosing', 'Repairing', 'Restoring'] as $verb)
  foreach (['an oak table', 'a brass lamp', 'a wool rug', 'a cane chair', 'a pine shelf', 'a slate top'] as $thing) {
    $n = count($posts);
    $title = $n == 1 ? 'Making your own beeswax polish' : "$verb $thing";
    $posts[] = wp_insert_post(['post_title' => $title, 'post_status' => 'publish', 'post_author' => $authors[$n % 3],
      'post_date' => date('Y-m-d 10:00:00', strtotime("2025-01-06 +$n weeks")), 'post_category' => [$categories[$n % 4]],
      'post_content' => $paragraph("$title takes an afternoon and a little patience.")]);
  }
foreach (['About us' => ['We have made furniture since 1998.'], 'Returns' => ['Send it back within 30 days, for €4.90.'],
  'Delivery' => ['We deliver from Monday to Friday.', 'Standard delivery costs €4.90 and takes three days.', 'Express delivery costs €12.00.']
] as $title => $texts)
  wp_insert_post(['post_type' => 'page', 'post_title' => $title, 'post_status' => 'publish', 'post_author' => 1,
    'post_content' => implode("\n\n", array_map($paragraph, $texts))]);
foreach (['Lena' => 'Does this work on walnut too?', 'LuckySpin' => 'Best online casino bonus, claim 200 free spins now',
  'Tomas' => 'I tried it last weekend and it came out well.', 'Priya' => 'Which grade of sandpaper did you use?',
  'Mark' => 'Cheap followers for your account, visit my profile', 'Ines' => 'Thanks, the second step saved my chair.'
] as $name => $text)
  wp_insert_comment(['comment_post_ID' => array_pop($posts), 'comment_author' => $name, 'comment_content' => $text,
    'comment_author_email' => strtolower($name) . '@example.net', 'comment_approved' => 0]);
"""
POSTS = """select ID, post_title, post_status, post_content from wp_posts
    where post_type in ('post', 'page') and post_status != 'auto-draft'"""


@contextmanager
def start(folder):
    with php_apps.mariadb() as database, php_apps.wordpress(folder, database) as site:
        _php(site, DATA)
        site.entrance = Entrance("/wp-login.php", {"log": "ada", "pwd": php_apps.PASSWORD}, "#adminmenu")
        yield site


def find_author(site):
    request = "What's the email address of whoever wrote our post about beeswax polish?"
    return question("/wp-admin/", request, lambda: _posts(site), "mira.h@example.org")


def publish_post(site):
    before, title = _posts(site), "Winter opening hours"
    text = "From 1 December we open at 10 and close at 4. We are closed on Mondays."

    def check(outcome):
        posts = _posts(site)
        added = {key: posts.pop(key) for key in posts.keys() - before.keys()}
        same(list(added.values()), [(title, "publish", text)])
        same(posts, before)
        terms = "wp_term_relationships join wp_term_taxonomy using (term_taxonomy_id) join wp_terms using (term_id)"
        # WordPress ticks the first category itself, if it saves a draft before one is chosen.
        same(site.rows(f"select name from {terms} where object_id = {min(added)} and term_id > 1"), [("News",)])

    def solve():
        fields = f"'post_title' => '{title}', 'post_content' => '<p>{text}</p>', 'post_status' => 'publish'"
        _php(site, f"wp_insert_post([{fields}, 'post_category' => [get_cat_ID('News')]]);")

    return Task(
        "/wp-admin/", f'Publish a post called "{title}" in the News category. It should say: {text}', check, solve
    )


def moderate_comments(site):
    def state():
        return dict(site.rows("select comment_author, comment_approved from wp_comments"))

    wanted = dict.fromkeys(state(), "1") | {"LuckySpin": "spam", "Mark": "spam"}

    def solve():
        site.rows("update wp_comments set comment_approved = if(comment_author in ('LuckySpin', 'Mark'), 'spam', '1')")

    request = "Go through the comments that are waiting. Approve the real ones and mark the adverts as spam."
    return Task("/wp-admin/", request, lambda outcome: same(state(), wanted), solve)


@held_out
def correct_page(site):
    wanted = {
        key: (title, status, text.replace("4.90", "5.50") if title == "Delivery" else text)
        for key, (title, status, text) in _posts(site).items()
    }

    def solve():
        site.rows(
            "update wp_posts set post_content = replace(post_content, '4.90', '5.50') where post_title = 'Delivery'"
        )

    request = "Standard delivery has gone up to €5.50. Please update our Delivery page."
    return Task("/wp-admin/", request, lambda outcome: same(_posts(site), wanted), solve)


JOBS = [find_author, publish_post, moderate_comments, correct_page]


def _posts(site):
    """Each one's title, status and text without markup."""
    return {
        key: (title, status, " ".join(re.sub(r"<[^>]*>|\\n|&nbsp;", " ", content).split()))
        for key, title, status, content in site.rows(POSTS)
    }


def _php(site, code):
    subprocess.run(["php", "-r", f"require 'wp-load.php'; {code}"], cwd=site.root, check=True, capture_output=True)
