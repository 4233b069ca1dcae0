"""The tuning half of MiniWoB++. `miniwob.py` gives the rule that chose its tasks."""

KNOWN_SEEDS = [101, 102]
OTHER_SEEDS = [101]
OTHER = """click-test focus-text-2 enter-text-2 click-checkboxes-transfer simple-algebra multi-layouts
    click-scroll-list enter-time email-inbox-important read-table-2 book-flight-nodelay choose-date
    click-collapsible-2 email-inbox-reply click-tab-2-easy copy-paste odd-or-even book-flight click-test-transfer
    buy-ticket email-inbox-forward email-inbox-noscroll choose-date-medium form-sequence-3 click-checkboxes-large
    use-spinner use-autocomplete-nodelay ascending-numbers email-inbox click-collapsible-2-nodelay unicode-test
    email-inbox-nl-turk use-colorwheel click-tab-2-medium choose-date-nodelay login-user-popup"""
