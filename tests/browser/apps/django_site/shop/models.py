from django.db import models


class Named(models.Model):
    name = models.CharField(max_length=40)

    class Meta:
        abstract = True
        ordering = ["name"]

    def __str__(self):
        return self.name


class Customer(Named):
    active = models.BooleanField(default=True)


class Tag(Named):
    pass


class Order(Named):
    customer = models.ForeignKey(Customer, models.CASCADE, null=True, blank=True)
    due = models.DateField(null=True, blank=True)
    tags = models.ManyToManyField(Tag, blank=True)
    invoice = models.FileField(blank=True)


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    product = models.CharField(max_length=40)
    quantity = models.PositiveIntegerField()


class Product(Named):
    code = models.CharField(max_length=10, unique=True)
    price = models.DecimalField(max_digits=8, decimal_places=2)
    shelf = models.CharField(max_length=10, blank=True)


class Sale(models.Model):
    day = models.DateField()
    buyer = models.CharField(max_length=40)
    amount = models.DecimalField(max_digits=8, decimal_places=2)


class Account(Named):
    revenue = models.DecimalField(max_digits=12, decimal_places=2)


class Payment(Named):
    amount = models.DecimalField(max_digits=10, decimal_places=2)
    units = models.IntegerField()
    due = models.DateField()
    paid = models.BooleanField()
    postcode = models.CharField(max_length=5)
    speed = models.CharField(max_length=1, choices={"s": "Slow", "f": "Fast", "d": "Same day"}, default="s")
