hy3:
  label: Hy3
  id: tencent/hy3
  base_url: https://openrouter.ai/api/v1
  api_key_env: OPENROUTER_API_KEY
  params:
    provider: {order: [tencent], allow_fallbacks: false}
  # genai-prices does not list it. This is Tencent's own price in LiteLLM's list.
  price: {input: 0.132, cached: 0.033, output: 0.528}
