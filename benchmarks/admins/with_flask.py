"""Flask-Admin, as it comes. python with_flask.py DATABASE prints the address that it serves on loopback."""

import secrets
import sys

from data import PLANS
from flask import Flask
from flask_admin import Admin
from flask_admin.contrib.sqla import ModelView
from flask_sqlalchemy import SQLAlchemy
from serving import serve

app = Flask(__name__)
app.config.update(SECRET_KEY=secrets.token_hex(), SQLALCHEMY_DATABASE_URI=f"sqlite:///{sys.argv[1]}")
db = SQLAlchemy(app)


class Supplier(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String(80), nullable=False)
    phone = db.Column(db.String(20), nullable=False)

    def __str__(self) -> str:
        return self.name


class Customer(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String(80), nullable=False)
    email = db.Column(db.String(120), nullable=False)
    city = db.Column(db.String(80))
    plan = db.Column(db.Enum(*PLANS), nullable=False)


class Product(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    title = db.Column(db.String(80), nullable=False)
    stock = db.Column(db.Integer, nullable=False)
    supplier_id = db.Column(db.ForeignKey(Supplier.id), nullable=False)
    supplier = db.relationship(Supplier)


class CustomerView(ModelView):
    column_searchable_list = ("name", "email")
    column_filters = ("plan",)


class ProductView(ModelView):
    column_searchable_list = ("title",)


admin = Admin(app)
admin.add_views(CustomerView(Customer, db), ProductView(Product, db), ModelView(Supplier, db))

if __name__ == "__main__":
    with app.app_context():
        db.create_all()
    serve(app)
