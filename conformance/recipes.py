"""How to make each agent CLI send one headless turn to a mock model."""

import json
from pathlib import Path

AGENTS = ("claude", "codex", "gemini", "qwen", "opencode", "copilot")
PROGRAMS = (*AGENTS, "opencode2")
PROMPT = "capture-prompt-probe"
KEY = "dummy-key"
MODEL = "mock-model"


def merge_settings(path: Path, sections: dict[str, dict[str, object]]) -> None:
    """Add keys to a JSON settings file, keeping the fixture's other keys."""
    settings = json.loads(path.read_text()) if path.exists() else {}
    for name, values in sections.items():
        settings.setdefault(name, {}).update(values)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings, indent=2))


def recipe(agent: str, url: str, home: Path) -> tuple[list[str], dict[str, str]]:
    """Return the arguments and variables that send one headless turn to `url`."""
    if agent == "claude":
        return ["-p", PROMPT], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }
    if agent == "codex":
        overrides = (
            'model_provider="mock"',
            f'model_providers.mock={{name="mock",base_url="{url}/v1",env_key="MOCK_KEY"}}',
            "analytics.enabled=false",
            "check_for_update_on_startup=false",
        )
        flags = [part for item in overrides for part in ("-c", item)]
        return ["exec", "--skip-git-repo-check", *flags, PROMPT], {"MOCK_KEY": KEY}
    if agent == "gemini":
        merge_settings(
            home / ".gemini/settings.json",
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            },
        )
        return ["-p", PROMPT], {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_MODEL": "gemini-2.5-pro",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_TELEMETRY_ENABLED": "false",
        }
    if agent == "qwen":
        merge_settings(home / ".qwen/settings.json", {"general": {"enableAutoUpdate": False}})
        return ["--auth-type", "openai", "-p", PROMPT], {
            "OPENAI_BASE_URL": f"{url}/v1",
            "OPENAI_API_KEY": KEY,
            "OPENAI_MODEL": MODEL,
            "QWEN_TELEMETRY_ENABLED": "false",
            "QWEN_USAGE_STATISTICS_ENABLED": "false",
        }
    if agent == "opencode":
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
            "models": {MODEL: {"limit": {"context": 200_000, "output": 8_000}}},
        }
        config = {"provider": {"mock": provider}, "model": f"mock/{MODEL}", "share": "disabled"}
        return ["run", PROMPT], {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",  # else a plugin makes it wait for the registry
        }
    return ["-p", PROMPT], {
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": MODEL,
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }
