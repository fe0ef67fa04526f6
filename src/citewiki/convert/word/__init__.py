"""Reads WordprocessingML, the markup of Word files, into blocks. `document.py` leads through it.

RTF has the same model in another syntax, so `convert/rtf` translates it and this package reads both.
"""
