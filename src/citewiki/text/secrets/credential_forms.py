"""Credentials whose form is well known. They are kept out of every wiki, with or without masking.

Only forms that ordinary text does not have by chance belong here. Masking's finders guess more widely.
"""

import base64
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

import regex

from citewiki.text.patterns import lazy_compile
from citewiki.text.secrets.spans import Span, merged


@dataclass(frozen=True)
class _Form:
    """The form of one issuer's credentials."""

    name: str
    keywords: str
    """One of these must be in the text. Looking for them is far quicker than the pattern."""
    pattern: str
    """Its group `value`, or else the whole match, is the credential."""

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.pattern, regex.VERBOSE | regex.ASCII)


_BASE64 = r"[A-Za-z0-9+/=]"
_LINE_BREAK = r"(?>\\{1,4}[nr]|//|<br\ ?/?>|[^A-Za-z0-9+/=]|\+\s){1,40}+"
"""A line break may have the marks of a comment, a quotation or a string around it. This never backtracks."""
_AWS_KEY_ID = r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])"
_AWS_SECRET = r"(?<![\w+/])(?=[\w+/]{0,39}[a-z])(?=[\w+/]{0,39}[A-Z])(?P<value>[A-Za-z0-9+/]{40})(?![\w+/=])"
_ADDRESS_PASSWORD = "a password in an address"
_JWT = "a signed web token"

_FORMS = (
    _Form(
        "a private key",
        "PRIVATE",
        rf"""BEGIN\ [A-Z0-9\ ]{{0,20}}PRIVATE\ KEY(?:\ BLOCK)?{_LINE_BREAK}
        (?:(?:Proc-Type|Version|Comment|Charset):(?s:.{{1,200}}?){_LINE_BREAK})?
        (?P<value>{_BASE64}{{40,}}+(?:{_LINE_BREAK}{_BASE64}{{16,}}+)*+
        (?:(?:{_LINE_BREAK}{_BASE64}{{1,15}}+){{1,2}}?(?={_LINE_BREAK}END\ ))?)""",
    ),
    _Form("a private key", "AGE-SECRET-KEY-", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    _Form("an AWS access key", "AKIA ASIA ABIA ACCA", _AWS_KEY_ID),
    _Form("an AWS secret key", "AKIA ASIA", rf"{_AWS_KEY_ID}(?s:.{{1,120}}?){_AWS_SECRET}"),
    _Form(
        "an AWS secret key",
        "secret Secret SECRET",
        rf"(?i:secret[\ _-]?access[\ _-]?key|aws[\ _-]?secret).{{1,30}}?{_AWS_SECRET}",
    ),
    _Form(
        "an Azure key", "AccountKey= AccessKey=", rf"(?:Account|SharedAccess)Key=(?P<value>{_BASE64}{{40,}})"
    ),
    _Form("a Google key", "AIza GOCSPX- ya29.", r"AIza[\w-]{35,}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{40,}"),
    _Form(
        "a GitHub token",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
        r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    ),
    _Form("a GitLab token", "glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w\w\.\w+)?"),
    _Form("an Anthropic key", "sk-ant-", r"sk-ant-[a-z]+\d\d-[\w-]{20,}"),
    _Form(
        "a model provider's key",
        "sk- gsk_ xai- pplx- r8_",
        r"sk-(?:proj|svcacct|admin|None|or-v1)-[\w-]{32,}|(?:sk-|gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{32,}",
    ),
    _Form("a Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{34,}"),
    _Form("a Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d+-[A-Za-z0-9-]{16,}"),
    _Form(
        "a webhook's secret",
        "hooks.slack.com /api/webhooks/",
        r"""hooks\.slack\.com/(?:services|workflows|triggers)/(?:[A-Z0-9]+/){2,3}(?P<value>\w{20,})
        |discord(?:app)?\.com/api/webhooks/\d+/(?P<value>[\w-]{60,})""",
    ),
    _Form("a Stripe key", "k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,}"),
    _Form("a SendGrid key", "SG.", r"SG\.[\w-]{20,24}\.[\w-]{40,}"),
    _Form("a Twilio key", "SK", r"SK[0-9a-f]{32}\b"),
    _Form("a Mailchimp key", "-us", r"[0-9a-f]{32}-us\d\d?\b"),
    _Form("a Telegram token", ":AA", r"(?:bot)?(?P<value>\d{8,10}:AA[\w-]{33})(?![\w-])"),
    _Form("an npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    _Form("a PyPI token", "pypi-AgE", r"pypi-AgE[\w-]{50,}"),
    _Form("a Docker token", "dckr_pat_", r"dckr_pat_[\w-]{27,}"),
    _Form("a DigitalOcean token", "_v1_", r"do[opr]_v1_[0-9a-f]{64}"),
    _Form("a Shopify token", "shpat_ shpca_ shppa_ shpss_", r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}"),
    _Form("a Square token", "sq0", r"sq0(?:atp|csp)-[\w-]{22,}"),
    _Form("a Databricks token", "dapi", r"dapi[0-9a-f]{32}\b"),
    _Form("an Atlassian token", "ATATT3", r"ATATT3[\w=-]{100,}"),
    _Form("a Notion token", "ntn_", r"ntn_[A-Za-z0-9]{40,}"),
    _Form("a Linear key", "lin_api_", r"lin_api_[A-Za-z0-9]{40}"),
    _Form("a Grafana token", "glsa_ glc_", r"glsa_\w{40,}|glc_[A-Za-z0-9+/]{32,}=*"),
    _Form("a HashiCorp token", "hvs. .atlasv1.", r"hvs\.[\w-]{90,}|[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}"),
    _Form(_JWT, ".eyJ", r"eyJ[\w-]{10,}+(*SKIP)\.eyJ[\w-]{8,}+\.[\w-]{20,}"),
    _Form("a bearer token", "Bearer", r"Bearer\ (?=[\w.~+/-]*\d)(?P<value>[\w.~+/-]{31,}[\w=]=*)"),
    _Form(
        "a token in an address",
        "token= key= secret=",
        r"""(?<=[?&;])(?:access_token|private_token|api_?key|client_secret)=
        (?=[\w.~%-]*\d)(?P<value>[\w.~%-]{19,}\w)""",
    ),
    _Form(
        _ADDRESS_PASSWORD,
        "@",
        r"""(?<=\w)://(?P<user>[^\s/:@]{0,100}):(?P<value>[^\s/"'`<>\\]{6,200})@(?=[\w\[])""",
    ),
)
_INSIDE_A_WORD = lazy_compile(r"(?<=[A-Za-z0-9])(?<!\\[nrt]|%[0-9A-Fa-f]{2})[A-Za-z0-9]")
_PLACEHOLDER = lazy_compile(r"(?i)example|placeholder|redacted|withheld|x{8}|your[-_]|[-_]here$")
_PASSWORD_PLACEHOLDER = lazy_compile(
    r"(?i)[$%\[(].*|.*[{}*…].*|.*\.\.\..*|[A-Z]+(?-i:_[A-Z]+)+|change_?me|x+"
    r"|(?:my|the|db|some|user)?[-_]?(?:secret)?[-_]?(?:password|passwd|pass|pwd|secret|token|api[-_]?key)\d{0,3}"
)
_PUBLISHED = (
    "16C7e42F292c6912",  # GitHub's documentation
    "1B4a2e77838347a7",
    "SyDaGmWKa4JsXZ",  # Google Cloud's documentation
    "4eC39HqLyjWDarjt",  # Stripe's documentation
    "BQokikJOvBiI2HlW",
    "Eby8vdM02xNOcqFl",  # Azure's storage emulator
)
"""Parts of keys that their issuers print as examples, though nothing in them says so."""
_PUBLISHED_CLAIMS = (b'"John Doe"', b"http://example.com/is_root")
"""Those of the sample tokens of jwt.io and RFC 7519."""
_LARGEST_SHARE_OF_ONE_CHARACTER = 0.6


def find_credentials(text: str) -> list[Span]:
    """Return the credentials in order. A span's kind names its form, as in "a GitHub token"."""
    spans: list[Span] = []
    for form in _FORMS:
        spans += _find(form, text)
    return merged(spans)


def _find(form: _Form, text: str) -> Iterator[Span]:
    if not any(keyword in text for keyword in form.keywords.split()):
        return
    group = "value" if "value" in form.compiled.groupindex else 0
    for match in form.compiled.finditer(text):
        # Base64, as in a mail's attachment, holds any short prefix by chance.
        if not group and _INSIDE_A_WORD.match(text, match.start()):
            continue
        if form.name == _ADDRESS_PASSWORD and _is_placeholder_password(match["user"], match["value"]):
            continue
        if not _is_example(form, match[group]):
            yield Span(form.name, *match.span(group))


def _is_placeholder_password(user: str, password: str) -> bool:
    return password == user or bool(_PASSWORD_PLACEHOLDER.fullmatch(unquote(password)))


def _is_example(form: _Form, value: str) -> bool:
    if _PLACEHOLDER.search(value) or any(part in value for part in _PUBLISHED):
        return True
    if form.name == _JWT:
        payload = value.split(".")[1]
        claims = base64.urlsafe_b64decode(payload[: len(payload) // 4 * 4])
        return any(claim in claims for claim in _PUBLISHED_CLAIMS)
    return max(Counter(value).values()) > _LARGEST_SHARE_OF_ONE_CHARACTER * len(value)
