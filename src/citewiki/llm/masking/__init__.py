"""Masking: personal data becomes placeholders on the way out, and the real words again on the way back."""

from citewiki.llm.masking.masker import Masker, unmasked

__all__ = ["Masker", "unmasked"]
