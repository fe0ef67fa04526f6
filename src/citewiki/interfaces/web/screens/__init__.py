"""Each module here holds routes: HTML pages in `router`, and JSON routes in `api`. The app finds them all."""
