from django.contrib import admin, messages
from django.shortcuts import redirect
from django.utils.translation import gettext

from depot.changes import changes
from depot.models import Part


@admin.register(Part)
class Parts(admin.ModelAdmin):
    list_display = ["name", "code", "price", "stocked"]
    list_editable = ["stocked"]

    def get_ordering(self, request):
        return [changes().get("ordering", "name")]

    def get_fields(self, request, obj=None):
        return changes().get("fields", ["name", "code", "price"])

    def formfield_for_dbfield(self, db_field, request, **options):
        label = changes().get("labels", {}).get(db_field.name)
        return super().formfield_for_dbfield(db_field, request, **options | ({"label": label} if label else {}))

    def has_add_permission(self, request):
        return not (changes().get("forbids") and request.method == "POST")

    def has_change_permission(self, request, obj=None):
        return self.has_add_permission(request)

    def has_delete_permission(self, request, obj=None):
        return self.has_add_permission(request)

    def get_urls(self):
        def or_put_off(view):
            """It answers as after a success, with one of Django's own sentences in the place of its message."""

            def respond(request, *arguments, **options):
                if changes().get("puts_off") and request.method == "POST":
                    messages.success(request, gettext("No fields changed."))
                    return redirect("admin:depot_part_changelist")
                return view(request, *arguments, **options)

            return respond

        urls = super().get_urls()
        for url in urls:
            url.callback = or_put_off(url.callback)
        return urls
