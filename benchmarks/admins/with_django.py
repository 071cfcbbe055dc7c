"""Django's admin, as it comes. python with_django.py DATABASE prints the address that it serves on loopback."""

import secrets
import sys

import django
from data import PASSWORD, PLANS, USER
from django.conf import settings
from django.contrib import admin
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.urls import path
from serving import serve

_CONTRIB = "django.contrib"
_PROCESSORS = [
    "django.template.context_processors.request",
    f"{_CONTRIB}.auth.context_processors.auth",
    f"{_CONTRIB}.messages.context_processors.messages",
]
settings.configure(
    SECRET_KEY=secrets.token_hex(),
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    PASSWORD_HASHERS=[f"{_CONTRIB}.auth.hashers.MD5PasswordHasher"],  # a slow one would be most of an episode
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[1]}},
    INSTALLED_APPS=[
        *(f"{_CONTRIB}.{name}" for name in ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")),
        "data",
    ],
    MIDDLEWARE=[
        f"{_CONTRIB}.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        f"{_CONTRIB}.auth.middleware.AuthenticationMiddleware",
        f"{_CONTRIB}.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": _PROCESSORS},
        }
    ],
)
django.setup()


def model(table: str, title: str, /, **fields: models.Field) -> type[models.Model]:
    meta = type("Meta", (), {"app_label": "data", "db_table": table})
    attributes = {"__module__": __name__, "Meta": meta, "__str__": lambda record: getattr(record, title)}
    return type(table.title(), (models.Model,), attributes | fields)


Supplier = model("supplier", "name", name=models.CharField(max_length=80), phone=models.CharField(max_length=20))
Customer = model(
    "customer",
    "name",
    name=models.CharField(max_length=80),
    email=models.EmailField(),
    city=models.CharField(max_length=80, blank=True),
    plan=models.CharField(max_length=20, choices=[(plan, plan) for plan in PLANS]),
)
Product = model(
    "product",
    "title",
    title=models.CharField(max_length=80),
    stock=models.IntegerField(),
    supplier=models.ForeignKey(Supplier, models.PROTECT),
)
admin.site.register(Supplier, list_display=["name", "phone"])
admin.site.register(
    Customer,
    list_display=["name", "email", "city", "plan"],
    search_fields=["name", "email"],
    list_filter=["plan"],
    list_per_page=20,
)
admin.site.register(Product, list_display=["title", "stock", "supplier"], search_fields=["title"], list_per_page=20)
urlpatterns = [path("admin/", admin.site.urls)]

if __name__ == "__main__":
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        for each in (Supplier, Customer, Product):
            editor.create_model(each)
    django.contrib.auth.get_user_model().objects.create_superuser(USER, password=PASSWORD)
    serve(StaticFilesHandler(get_wsgi_application()))
