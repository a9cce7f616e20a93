# Any model on OpenRouter, by its id. Providers quantise differently, so pin one with params.provider.order.
openrouter:
  only_when_named: true
  id: null
  base_url: https://openrouter.ai/api/v1
  api_key_env: OPENROUTER_API_KEY
  params:
    provider: {allow_fallbacks: false}
