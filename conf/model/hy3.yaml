hy3:
  label: Hy3
  id: tencent/hy3
  base_url: https://openrouter.ai/api/v1
  api_key_env: OPENROUTER_API_KEY
  params:
    provider: {order: [tencent], allow_fallbacks: false}
  # genai-prices does not list it. This is the price that the E-Bench paper used.
  price: {input: 0.1477, cached: 0.0369, output: 0.5908}
