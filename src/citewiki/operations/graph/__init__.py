"""How pages link to each other: hubs, clusters, bridges, orphans and neighbourhoods."""
