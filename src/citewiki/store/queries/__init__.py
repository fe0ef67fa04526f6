"""The SQL queries on the index, with a module for each topic.

A function that takes a `View` leaves out what that view hides. One that takes an `Index` sees all sources,
so its result must pass through a view before it reaches a user.
"""
