"""An alias of `losing_quotes.py`."""

from citewiki.render.losing_quotes import replace_losing_quotes

without_losing = replace_losing_quotes
