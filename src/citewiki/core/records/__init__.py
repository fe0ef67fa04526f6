"""The data model: immutable values that the layers pass to each other, and that the ledger stores.

Read the modules in the order in which a source travels:

- `documents`: a converter makes a file into a `Document`, which is a list of `Block`s of sentences.
- `sources`: an ingested document is a `Source`. A model picks `Claim`s from it. Each claim is a `Quote`,
  filed under the subjects that it is about.
- `statements`: a model writes `Statement`s, each of which cites quotes.
- `pages`: a `Page` holds statements, the quotes that they cite, and what people wrote in its file.
  The Markdown is rendered from this record.
- `conflicts`: a `Conflict` is a question on which quotes disagree.
- `decisions`: a `Decision` is what a person decided, such as a merge. It outlives later ingests.
- `events` and `revisions`: what each commit changed.
- `tasks`: every request to a model is a `Task`, and the cache keeps its `Reply`.

Records refer to each other by id, and ids derive from content (`ids`).

`store/codec.py` stores a record as JSON under its field names, and leaves out default values. To rename a
stored field, or to change its default, is therefore to change the vault's format. That is why some fields
have terse names. Two of them recur:

- `saw` is a record's provenance: the ids of all sources that were in sight when it was made, cited or not.
  Whoever may not see one of those sources does not see the record, and erasing one deletes the record.
- `by` is who made it: a model's name, "builtin", "agent", or a person.
"""
