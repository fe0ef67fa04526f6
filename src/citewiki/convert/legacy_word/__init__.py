"""Binary Word files ([MS-DOC]). They are translated into Word's markup, which the `word` package reads."""
