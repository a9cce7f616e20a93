seed-2_1-pro:
  label: Seed-2.1-Pro
  id: doubao-seed-2-1-pro-260628
  base_url: https://ark.cn-beijing.volces.com/api/v3
  api_key_env: ARK_API_KEY
  # Volcengine cuts a reply off at 4,096 tokens unless told otherwise.
  params: {max_tokens: 32768}
  # genai-prices does not list it. This is the E-Bench paper's price, which is 3% above LiteLLM's.
  price: {input: 0.8863, cached: 0.1773, output: 4.4313}
