from django.db import models


class Part(models.Model):
    name = models.CharField(max_length=40)
    code = models.CharField(max_length=10, unique=True)
    price = models.IntegerField()
    remark = models.CharField(max_length=40, blank=True)
    stocked = models.BooleanField(default=True)

    def __str__(self):
        return self.name


class Use(models.Model):
    part = models.ForeignKey(Part, models.PROTECT)
