"""Makes and fills the database, and serves it at the address that is given."""

import sys

import django
from django.apps import apps
from django.core.management import call_command

django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)
apps.get_model("auth.User").objects.create_superuser("admin", password="open-sesame")
Customer, Tag = apps.get_model("shop.Customer"), apps.get_model("shop.Tag")
Customer.objects.bulk_create(Customer(name=f"Customer {number:02}") for number in range(1, 61))
Tag.objects.bulk_create(Tag(name=name) for name in ("Fragile", "Gift", "Urgent"))
call_command("runserver", sys.argv[1], use_reloader=False)
