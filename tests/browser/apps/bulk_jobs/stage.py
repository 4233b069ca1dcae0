"""The applications that the jobs run on. Each starts when a job first needs it."""

import sqlite3
import tempfile
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path

from tests.support.apps import bundle_widget, django_shop, gitea, jupyterlab, widget_page
from tests.support.site import Site


class Stage(ExitStack):
    @cached_property
    def shop(self):
        return self.enter_context(django_shop(self._folder()))

    @cached_property
    def gitea(self):
        return self.enter_context(gitea())

    @cached_property
    def lab(self):
        return self.enter_context(jupyterlab(self._folder()))

    def fill_table(self, table, columns=(), rows=()):
        """Leaves one of the shop's tables with these rows alone."""
        with closing(sqlite3.connect(self.shop.folder / "shop.sqlite3")) as database, database:
            database.execute(f"delete from {table}")
            for row in rows:
                database.execute(
                    f"insert into {table} ({', '.join(columns)}) values ({', '.join('?' * len(row))})", row
                )

    def widget(self, name, rows):
        """Gives the address of a page where that widget shows the rows."""
        site, folder = self.enter_context(closing(Site())), self._folder()
        bundle_widget(name, folder)
        site.add_folder("/widgets/", folder)
        return site.add("/stock", f"<!doctype html><title>Stock</title>{widget_page(name, rows)}")

    def _folder(self):
        return Path(self.enter_context(tempfile.TemporaryDirectory()))
