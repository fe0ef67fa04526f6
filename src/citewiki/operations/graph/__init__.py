"""This package analyses how pages link to each other: hubs, clusters, bridges, orphans and neighbours."""
