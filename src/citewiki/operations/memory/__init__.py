"""The wiki as an agent's memory: `remember` files a note, and `brief` recalls what is known of a topic."""
