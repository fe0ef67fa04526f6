"""Protecting documents before they are stored or sent: their credentials and their restrictions."""
