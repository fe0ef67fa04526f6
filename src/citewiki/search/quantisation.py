"""Vectors as they are stored, with one byte for each component."""

from collections.abc import Sequence

from citewiki.llm.embedders import Matrix

_LARGEST_COMPONENT = 127
_TINY = 1e-12


def to_bytes(matrix: Matrix) -> list[bytes]:
    """Scale each row to fill a byte's range. Only its direction counts, so the scale is not kept."""
    largest = abs(matrix).max(axis=1, keepdims=True).clip(min=_TINY)
    scaled = (matrix * (_LARGEST_COMPONENT / largest)).round().astype("int8")
    return [row.tobytes() for row in scaled]


def to_matrix(stored_vectors: Sequence[bytes]) -> Matrix:
    """Return the unit vectors of one or more stored vectors."""
    import numpy

    components = numpy.frombuffer(b"".join(stored_vectors), "int8").reshape(len(stored_vectors), -1)
    return normalised(components.astype("float32"))


def normalised(matrix: Matrix) -> Matrix:
    """Scale each row to a length of 1, in place."""
    import numpy

    matrix /= numpy.sqrt(numpy.einsum("ij,ij->i", matrix, matrix)).clip(min=_TINY)[:, None]
    return matrix
