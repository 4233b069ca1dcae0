import csv

from django.contrib import admin
from django.db import models
from django.http import HttpResponse
from django.urls import path

from shop.models import Account, Customer, Line, Order, Payment, Product, Sale, Tag

admin.site.register(Tag)
admin.site.register(
    Customer, list_display=["name", "active"], list_editable=["active"], list_per_page=25, search_fields=["name"]
)


class Lines(admin.TabularInline):
    model = Line
    extra = 1


admin.site.register(Order, autocomplete_fields=["customer"], filter_horizontal=["tags"], inlines=[Lines])
admin.site.register(Product, list_display=["code", "name", "price"], ordering=["code"])
admin.site.register(Account)
# Its amount is a text field, which takes the decimal mark of the site's language.
admin.site.register(
    Payment, radio_fields={"speed": admin.VERTICAL}, formfield_overrides={models.DecimalField: {"localize": True}}
)


@admin.register(Sale)
class Sales(admin.ModelAdmin):
    list_display = ["day", "buyer", "amount"]
    list_per_page = 10

    def get_urls(self):
        return [path("report/", self.admin_site.admin_view(self.report)), *super().get_urls()]

    def report(self, request):
        response = HttpResponse(content_type="text/csv")
        response["Content-Disposition"] = 'attachment; filename="sales.csv"'
        csv.writer(response).writerows([["Day", "Customer", "Amount"], *Sale.objects.values_list(*self.list_display)])
        return response
