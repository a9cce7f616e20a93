# Through OpenRouter, because Anthropic's own OpenAI-compatible endpoint does not cache prompts.
opus-4_8:
  label: Opus-4.8
  id: anthropic/claude-opus-4.8
  base_url: https://openrouter.ai/api/v1
  api_key_env: OPENROUTER_API_KEY
  params:
    cache_control: {type: ephemeral}
    provider: {order: [anthropic], allow_fallbacks: false}
