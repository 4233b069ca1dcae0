"""The reporting half of MiniWoB++. `miniwob.py` gives the rule that chose its tasks."""

KNOWN_SEEDS = [201, 202]
OTHER_SEEDS = [201]
OTHER = """email-inbox-star-reply email-inbox-forward-nl-turk find-greatest click-tab-2-hard click-checkboxes-soft
    click-pie-nodelay order-food guess-number click-pie multi-orderings click-menu generate-number terminal phone-book
    text-transform social-media-some email-inbox-forward-nl scroll-text copy-paste-2 find-word choose-date-easy
    form-sequence-2 social-media-all click-collapsible-nodelay social-media"""
