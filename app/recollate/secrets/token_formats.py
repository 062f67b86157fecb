"""The vendors' token formats.

A pattern marks out a whole candidate, since detect-secrets often reports just a prefix. Where a
format names a plugin, that plugin then decides; the others are formats that it does not know.
A pattern must not be able to fail after an unbounded run, or the search turns quadratic.
"""

from typing import NamedTuple


class TokenFormat(NamedTuple):
    kind: str
    prefixes: tuple[str, ...]
    rest: str
    plugin: str = ""
    lead: str = ""  # What stands before the literal, in a format that does not begin with one.
    public_prefix: bool = False  # The prefix is a name or an address, and stays readable.


_ALNUM = "[A-Za-z0-9]"
_URLSAFE = r"[\w-]"
_GITLAB_REST = r"[\w-]{20,}+(?:\.[0-9a-z]{2}\.[0-9a-z]{9}|\.[0-9a-z]{9}\b)?"

FORMATS = (
    TokenFormat(
        "AWS access key",
        ("AKIA", "ASIA", "ABIA", "ACCA", "A3T"),
        rf"[0-9A-Z]{{16,17}}(?!{_ALNUM})",
        "aws.AWSKeyDetector",
    ),
    TokenFormat(
        "Artifactory token", ("AKC",), rf"{_ALNUM}{{60,}}+", "artifactory.ArtifactoryDetector"
    ),
    TokenFormat(
        "Azure storage key",
        ("AccountKey=",),
        r"[A-Za-z0-9+/=]{88,}+",
        "azure_storage_key.AzureStorageKeyDetector",
        public_prefix=True,
    ),
    TokenFormat(
        "Discord bot token",
        (".",),
        r"[\w-]{6}\.[\w-]{27,}+",
        "discord.DiscordBotTokenDetector",
        lead=r"[MNO][\w-]{23,25}",
    ),
    TokenFormat(
        "GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
        rf"\w{{35}}{_ALNUM}++",
        "github_token.GitHubTokenDetector",
    ),
    TokenFormat("GitHub token", ("github_pat_",), rf"\w{{22}}{_ALNUM}*+(?:_{_ALNUM}++)*+"),
    TokenFormat("GitLab token", ("glpat-", "gldt-", "glrt-"), _GITLAB_REST),
    TokenFormat(
        "GitLab token",
        ("glft-", "glsoat-", "glcbt-", "glimt-", "glptt-", "glagent-", "gloas-", "GR1348941"),
        _GITLAB_REST,
        "gitlab_token.GitLabTokenDetector",
    ),
    TokenFormat(
        "JSON Web Token",
        ("eyJ",),
        r"[\w=-]{8,}+(?:\.[\w=-]++(?:\.[\w-]++)?)?",
        "jwt.JwtTokenDetector",
    ),
    TokenFormat(
        "Mailchimp key", ("-us",), r"\d\d?\b", "mailchimp.MailchimpDetector", lead="[0-9a-f]{32}"
    ),
    TokenFormat("Anthropic key", ("sk-ant-",), rf"{_URLSAFE}{{20,}}+"),
    TokenFormat("OpenRouter key", ("sk-or-v1-",), rf"{_ALNUM}{{32,}}+"),
    TokenFormat("OpenAI key", ("sk-proj-", "sk-svcacct-", "sk-admin-"), rf"{_URLSAFE}{{20,}}+"),
    TokenFormat("OpenAI key", ("sk-",), rf"{_URLSAFE}{{48,}}+", "openai.OpenAIDetector"),
    TokenFormat("API key", ("sk-",), rf"{_ALNUM}{{32,}}+"),
    TokenFormat("PyPI token", ("pypi-AgE",), r"[\w-]{70,}+", "pypi_token.PypiTokenDetector"),
    TokenFormat("SendGrid key", ("SG.",), r"[\w-]{22}\.[\w-]{43,}+", "sendgrid.SendGridDetector"),
    TokenFormat(
        "Slack token",
        ("xoxa-", "xoxb-", "xoxp-", "xoxo-", "xoxs-", "xoxr-"),
        r"[A-Za-z0-9-]{20,}+",
        "slack.SlackDetector",
    ),
    TokenFormat("Slack token", ("xapp-", "xoxe-", "xoxc-"), r"\d[A-Za-z0-9-]{20,}+"),
    TokenFormat(
        "Slack webhook",
        ("https://hooks.slack.com/services/",),
        r"T\w++/B\w++/\w{20,}+",
        "slack.SlackDetector",
        public_prefix=True,
    ),
    TokenFormat(
        "Discord webhook",
        ("discord.com/api/webhooks/", "discordapp.com/api/webhooks/"),
        r"\d++/[\w-]{40,}+",
        public_prefix=True,
    ),
    TokenFormat(
        "Square secret", ("sq0csp-",), rf"{_URLSAFE}{{43,}}+", "square_oauth.SquareOAuthDetector"
    ),
    TokenFormat(
        "Stripe key", ("sk_live_", "rk_live_"), rf"{_ALNUM}{{24,}}+", "stripe.StripeDetector"
    ),
    TokenFormat("Stripe key", ("sk_test_", "rk_test_", "whsec_"), rf"{_ALNUM}{{24,}}+"),
    TokenFormat(
        "Telegram bot token",
        (":AA",),
        rf"{_URLSAFE}{{33,}}+",
        "telegram_token.TelegramBotTokenDetector",
        lead=r"\d{8,10}",
    ),
    TokenFormat(
        "Telegram bot token", ("telegram.org/bot",), r"\d{8,10}:[\w-]{35,}+", public_prefix=True
    ),
    TokenFormat("Twilio key", ("SK",), r"[0-9a-f]{32}\b", "twilio.TwilioKeyDetector"),
    TokenFormat("Google API key", ("AIza",), rf"{_URLSAFE}{{35,}}+"),
    TokenFormat("Google OAuth secret", ("GOCSPX-",), rf"{_URLSAFE}{{24,}}+"),
    TokenFormat("Google OAuth token", ("ya29.",), r"(?:[a-z]\.)?[\w-]{30,}+"),
    TokenFormat("Hugging Face token", ("hf_",), rf"{_ALNUM}{{30,}}+"),
    TokenFormat("npm token", ("npm_",), rf"{_ALNUM}{{36,}}+"),
    TokenFormat("Recollate token", ("rcl_",), rf"{_URLSAFE}{{43,}}+"),
    TokenFormat("Groq key", ("gsk_",), rf"{_ALNUM}{{40,}}+"),
    TokenFormat("xAI key", ("xai-",), rf"{_ALNUM}{{60,}}+"),
    TokenFormat("Perplexity key", ("pplx-",), rf"{_ALNUM}{{40,}}+"),
    TokenFormat("Docker Hub token", ("dckr_pat_",), rf"{_URLSAFE}{{24,}}+"),
    TokenFormat("DigitalOcean token", ("dop_v1_", "doo_v1_"), r"[0-9a-f]{64,}+"),
    TokenFormat("Linear key", ("lin_api_",), rf"{_ALNUM}{{32,}}+"),
    TokenFormat("Notion token", ("ntn_",), rf"{_ALNUM}{{40,}}+"),
    TokenFormat("Shopify token", ("shpat_", "shpss_"), r"[0-9a-f]{32,}+"),
    TokenFormat("Supabase key", ("sbp_", "sb_secret_"), rf"{_URLSAFE}{{30,}}+"),
    TokenFormat("Tailscale key", ("tskey-",), rf"{_URLSAFE}{{24,}}+"),
    TokenFormat("Vault token", ("hvs.",), rf"{_URLSAFE}{{24,}}+"),
    TokenFormat("age secret key", ("AGE-SECRET-KEY-1",), r"[0-9A-Z]{58,}+"),
)
