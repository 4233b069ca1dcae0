from django.contrib import admin

from shop.models import Customer, Line, Order, Tag

admin.site.register(Tag)
admin.site.register(
    Customer, list_display=["name", "active"], list_editable=["active"], list_per_page=25, search_fields=["name"]
)


class Lines(admin.TabularInline):
    model = Line
    extra = 1


admin.site.register(Order, autocomplete_fields=["customer"], filter_horizontal=["tags"], inlines=[Lines])
